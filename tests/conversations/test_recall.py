"""Recall gates. Each floor is at most two points under the figure in docs/figures.md."""

import pytest

from tests.benchmarks.corpus import SHARED, recall_at
from tests.benchmarks.recall_turns import built_in_sets, load_folder, ours

pytestmark = pytest.mark.usefixtures("no_coverage")


def assert_recall(corpora, at_5, at_10):
    outcomes = [outcome for corpus in corpora for outcome in ours(corpus)]
    assert recall_at(5, outcomes) >= at_5
    assert recall_at(10, outcomes) >= at_10


@pytest.mark.parametrize(
    ("name", "at_5", "at_10"), [("Coding", 79.5, 83.5), ("Long replies", 74, 79.5), ("Bursts", 61.5, 65)]
)
def test_recall_on_the_coding_set(name, at_5, at_10):
    assert_recall(built_in_sets()[name], at_5, at_10)


@pytest.mark.parametrize(("name", "at_5", "at_10"), [("locomo", 72.1, 78.3), ("beam", 46, 54.6)])
def test_recall_on_public_sets(name, at_5, at_10):
    if not (SHARED / name).is_dir():
        pytest.skip(f"../shared/data/{name} is not there")
    assert_recall(load_folder(SHARED / name), at_5, at_10)
