"""Detecting that a user corrects the agent, without a model.

A false correction pollutes memory, so doubtful cases are rejected: questions, suppositions, reported
speech and anything quoted or pasted.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from vault_memory.config.settings import Config
from vault_memory.learning.corrections import own_words
from vault_memory.learning.corrections.phrases import Phrases, chinese, english, german, indonesian, spanish

_LANGUAGES = (english.PHRASES, spanish.PHRASES, german.PHRASES, indonesian.PHRASES, chinese.PHRASES)
_COURTESY = r"(?<!why)_(?:can|could|would|will|thank)_you(?=_)"
_HINTED_SENTENCES = 3
_CLAUSE = r"(?:\A|(?<=[,;:])|(?<=[,;:-] ))"
_BARE_OPENER = (
    r"(?i)\s*(?:(?:no+|nope|nah|wrong|stop|actually|nein|nee|falsch|bukan|salah|tidak|不[对對是]?|[错錯]了)"
    r"(?:\s*[,.!:;\uff0c\uff01。\u2013\u2014]+|\s+-)\s*|(?:nope|nah|actually)\s+){1,3}"
)


def is_correction(text: str) -> bool:
    """Tell whether a message corrects the agent, in English, Spanish, German, Indonesian or Chinese."""
    return lesson(text, Config()) is not None


def lesson(text: str, config: Config) -> str | None:
    """Return the text of a correction without its opener ("No, …"), or None if `text` is not one."""
    words = own_words.own_words(text)
    sentences = own_words.folded_sentences(words)
    if not _is_triggered(words, sentences, config) or _is_vetoed(words, sentences, config):
        return None
    opener = re.match(_BARE_OPENER, text)
    return text[opener.end() if opener else 0 :].strip() or text.strip()


def _languages_with_cues(sentences: list[str]) -> tuple[Phrases, ...]:
    """Return the languages in which these sentences could be a correction. Usually there is none."""
    text = "_".join(["", *re.findall(r"[^\W_]+", " ".join(sentences)), ""])
    text = re.sub(_COURTESY, "", text)
    return tuple(language for language in _LANGUAGES if any(cue in text for cue in language.cues.split()))


def _is_triggered(words: str, sentences: list[str], config: Config) -> bool:
    languages = _languages_with_cues(sentences)
    if config.correction_negative_patterns is None:
        sentences = [_without_harmless(sentence, languages) for sentence in sentences]
    if config.correction_strong_patterns is None:
        strong = any(_is_strong(sentences, language) for language in languages)
    else:
        strong = _custom(config.correction_strong_patterns, words) is not None
    return strong or _is_weak(words, sentences, languages, config) or _is_hinted(sentences, languages, config)


def _is_vetoed(words: str, sentences: list[str], config: Config) -> bool:
    if config.correction_negative_patterns is None:
        return any(_found(language.apologies, sentences) for language in _LANGUAGES)
    return _custom(config.correction_negative_patterns, words) is not None


def _without_harmless(sentence: str, languages: tuple[Phrases, ...]) -> str:
    matches = (_pattern("|".join(language.harmless)).search(sentence) for language in languages)
    starts = [found.start() for found in matches if found]
    return sentence[: min(starts)] + own_words.QUOTED + "?" * _is_question(sentence) if starts else sentence


def _is_strong(sentences: list[str], language: Phrases) -> bool:
    statements = _statements(sentences)
    # "Please" is part of some phrases, so each statement is tried with its fillers and without.
    fillers = _pattern(f"^(?:(?:{language.fillers})(?:[,.]{{1,3}} ?| |(?<=[^ -~]))){{1,4}}", whole=False)
    forms = {form for statement in statements for form in (statement, fillers.sub("", statement))}
    strong, rhetorical = "|".join(language.strong), "|".join(language.rhetorical_questions)
    return _found(strong, forms) or _found(rhetorical, sentences)


def _is_weak(words: str, sentences: list[str], languages: tuple[Phrases, ...], config: Config) -> bool:
    """Tell whether the message opens with an objection and goes on to say what is wanted."""
    if config.correction_weak_patterns is None:
        if not languages:
            return False
        start = ", ".join(_statements(sentences[:2]))
        fillers = "|".join(language.fillers for language in languages)
        openers = "|".join(language.openers for language in languages)
        opener = _pattern(f"(?:(?:{fillers})[,.]{{0,3}} ){{0,2}}(?:{openers})").match(start)
        rest = start[opener.end() :] if opener else ""
    else:
        opener = _custom(config.correction_weak_patterns, words)
        rest = own_words.fold(words[opener.end() :]) if opener and opener.start() == 0 else ""
    if not rest:
        return False
    agreements = (language.agreement for language in _LANGUAGES)
    if config.correction_negative_patterns is None and any(_found(one, [rest]) for one in agreements):
        return False
    if config.correction_directive_words is None:
        return any(_found(language.directives, [rest]) for language in _LANGUAGES)
    wanted = filter(None, map(own_words.fold, config.correction_directive_words))
    return any(_found(re.escape(word), [rest]) for word in wanted)


def _is_hinted(sentences: list[str], languages: tuple[Phrases, ...], config: Config) -> bool:
    """Tell whether there are enough hints. They overlap every trigger, so any custom one disables them."""
    custom = config.correction_strong_patterns, config.correction_weak_patterns
    if custom != (None, None) or config.correction_directive_words is not None:
        return False
    # In a long message, two hints may well be about different things.
    start = _statements(sentences[:_HINTED_SENTENCES])
    for language in languages:
        complaints = sum(_found(kind, start) for kind in language.complaint_hints)
        if complaints > 1 or (complaints and any(_found(kind, start) for kind in language.request_hints)):
            return not _found(language.praise, sentences)
    return False


def _statements(sentences: list[str]) -> list[str]:
    """Return each sentence without its full stop. Of a question, keep only the clauses before the last."""
    return [
        sentence[: max(sentence.rfind(","), 0)] if _is_question(sentence) else sentence.rstrip(".! ")
        for sentence in sentences
    ]


def _is_question(sentence: str) -> bool:
    return sentence.rstrip(".!").endswith(("?", "吗", "嗎"))


def _found(phrase: str, sentences: Iterable[str]) -> bool:
    return any(_pattern(phrase).search(sentence) for sentence in sentences)


@cache
def _pattern(phrase: str, *, whole: bool = True) -> re.Pattern[str]:
    """Compile on first use. Only Latin letters join into words, so Chinese phrases match anywhere."""
    phrase = re.sub(r"(?<![\[\\])\^", lambda _: _CLAUSE, phrase)
    edge = "(?:(?<![a-z])|(?![a-z]))"
    return re.compile(f"{edge}(?:{phrase}){edge}" if whole else phrase)


def _custom(patterns: Iterable[str], words: str) -> re.Match[str] | None:
    """Return the first match of the user's own patterns. One that does not compile matches nothing."""
    for pattern in filter(None, patterns):
        with suppress(re.error, OverflowError, RecursionError):
            if found := re.search(pattern, words.replace("\u2019", "'"), re.IGNORECASE):
                return found
    return None
