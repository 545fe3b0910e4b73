from datetime import UTC, datetime

from vault_memory.search.language.expansion import Expansion, with_plain_retry
from vault_memory.search.language.query import parse
from vault_memory.search.language.spelling import word_list

NOW = datetime(2026, 6, 15, tzinfo=UTC)


def test_a_word_has_forms_synonyms_and_spelling_suggestions():
    expansion = Expansion(query := parse("db menyimpan postgers"), ["indonesian"], NOW)
    abbreviation, inflected, misspelt = query.words
    assert ("databas",) in expansion.synonyms(abbreviation)
    assert "indonesian.simpan" in expansion.forms(inflected)
    assert list(expansion.suggestions(misspelt, lambda: [word_list(["postgres", "redis"])])) == ["postgr"]


def test_only_the_first_unknown_words_read_the_vocabulary():
    query, reads = parse(" ".join(f"unknown{letter}q" for letter in "abcdefghijkl")), []
    expansion = Expansion(query, [], NOW)
    for word in query.words:
        expansion.suggestions(word, lambda: reads.append(1) or [])
    assert len(reads) == 8


def test_a_month_without_a_year_is_the_latest_that_has_anything():
    expansion = Expansion(parse("deploys in March"), [], NOW)
    assert "march" in expansion.period_terms
    assert expansion.in_period(lambda period: {period.start.year} & {2023, 2024}) == {2024}
    assert not Expansion(parse("deploys"), [], NOW).in_period(lambda _: {1})


def test_operators_that_find_nothing_are_read_as_plain_words():
    used, hits = with_plain_retry(parse('"red apple"'), lambda query: [] if query.required else ["hit"])
    assert (used.required, hits) == ((), ["hit"])
    assert with_plain_retry(strict := parse('"red apple"'), lambda _: ["hit"]) == (strict, ["hit"])
