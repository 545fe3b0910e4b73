import string
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.search.language.analysis import LONGEST_TERM, terms, words
from vault_memory.search.language.highlight import highlights

TEXTS = st.text() | st.text("aB1_-./+#' é\u0301数한ｶﾞ\ud800")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("deploying", "Deployed"),
        ("went", "go"),
        ("Müller's café", "muller cafe"),
        (unicodedata.normalize("NFD", "Ångström 한글 ガス"), "Ångström 한글 ガス"),
        ("Straße Łódź İzmir", "strasse lodz izmir"),
        ("ＡＰＩ ﬁle", "api file"),
        ("don’t can't won't", "do not can not will not"),
        ("می\u200cخواهم", "میخواهم"),
    ],
)
def test_spellings_of_the_same_words_agree(one, other):
    assert words(one) == words(other)


def test_words_keep_their_order_ahead_of_the_extras():
    assert terms("run getUser --dry-run") == [
        *["run", "getus", "dri", "run"],
        *["get", "user", "--dry-run", "dryrun"],
    ]


def test_the_styles_of_one_name_share_a_term():
    styles = ["maxRetryCount", "max_retry_count", "MAX_RETRY_COUNT", "max-retry-count"]
    assert all("maxretrycount" in terms(style) for style in styles)


def test_languages_named_with_signs_stay_apart():
    assert words("C, C++, C#, c++17 and a++b issue#4") == [
        *["c", "c++", "c#", "c++", "17"],
        *["and", "a", "b", "issu", "4"],
    ]


def test_a_hash_has_no_parts():
    assert terms("a3f9c2e71b") == ["a3f9c2e71b"]


def test_vowel_signs_do_not_split_a_word():
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_a_huge_word_makes_a_short_term():
    assert max(map(len, terms("x" * 5000 + " --" + "a-" * 5000 + " " + "1." * 5000))) <= LONGEST_TERM


@given(TEXTS)
def test_terms_are_safe_to_join_with_spaces(text):
    for term in terms(text):
        assert term.encode()
        assert term.split() == [term]
        assert set(term) & set(string.punctuation) <= set("+#.-")


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("We deployed the app", "when is the deploy", ["deployed"]),
        ("call mergeGuestCart now", "guest", ["mergeGuestCart"]),
        ("Use C++, not C", "c++", ["C++"]),
        ("le cafe\u0301 noir", "café", ["cafe\u0301"]),
        ("数据库迁移必须先备份", "迁移备份", ["迁移", "备份"]),
        ("用Redis缓存", "redis", ["Redis"]),
        ("tea or coffee", "tea NOT coffee", ["tea"]),
        ("Deploy with vitest", "vitset", ["vitest"]),
        ("The Kubernetes dashboard", "k8s dash", ["Kubernetes", "dashboard"]),
    ],
)
def test_highlights_mark_the_original_text(text, query, marked):
    assert [text[start:end] for start, end in highlights(text, query)] == marked


@given(TEXTS)
def test_highlights_are_ordered_and_inside_the_text(text):
    edges = [edge for span in highlights(text, text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_excess_combining_marks_are_dropped():
    assert words("cafe" + "\u0301\u0316" * 50_000 + " noir") == ["cafe", "noir"]
