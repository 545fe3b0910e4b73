"""Recall gates: a ranking that is worse on any labelled set fails here.

Each floor is a point or two under the figure in docs/figures.md. Real data is used when it lies beside the
repository, since it may not be redistributed.
"""

import pytest

from tests.benchmarks import recall_notes
from tests.benchmarks.corpus import CODING, SHARED, hit_at, load, recall_at
from tests.benchmarks.recall_memories import SIBLING, measure

pytestmark = pytest.mark.usefixtures("no_coverage")

needs_real_data = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is not there")


@pytest.mark.parametrize(
    ("paths", "floors"),
    [
        pytest.param([CODING], (70, 84, 80), id="coding"),
        pytest.param([SIBLING], (65, 80, 80), id="sibling"),
        pytest.param(
            sorted(SHARED.glob("locomo/*.json")), (54, 76.5, 76), id="LoCoMo", marks=needs_real_data
        ),
    ],
)
def test_questions_find_their_facts(paths, floors):
    outcomes = measure([load(path) for path in paths], None, None)["all", "words"]
    figures = hit_at(1, outcomes), hit_at(5, outcomes), recall_at(10, outcomes)
    assert all(figure >= floor for figure, floor in zip(figures, floors, strict=True)), figures


@needs_real_data
@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("til", (80, 94)),
        ("help-en", (76, 90)),
        ("help-id", (75, 89)),
        ("help-de", (68, 85)),
        ("help-zh", (66, 87)),
    ],
)
def test_titles_find_their_notes_at_least_as_often_as_with_fts5(name, floors):
    outcomes = measure([recall_notes.load(SHARED / "notes" / f"{name}.json")], None, None)
    for k, floor in zip((1, 5), floors, strict=True):
        assert hit_at(k, outcomes["all", "words"]) >= max(floor, hit_at(k, outcomes["all", "plain FTS5"]))
