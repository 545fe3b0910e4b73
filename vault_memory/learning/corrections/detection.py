"""Detecting that a user corrects the agent, without a model.

`corrects` rejects doubtful cases: most questions, suppositions, reported speech and anything quoted or
pasted. `may_correct` accepts many of them, for a model to decide.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

from vault_memory.config.settings import Config
from vault_memory.learning.corrections import own_words
from vault_memory.learning.corrections.matching import found, has_cue, is_question, pattern
from vault_memory.learning.corrections.phrases import (
    CorrectionPhrases,
    chinese,
    english,
    german,
    indonesian,
    spanish,
)

_LANGUAGES = tuple(language.CORRECTIONS for language in (english, spanish, german, indonesian, chinese))
_HINTED_SENTENCES = 3
_DEFAULTS = Config()


def is_correction(text: str) -> bool:
    """Tell whether a message corrects the agent, in English, Spanish, German, Indonesian or Chinese."""
    return corrects(own_words.own_words(text), _DEFAULTS)


def corrects(words: str, config: Config) -> bool:
    sentences = own_words.folded_sentences(words)
    return _is_triggered(words, sentences, config) and not _is_apology(sentences, config)


def may_correct(words: str, config: Config = _DEFAULTS) -> bool:
    """Tell whether the words correct the agent, or have one sign of it near their start."""
    if corrects(words, config):
        return True
    sentences = own_words.folded_sentences(words)
    start = sentences[:_HINTED_SENTENCES]
    return any(
        found("|".join(language.doubts), *_with_and_without_fillers(start, language))
        or (_objects(start, language) and not _agrees(start[0]))
        for language in _languages_with_cues(start)
    ) and not _is_apology(sentences, config)


def is_excluded(words: str, config: Config) -> bool:
    return _custom(config.correction_negative_patterns or (), words) is not None


def has_custom_triggers(config: Config) -> bool:
    lists = config.correction_strong_patterns, config.correction_weak_patterns
    return lists != (None, None) or config.correction_directive_words is not None


def matches_custom_trigger(words: str, config: Config) -> bool:
    patterns = *(config.correction_strong_patterns or ()), *(config.correction_weak_patterns or ())
    directives = map(re.escape, config.correction_directive_words or ())
    return _custom((*patterns, *directives), words) is not None


def _languages_with_cues(sentences: list[str]) -> tuple[CorrectionPhrases, ...]:
    """Return the languages in which these sentences could be a correction. Usually there is none."""
    return tuple(language for language in _LANGUAGES if has_cue(language.cues, sentences))


def _is_triggered(words: str, sentences: list[str], config: Config) -> bool:
    languages = _languages_with_cues(sentences)
    if config.correction_negative_patterns is None:
        sentences = [_without_harmless(sentence, languages) for sentence in sentences]
    if config.correction_strong_patterns is None:
        strong = any(_is_strong(sentences, language) for language in languages)
    else:
        strong = _custom(config.correction_strong_patterns, words) is not None
    return strong or _is_weak(words, sentences, languages, config) or _is_hinted(sentences, languages, config)


def _is_apology(sentences: list[str], config: Config) -> bool:
    if config.correction_negative_patterns is not None:
        return False
    return any(found(language.apologies, *sentences) for language in _LANGUAGES)


def _agrees(sentence: str) -> bool:
    return any(found(language.agreement, sentence) for language in _LANGUAGES)


def _objects(sentences: list[str], language: CorrectionPhrases) -> bool:
    return _opener(language).match(", ".join(sentences) + ".") is not None


def _opener(*languages: CorrectionPhrases) -> re.Pattern[str]:
    fillers = "|".join(language.fillers for language in languages)
    openers = "|".join(language.openers for language in languages)
    return pattern(f"(?:(?:{fillers})[,.]{{0,3}} ){{0,2}}(?:{openers})")


def _without_harmless(sentence: str, languages: tuple[CorrectionPhrases, ...]) -> str:
    matches = (pattern("|".join(language.harmless)).search(sentence) for language in languages)
    starts = [match.start() for match in matches if match]
    return sentence[: min(starts)] + own_words.QUOTED + "?" * is_question(sentence) if starts else sentence


def _is_strong(sentences: list[str], language: CorrectionPhrases) -> bool:
    statements = _with_and_without_fillers(_statements(sentences), language)
    strong, rhetorical = "|".join(language.strong), "|".join(language.rhetorical_questions)
    return found(strong, *statements) or found(rhetorical, *sentences)


def _with_and_without_fillers(sentences: list[str], language: CorrectionPhrases) -> set[str]:
    """Return both forms of each sentence, since "please" is part of some phrases."""
    fillers = pattern(f"^(?:(?:{language.fillers})(?:[,.]{{1,3}} ?| |(?<=[^ -~]))){{1,4}}", whole=False)
    return {form for sentence in sentences for form in (sentence, fillers.sub("", sentence))}


def _is_weak(
    words: str, sentences: list[str], languages: tuple[CorrectionPhrases, ...], config: Config
) -> bool:
    """Tell whether the message opens with an objection and goes on to say what is wanted."""
    if config.correction_weak_patterns is None:
        if not languages:
            return False
        start = ", ".join(_statements(sentences[:2]))
        opener = _opener(*languages).match(start)
        rest = start[opener.end() :] if opener else ""
    else:
        opener = _custom(config.correction_weak_patterns, words)
        rest = (
            own_words.fold(own_words.masked(words)[opener.end() :]) if opener and opener.start() == 0 else ""
        )
    if not rest:
        return False
    if config.correction_negative_patterns is None and _agrees(rest):
        return False
    if config.correction_directive_words is None:
        return any(found(language.directives, rest) for language in _LANGUAGES)
    wanted = filter(None, map(own_words.fold, config.correction_directive_words))
    return any(found(re.escape(word), rest) for word in wanted)


def _is_hinted(sentences: list[str], languages: tuple[CorrectionPhrases, ...], config: Config) -> bool:
    """Tell whether there are enough hints. They overlap every trigger, so any custom one disables them."""
    if has_custom_triggers(config):
        return False
    # In a long message, two hints may well be about different things.
    start = _statements(sentences[:_HINTED_SENTENCES])
    for language in languages:
        complaints = sum(found(kind, *start) for kind in language.complaint_hints)
        if complaints > 1 or (complaints and any(found(kind, *start) for kind in language.request_hints)):
            return not found(language.praise, *sentences)
    return False


def _statements(sentences: list[str]) -> list[str]:
    """Return each sentence without its full stop. Of a question, keep only the clauses before the last."""
    return [
        sentence[: max(sentence.rfind(","), 0)] if is_question(sentence) else sentence.rstrip(".! ")
        for sentence in sentences
    ]


def _custom(patterns: Iterable[str], words: str) -> re.Match[str] | None:
    """Return the first match of the user's own patterns. One that does not compile matches nothing."""
    for custom in filter(None, patterns):
        with suppress(re.error, OverflowError, RecursionError):
            if match := re.search(custom, own_words.masked(words).replace("\u2019", "'"), re.IGNORECASE):
                return match
    return None
