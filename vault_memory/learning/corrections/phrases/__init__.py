"""How people correct an assistant, one module a language.

A phrase is a regular expression over one folded sentence: lower case, single spaces, no accents and no
apostrophes, with `_` where something was quoted. It matches whole words, and a leading `^` stands for the
start of any clause. Every repeat is bounded, which keeps matching linear.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrases:
    cues: str
    """Plain text, with `_` for a word's edge. Every strong phrase, reproach, grievance and opener holds one.

    Compiling the phrases would be most of a hook's work, so it waits until a message has a cue.
    """
    strong: tuple[str, ...]
    """Each makes a statement a correction."""
    reproaches: tuple[str, ...]
    """Each makes even a question a correction: "didn't I tell you?"."""
    grievances: tuple[str, ...]
    """Hints that look back at what the assistant did, one a kind. It takes two, or one and a remedy."""
    remedies: tuple[str, ...]
    """Hints at what is wanted. Without a grievance they are just a task."""
    openers: str
    """A message that starts with one is a correction if a directive follows."""
    directives: str
    """Says what to do, or how things are."""
    fillers: str
    """May come before a clause without changing it: "ugh", "please"."""
    harmless: tuple[str, ...]
    """The rest of the sentence is no correction: an idiom, a supposition, someone else's words."""
    content: str
    """The user is agreeing or declining an offer, so an opener means nothing."""
    praise: str
    """The user is pleased, so hints mean nothing."""
    apologies: str
    """The user takes the blame, so nothing in the message corrects the assistant."""
