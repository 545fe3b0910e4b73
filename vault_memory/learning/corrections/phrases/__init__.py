"""How people correct an agent, with one module for each language.

A phrase is a regular expression over one folded sentence: lower case, single spaces, no accents and no
apostrophes, with `_` where something was quoted. It matches whole words, and a leading `^` stands for the
start of any clause. Every repeat is bounded, which keeps matching linear.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrases:
    # Plain texts, with `_` for a word boundary. A language is tried only on messages that have one, since
    # compiling the phrases would be most of a hook's work. Every strong phrase, rhetorical question,
    # complaint hint and opener must contain a cue.
    cues: str
    strong: tuple[str, ...]  # each makes a statement a correction
    rhetorical_questions: tuple[str, ...]  # each makes even a question a correction: "didn't I tell you?"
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
