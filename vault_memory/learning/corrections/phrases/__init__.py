"""How people correct an agent and state a rule, in one module for each language.

`matching.py` says how a phrase is read.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CorrectionPhrases:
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


@dataclass(frozen=True, kw_only=True)
class RulePhrases:
    cues: str  # each of the three forms below must contain one

    # The forms of a rule, from the surest down. Each is matched at the start of a clause.
    standing: tuple[str, ...]  # says that it holds from now on: "never deploy", "we use"
    orders: tuple[str, ...]  # may be meant for this task only: "don't add comments", "use X, not Y"
    facts: tuple[str, ...]  # a rule only as an objection or a reminder: "the tests live in spec/"

    # The words around a rule.
    fillers: str  # come before it, and are not saved: "ok", "please"
    objections: str  # the same, but they show that the agent got it wrong: "no,", "I told you"
    requests: str  # the same, but they word it as a question: "can you"
    conditions: str  # start a clause that limits the rule after it, and so is saved: "when", "in"
    tasks: str  # start a clause that goes back to the work, and so is not saved: "now", "can you"

    # What makes it no rule.
    references: str  # needs the conversation to be understood: "it", "the other"
    one_off: str  # "for now", "yet"
    behaviour: str  # is about what the program does, or is someone else's words: "the button", "says"
    particular: str  # an order about a particular thing is a task ("the") ...
    habitual: str  # ... unless it names a kind of occasion, or an alternative: "in tests", "by hand"
    reasons: str  # start the rest of the rule, where a pronoun points to the rule's own words: "because"


# What projects have conventions about, in words that programmers of every language use. These tell a
# choice that lasts ("use pnpm") from one for the task ("use curl").
TOOLING = (
    r"(?:p?npm|yarn|bun|deno|uv|pipx?|poetry|conda|venv|cargo|maven|gradle|docker|podman|pytest|unittest|"
    r"vitest|jest|ruff|black|mypy|eslint|prettier|biome|typescript|tailwind|rebase|squash|tabs?|spaces|"
    r"(?:snake|camel|kebab|pascal).?case|utc|emojis?|semicolons|docstrings|logg(?:er|ing)|console.log)"
)
