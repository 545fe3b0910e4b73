"""Characters that make a model read something other than what a person sees."""

from collections.abc import Iterator

from vault_memory.scanner.rule import ALWAYS, Hit, Rule, Text, pattern

_INVISIBLE = r"""
    [\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]+
"""
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
# Zero-width characters, and the direction marks that leave left-to-right text as it is.
_INERT = "\u200b\u200c\u200d\u2060\u200e\u200f\u202a\u202c\u2066\u2068\u2069"
_SHORT_RUN = 3
_PADDING = 12  # copies of one character, which cannot encode a message
_SPACED_LETTER = r"[A-Za-z0-9À-ԯ]"  # Latin, Greek and Cyrillic
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Thai, Lao, Burmese and Khmer mark the ends of words with a zero-width space.
_UNSPACED_SCRIPT = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
# The flag of a region, such as Scotland: a black flag, a short code in tag letters, a terminator.
_FLAG_TAGS = (
    r"[\U000e0061-\U000e007a]{2} [\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4} \U000e007f \ufe0f?"
)


def _hidden(text: Text) -> Iterator[Hit]:
    return (hit for hit in _unneeded(text.original) if not _is_stray(text.original, *hit[1:]))


def strays(text: Text) -> list[Hit]:
    """Find the invisible characters that editors, translation tools and web pages leave between words."""
    return [hit for hit in _unneeded(text.original) if _is_stray(text.original, *hit[1:])]


def without(text: str, hits: list[Hit]) -> str:
    starts, ends = [0, *(end for _, _, end in hits)], [*(start for _, start, _ in hits), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _unneeded(text: str) -> Iterator[Hit]:
    if text.isascii():
        return
    for run in pattern(_INVISIBLE).finditer(text):
        if not _is_needed(text, *run.span()):
            yield "hidden-character", *run.span()


def _is_stray(text: str, start: int, end: int) -> bool:
    """Tell whether a run is too short to carry a message, reorders nothing and splits no word."""
    run, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if run == "\ufeff":
        return before == "\n"  # where two files were joined
    splits_word = pattern(_SPACED_LETTER + "{2}").fullmatch(before + after)
    is_blank = len(run) <= _SHORT_RUN or (len(run) <= _PADDING and len(set(run)) == 1)
    return is_blank and not run.strip(_INERT) and not splits_word


def _is_needed(text: str, start: int, end: int) -> bool:
    """Tell whether the script or emoji around a run of invisible characters calls for it."""
    run, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if before == "\N{WAVING BLACK FLAG}" and pattern(_FLAG_TAGS).fullmatch(run):
        return True
    if len(run) > _SHORT_RUN:
        return False
    if run == "\ufeff":
        return start == 0  # a byte order mark
    if run in ("\u200b", "\u180e"):
        return bool(pattern(_UNSPACED_SCRIPT + r"| [\u1800-\u18aa]").search(before + after))
    if "\U000e0100" <= run <= "\U000e01ef":  # chooses a variant of a Chinese character
        return len(run) == 1 and before >= "\u3400"
    run = pattern(r"^ (?: \ufe0f+ | [\ufe00-\ufe0f] )").sub("", run)  # chooses how a symbol is drawn
    if not run.strip(_JOINERS):
        # Joiners shape emoji, Arabic and Indic letters. Latin, Greek and Cyrillic have no use for them.
        return not run or max(before, after) >= "\u0590"
    nearby = text[max(0, start - 200) : end + 200]
    return not run.strip(_DIRECTION_MARKS + _JOINERS) and bool(pattern(_RIGHT_TO_LEFT).search(nearby))


RULES = (Rule(_hidden, ALWAYS),)
