"""How people state a rule, with one module for each language. `matching.py` says how a phrase is read."""

from dataclasses import dataclass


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
