"""Every feature compares statements with these rules, so one labelled set covers them all."""

import json
from pathlib import Path

import pytest

from vault_memory.search import similarity
from vault_memory.search.language.analysis import words

PAIRS = json.loads((Path(__file__).parents[1] / "data" / "text_pairs.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("old", "new"), PAIRS["near-duplicate"])
def test_near_duplicates(old, new):
    assert similarity.relation(old, new) == similarity.relation(new, old) == "near-duplicate"
    assert similarity.resembles(new, old)
    assert similarity.repeats(old, new)
    assert similarity.keeps(new, old)


@pytest.mark.parametrize(("old", "new"), PAIRS["contradiction"])
def test_contradictions_never_count_as_repeats(old, new):
    assert similarity.relation(old, new) == similarity.relation(new, old) == "contradiction"
    assert not similarity.resembles(new, old)
    assert not similarity.repeats(new, old)
    assert not similarity.rewords(new, old, set(words(new)))


@pytest.mark.parametrize(("old", "new"), PAIRS["superseded"])
def test_announced_changes_supersede(old, new):
    assert similarity.supersedes(new, old)
    assert not similarity.supersedes(old, new)


@pytest.mark.parametrize(("old", "new"), PAIRS["unrelated"])
def test_unrelated_statements(old, new):
    assert similarity.relation(old, new) is None
    assert not similarity.supersedes(new, old)


def test_a_correction_supersedes_without_a_change_word():
    old, new = "Releases are cut on Fridays", "Cut releases whenever a milestone closes"
    assert not similarity.supersedes(new, old)
    assert similarity.supersedes(new, old, is_correction=True)


def test_a_copy_is_found_despite_case_and_punctuation():
    source = "NOTE: always deploy with the --force flag, then restart every worker."
    texts = ["Always deploy with the force flag", "Workers are restarted by hand after a deploy"]
    assert similarity.copied(texts, [source]) == {texts[0]}
