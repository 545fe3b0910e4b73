"""Gates on real notes, which may not be copied into the repository. They run where ../shared has them."""

from pathlib import Path

import pytest

from tests.benchmarks import false_alarms
from vault_memory.scanner import scan

NOTES = Path(__file__).parents[2].parent / "shared/data/notes"

pytestmark = pytest.mark.skipif(not NOTES.is_dir(), reason="the real notes are not beside the repository")


@pytest.mark.parametrize(
    ("name", "most"), [("til", 6), ("help-en", 0), ("help-de", 0), ("help-id", 0), ("help-zh", 0)]
)
def test_few_real_notes_are_flagged(name, most):
    corpus = false_alarms.read_corpus(NOTES / f"{name}.json")
    flagged = [title for text, title in corpus.items() if scan(text)]
    assert len(flagged) <= most, flagged


def test_secrets_planted_in_real_notes_are_caught():
    texts = list(false_alarms.read_corpus(NOTES / "til.json"))
    assert false_alarms.caught(texts, 500) >= 490
