"""Finding the rules in a message that stand alone: those that a later conversation could follow as they are.

A rule has the form of one, and nothing that ties it to the moment. The less its form says that it lasts,
the more the rest of the message must show that it is not part of a task.
"""

import re
from collections.abc import Iterator

from vault_memory.learning.corrections.detection import may_correct
from vault_memory.learning.corrections.matching import WORD_EDGE, found, has_cue, is_question, pattern
from vault_memory.learning.corrections.own_words import folded_sentences
from vault_memory.learning.corrections.phrases import (
    RulePhrases,
    chinese,
    english,
    german,
    indonesian,
    spanish,
)
from vault_memory.learning.corrections.span import Span

_LANGUAGES = (english.RULES, spanish.RULES, german.RULES, indonesian.RULES, chinese.RULES)
# Sizes are in UTF-8, so that a Chinese character counts for about half a word.
_RULE_BYTES = 240
_SENTENCE_BYTES = 480
_ORDER_MESSAGE_BYTES = 200  # an order in a longer message is a detail of its task
_LIST_RULES = 2  # ... unless it follows this many rules
_ASIDE_BYTES = 24  # a rule that follows more than this in its sentence mostly continues it
_BULLET = r"(?:(?:[-•]|\d{1,2}[.)]|\[image #\d{1,3}\]) )?"
_ATTACHMENT = r"(?<!\S)@\S+\.\w|://"


def rules_in(words: str, *, is_objection: bool = False) -> list[str]:
    """Return the rules in a user's own words, as typed. `is_objection` stands in for a removed opener."""
    languages = _languages_with_cues(words)
    rules: list[str] = []
    for sentence in Span.of(words).sentences():
        in_list = len(rules) >= _LIST_RULES
        readings = (_rule(sentence, language, is_objection or bool(rules), in_list) for language in languages)
        if rule := next(filter(None, readings), None):
            rules.append(rule)
        elif not any(_may_precede_rule(sentence, language) for language in languages):
            break
    return rules


def may_state_rule(words: str) -> bool:
    """Tell whether something is said to hold from now on, even if only the conversation shows what."""
    return any(
        _has_form(language.standing, main) and not found(language.behaviour, main.folded)
        for language in _languages_with_cues(words)
        for sentence in Span.of(words).sentences()
        for _, main in _candidates(sentence, language)
    )


def needs_context(words: str) -> bool:
    """Tell whether a text points to something in its conversation, or holds only for the moment."""
    text = Span.of(words)
    return any(_needs_context(text, text, language) for language in _LANGUAGES)


def _languages_with_cues(words: str) -> list[RulePhrases]:
    sentences = folded_sentences(words)
    return [language for language in _LANGUAGES if has_cue(language.cues, sentences)]


def _rule(sentence: Span, language: RulePhrases, is_objection: bool, in_list: bool) -> str | None:
    start = _without_lead(sentence, language).start
    for rule, main in _candidates(sentence, language):
        if not _has_form(language.standing + language.orders + language.facts, main):
            continue
        before = sentence.part(start, rule.start)
        if not _may_precede_rule(before, language) or found(language.behaviour, before.folded, rule.folded):
            return None
        if rule.size > _RULE_BYTES or _needs_context(rule, main, language):
            continue
        if _has_form(language.standing, main):
            if before.size <= _ASIDE_BYTES or _is_set_apart(before):
                return rule.typed
        elif (in_list or _is_brief(rule)) and _is_lasting(rule, main, language, is_objection):
            return rule.typed
    return None


def _candidates(sentence: Span, language: RulePhrases) -> Iterator[tuple[Span, Span]]:
    """Yield what would be saved if a rule began at each clause, and that text without its conditions."""
    if sentence.size > _SENTENCE_BYTES:
        return
    clauses = _without_lead(sentence, language).clauses()
    start = None
    for index, clause in enumerate(clauses):
        tasks = (later.start for later in clauses[index + 1 :] if pattern(language.tasks).match(later.folded))
        main = _without_lead(sentence.part(clause.start, next(tasks, sentence.end)), language)
        start = main.start if start is None else start
        is_asked = is_question(main.folded) and not found(language.requests, sentence.folded)
        if not is_asked and not main.folded.endswith(":"):
            yield sentence.part(start, main.end), main
        if not pattern(language.conditions).match(sentence.part(main.start, clause.end).folded):
            start = None


def _without_lead(text: Span, language: RulePhrases) -> Span:
    lead = f"(?:{language.objections}|{language.fillers}|{language.requests}){WORD_EDGE}"
    return text.after(pattern(f"{_BULLET}(?:{lead}[ ,.!:;-]{{0,4}}){{0,6}}", whole=False))


def _has_form(forms: tuple[str, ...], text: Span) -> bool:
    return pattern("|".join(forms)).match(text.folded) is not None


def _may_precede_rule(text: Span, language: RulePhrases) -> bool:
    """A colon announces a paste or a task's details, unless it ends a label ("Note:") or a complaint."""
    return not _without_lead(text, language).folded.endswith(":") or may_correct(text.typed)


def _is_set_apart(before: Span) -> bool:
    """Tell whether what follows these words is a new thought: they complain, or end in "and" or a dash."""
    return not before.words[: before.end].rstrip().endswith((",", "，")) or may_correct(before.typed)


def _needs_context(rule: Span, main: Span, language: RulePhrases) -> bool:
    # Later in a rule, a pronoun mostly points to the rule's own words: "read a file before you edit it".
    core = pattern(rf"(?<=.{{12}})(?:{language.reasons})|(?<=.{{12}})[,;](?! no)| - ").split(main.folded)[0]
    conditions = rule.part(rule.start, main.start).folded
    return found(language.references, conditions, core) or found(language.one_off, rule.folded)


def _is_brief(rule: Span) -> bool:
    return rule.part(0, len(rule.words)).size <= _ORDER_MESSAGE_BYTES


def _is_lasting(rule: Span, main: Span, language: RulePhrases, is_objection: bool) -> bool:
    """Tell whether an order or a fact is meant for more than the task at hand."""
    message = rule.part(0, len(rule.words))
    if re.search(_ATTACHMENT, rule.typed):
        return False
    before = rule.part(0, rule.start)
    objection = pattern(f"^(?:{language.objections})").search(message.folded)
    is_objection = is_objection or bool(objection and before.folded) or may_correct(before.typed)
    if is_objection and _has_form(language.facts, main):
        return rule.start == main.start  # under a condition, it describes the program
    if not is_objection and _without_lead(message, language).start < rule.start:
        return False
    is_particular = found(language.particular, main.clauses()[0].folded)
    return _has_form(language.orders, main) and (not is_particular or found(language.habitual, rule.folded))
