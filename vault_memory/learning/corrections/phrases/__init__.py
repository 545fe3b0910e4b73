"""How people correct an agent, one module for each language. `matching.py` says how a phrase is read."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrases:
    cues: str  # every strong phrase, rhetorical question, doubt, complaint hint and opener must contain one
    strong: tuple[str, ...]  # each makes a statement a correction
    rhetorical_questions: tuple[str, ...]  # each makes even a question a correction: "didn't I tell you?"
    doubts: tuple[str, ...]  # each may be a correction, which only the conversation can tell: "I thought"
    # One for each kind of complaint about what the agent did. A correction needs two, or one and a request.
    complaint_hints: tuple[str, ...]
    request_hints: tuple[str, ...]  # what is wanted; without a complaint, that is just a task
    openers: str  # a message that starts with one is a correction if a directive follows
    directives: str  # says what to do, or how things are
    fillers: str  # may come before a clause without changing it: "ugh", "please"
    harmless: tuple[str, ...]  # the rest of the sentence is an idiom, a supposition or someone else's words
    agreement: str  # the user is agreeing or declining an offer, so an opener means nothing
    praise: str  # the user is pleased, so hints mean nothing
    apologies: str  # the user takes the blame, so nothing in the message corrects the agent
