"""Matching phrases against folded sentences.

A phrase is a regular expression over one folded sentence: lower case, single spaces, no accents and no
apostrophes, with `_` where something was quoted. It matches whole words, and a leading `^` stands for the
start of any clause. Every repeat is bounded, which keeps matching linear.

Compiling the phrases would be most of a hook's work, so each set of them has cues: plain texts, with `_`
for a word boundary, of which a message must have one before the set is tried.
"""

import re
from functools import cache

# Only Latin letters join into words, so Chinese phrases match anywhere.
WORD_EDGE = "(?:(?<![a-z])|(?![a-z]))"
_CLAUSE = r"(?:\A|(?<=[,;:])|(?<=[,;:-] ))"
_COURTESY = r"(?<!why)_(?:can|could|would|will|thank)_you(?=_)"


def has_cue(cues: str, sentences: list[str]) -> bool:
    text = "_".join(["", *re.findall(r"[^\W_]+", " ".join(sentences)), ""])
    text = re.sub(_COURTESY, "", text)
    return any(cue in text for cue in cues.split())


def found(phrase: str, *sentences: str) -> bool:
    return any(pattern(phrase).search(sentence) for sentence in sentences)


def is_question(sentence: str) -> bool:
    return sentence.rstrip(".!").endswith(("?", "吗", "嗎"))


@cache
def pattern(phrase: str, *, whole: bool = True) -> re.Pattern[str]:
    """Compile on first use."""
    phrase = re.sub(r"(?<![\[\\])\^", lambda _: _CLAUSE, phrase)
    return re.compile(f"{WORD_EDGE}(?:{phrase}){WORD_EDGE}" if whole else phrase)
