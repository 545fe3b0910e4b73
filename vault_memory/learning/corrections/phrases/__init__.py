"""How people correct an agent, with one module for each language.

A phrase is a regular expression over one folded sentence: lower case, single spaces, no accents and no
apostrophes, with `_` where something was quoted. It matches whole words, and a leading `^` stands for the
start of any clause. Every repeat is bounded, which keeps matching linear.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrases:
    cues: str
    """Plain texts, with `_` for a word boundary. A language is tried only on messages that have one.

    Compiling the phrases would be most of a hook's work. Every strong phrase, rhetorical question,
    complaint hint and opener must contain a cue.
    """
    strong: tuple[str, ...]
    """Each makes a statement a correction."""
    rhetorical_questions: tuple[str, ...]
    """Each makes even a question a correction: "didn't I tell you?"."""
    complaint_hints: tuple[str, ...]
    """Hints about what the agent did, one for each kind. A correction needs two, or one and a request."""
    request_hints: tuple[str, ...]
    """Hints at what is wanted. Without a complaint they are just a task."""
    openers: str
    """A message that starts with one is a correction if a directive follows."""
    directives: str
    """Says what to do, or how things are."""
    fillers: str
    """May come before a clause without changing it: "ugh", "please"."""
    harmless: tuple[str, ...]
    """The rest of the sentence is not a correction: an idiom, a supposition, someone else's words."""
    agreement: str
    """The user is agreeing or declining an offer, so an opener means nothing."""
    praise: str
    """The user is pleased, so hints mean nothing."""
    apologies: str
    """The user takes the blame, so nothing in the message corrects the agent."""
