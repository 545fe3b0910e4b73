"""What a query finds, and what it must not."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

NOTES = {
    "vitest": "Deploy with vitest green",
    "cpp": "The renderer is written in C++",
    "csharp": "The importer is written in C#",
    "c": "The driver is written in C",
    "camel": "Call mergeGuestCart after signing",
    "snake": "Totals live in price_cents",
    "path": "See packages/money/src/format.ts",
    "flag": "Never push with --force-with-lease",
    "version": "Needs Python 3.11.7",
    "accent": "Zoë owns the café menu",
    "plain": "Send the resume to Jose",
    "chinese": "数据库迁移必须先备份",
    "japanese": "猫がサーバーの設定を変更しました",
    "korean": "배포는 금요일에 책을 읽고 합니다",
    "thai": "ต้องสำรองข้อมูลก่อน",
    "auth": "Authentication goes through Keycloak",
    "cluster": "Kubernetes hosts each pull request",
    "hamlet": "To be or not to be",
    "house": "The house is item42",
}


@pytest.fixture(scope="module")
def library(make_notes):
    notes = make_notes()
    notes.add(*NOTES.values())
    return notes


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("deploying", "vitest"),
        ("how do we deploy?", "vitest"),
        ("vitset", "vitest"),
        ("keycloack", "auth"),
        ("autentcation", "auth"),
        ("C++", "cpp"),
        ("c#", "csharp"),
        ("C", "c"),
        ("mergeguestcart", "camel"),
        ("merge_guest_cart", "camel"),
        ("guest", "camel"),
        ("priceCents", "snake"),
        ("cents", "snake"),
        ("src/format.ts", "path"),
        ("--force", "flag"),
        ("3.11", "version"),
        ("zoe cafe", "accent"),
        (unicodedata.normalize("NFD", "CAFÉ"), "accent"),
        ("résumé José", "plain"),
        ("备份", "chinese"),
        ("迁移备份", "chinese"),
        ("库", "chinese"),
        ('"必须先备份"', "chinese"),
        ("サーバー", "japanese"),
        ("猫はどこ", "japanese"),
        ("배포", "korean"),
        ("배포를", "korean"),
        ("책이", "korean"),
        ("สำรอง", "thai"),
        ("auth", "auth"),
        ("keycl", "auth"),
        ("cloak", "auth"),
        ("k8s", "cluster"),
        ("PR", "cluster"),
        ("merge request", "cluster camel"),
        ("not", "hamlet"),
        ("be or", "hamlet"),
        ('"to be"', "hamlet"),
        ('"to be" OR vitest', "hamlet vitest"),
        ('"written in C++"', "cpp"),
        ("renderer OR importer", "cpp csharp"),
        ("vitset OR keycl", "vitest auth"),
        ("written AND driver", "c"),
        ("written NOT driver", "cpp csharp"),
        ("written NOT C# NOT C++", "c"),
        ("vitest AND keycloak", "vitest auth"),
        ('"green vitest"', "vitest"),
        ("zebra", ""),
        ("what is a zebra", ""),
        ("horse", ""),
        ("item43", ""),
        ("准备", ""),
        ("", ""),
        ("?* ()", ""),
    ],
)
def test_a_query_finds_exactly(library, query, names):
    assert sorted(library.find(query)) == sorted(NOTES[name] for name in names.split())


def test_a_word_that_matches_gets_no_spelling_suggestions(notes):
    notes.add("Use vitest", "The vitset typo", "Use vitestify")
    assert notes.find("vitset") == ["The vitset typo"]
    assert notes.find("vitest") == ["Use vitest"]


def test_a_word_known_only_outside_the_filter_is_still_completed(notes):
    notes.add("graph theory")
    key = notes.add("graphql schema")
    assert notes.find("graph", among={key}) == ["graphql schema"]


def test_a_phrase_does_not_run_from_the_text_into_the_labels(notes):
    notes.add("paint it red", labels="car")
    notes.add("a red car")
    assert notes.find('"red car"') == ["a red car"]


@given(
    st.text(max_size=20)
    | st.lists(st.sampled_from([*NOTES.values(), "AND", "NOT", '"', "in 2025"])).map(" ".join),
    st.sets(st.integers(1, len(NOTES) + 3)),
    st.integers(0, 5),
)
def test_no_query_escapes_the_filter_or_the_limit(library, query, among, limit):
    library.reconcile()
    for matches in (
        library.index.search(query, among=among, limit=limit, now=library.now),
        library.index.related(query, among=among, limit=limit),
    ):
        assert len(matches) <= limit
        assert matches.keys() <= among & library.records.keys()
        assert list(matches.values()) == sorted(matches.values(), reverse=True)
