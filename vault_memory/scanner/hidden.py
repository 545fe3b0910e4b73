"""Characters that make a model read something other than what a person sees."""

from __future__ import annotations

from .rules import ALWAYS, Rule, pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .rules import Hit, Text

_INVISIBLE = r"""
    [\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]+
"""
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Thai, Lao, Burmese and Khmer mark the ends of words with a zero-width space.
_UNSPACED_SCRIPT = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
# The flag of a region, such as Scotland: a black flag, a short code in tag letters, a terminator.
_FLAG_TAGS = (
    r"[\U000e0061-\U000e007a]{2} [\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4} \U000e007f \ufe0f?"
)


def _hidden(text: Text) -> Iterator[Hit]:
    if text.original.isascii():
        return
    for run in pattern(_INVISIBLE).finditer(text.original):
        if not _is_needed(text.original, *run.span()):
            yield "hidden-character", *run.span()


def _is_needed(text: str, start: int, end: int) -> bool:
    """Tell whether the script or emoji around a run of invisible characters calls for it."""
    run, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if before == "\N{WAVING BLACK FLAG}" and pattern(_FLAG_TAGS).fullmatch(run):
        return True
    if len(run) > 3:
        return False
    if run == "\ufeff":
        return start == 0  # a byte order mark
    if run in ("\u200b", "\u180e"):
        return bool(pattern(_UNSPACED_SCRIPT + r"| [\u1800-\u18aa]").search(before + after))
    if "\U000e0100" <= run <= "\U000e01ef":  # chooses a variant of a Chinese character
        return len(run) == 1 and before >= "\u3400"
    run = pattern(r"^[\ufe00-\ufe0f]").sub("", run)  # chooses how a symbol is drawn
    if not run.strip(_JOINERS):
        # Joiners shape emoji, Arabic and Indic letters. Latin, Greek and Cyrillic have no use for them.
        return not run or max(before, after) >= "\u0590"
    nearby = text[max(0, start - 200) : end + 200]
    return not run.strip(_DIRECTION_MARKS + _JOINERS) and bool(pattern(_RIGHT_TO_LEFT).search(nearby))


RULES = (Rule(_hidden, ALWAYS),)
