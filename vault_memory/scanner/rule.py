"""The building blocks of rules.

Two conventions keep scanning cheap. A rule runs, and its patterns are compiled, only when the text
holds one of its cues, which are keywords. And a pattern either consumes what it reads or reads a
bounded distance, which keeps time linear in the input.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

Hit = tuple[str, int, int]
"""A rule's name, and the start and end of what it found."""

_WIDE_OFFSET = ord("ａ") - ord("a")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}

# A string in quotation marks of any style, or else a word, which may have European letters.
VALUE = r"""
    (?: \\?" (?P<double> [^"\n]{1,400}? ) \\?"
      | '    (?P<single> [^'\n]{1,400}+ ) '
      | `    (?P<ticked> [^`\n]{1,400}+ ) `
      | [“‘«„「] [ ]? (?P<curly> [^”’»“」\n]{1,400}? ) [ ]? [”’»“」]
      | ["'`]? (?P<bare> [!#-&(-_a-~À-ԯ€£§]{1,400}+ )
    )
"""


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compile a verbose pattern on first use."""
    return re.compile(source, re.VERBOSE)


def words(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


class Text:
    """The text under scan, as given and in two normalised forms. Offsets are the same in all three."""

    def __init__(self, original: str) -> None:
        self.original = self.cased = original
        if "[REDACTED:" in original:
            # A rule's name, such as "url-password", must not serve as a cue for its neighbours.
            self.cased = pattern(r"\[REDACTED:[a-z-]{1,30}\]").sub(lambda m: "*" * len(m[0]), original)
        if not original.isascii():  # text pasted from a page has other spaces, such as the no-break one
            self.cased = pattern(r"[^\S \t\r\n]").sub(" ", self.cased)
        # The dotted capital I is the one letter that grows when lowered.
        self.lower = self.cased.replace("İ", "I").replace("\t", " ").lower()
        if not self.lower.isascii():
            self.lower = pattern("[ａ-ｚ]").sub(lambda wide: chr(ord(wide[0]) - _WIDE_OFFSET), self.lower)

    def before(self, position: int, reach: int) -> str:
        """Return the lower-case text that leads up to a position."""
        return self.lower[max(0, position - reach) : position]

    def ends_line(self, position: int) -> bool:
        return self.lower[position : position + 1] in ("", "\r", "\n")


class Value:
    """A quoted string or a bare word, without the punctuation of the sentence around it."""

    def __init__(self, match: re.Match[str]) -> None:
        group = match.lastgroup or 0
        self.quoted = group != "bare"
        self.start = match.start(group)
        self.text = match[group] if self.quoted else trimmed(match[group])

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def value_at(text: Text, position: int) -> Value | None:
    match = pattern(VALUE).match(text.cased, position)
    return Value(match) if match else None


def trimmed(word: str) -> str:
    """Remove trailing punctuation, and closing brackets that were opened before the word."""
    word = word.rstrip(".,;:\\")
    for _ in range(4):
        if word[-1:] not in _CLOSERS or _CLOSERS[word[-1]] in word:
            break
        word = word[:-1].rstrip(".,;:")
    return word


class Rule:
    """A search that is worth running only on text that holds one of its lower-case cues."""

    def __init__(self, find: Callable[[Text], Iterable[Hit]], cues: Iterable[str]) -> None:
        self.find = find
        self.cues = tuple(cues)


ALWAYS = ("",)
"""The cues of a rule that runs on every text."""


def matching(name: str, source: str, accept: Callable[[str], bool], cues: Iterable[str]) -> Rule:
    """Make a rule from a pattern on lower-case text, whose last group is the value to judge."""

    def find(text: Text) -> Iterator[Hit]:
        for match in pattern(source).finditer(text.lower):
            start, end = match.span(match.lastindex or 0)
            if accept(text.cased[start:end]):
                yield name, start, end

    return Rule(find, cues)


def following(name: str, source: str, accept: Callable[[str], bool], cues: Iterable[str]) -> Rule:
    """Make a rule from a pattern on lower-case text, which ends where the value to judge begins."""

    def find(text: Text) -> Iterator[Hit]:
        for match in pattern(source).finditer(text.lower):
            if (value := value_at(text, match.end())) and accept(value.text):
                yield name, value.start, value.end

    return Rule(find, cues)


class RuleSet:
    """Rules in order of precedence, indexed by cue."""

    def __init__(self, *rules: Rule) -> None:
        self._rules = rules
        self._by_cue: dict[str, list[int]] = {}
        for rank, rule in enumerate(rules):
            for cue in rule.cues:
                self._by_cue.setdefault(cue, []).append(rank)
        self._ascii_cues = [cue for cue in self._by_cue if cue.isascii()]

    def hits(self, text: Text) -> list[Hit]:
        lower = text.lower
        cues = self._ascii_cues if lower.isascii() else self._by_cue
        ranks = {rank for cue in cues if cue in lower for rank in self._by_cue[cue]}
        return [hit for rank in sorted(ranks) for hit in self._rules[rank].find(text)]
