"""Local state reads back as it was written, and damage reads as the defaults."""

from dataclasses import dataclass, field

import pytest

from tests.support import write
from vault_memory.base import records


@dataclass
class Tally:
    count: int = 0
    failure: str | None = None
    names: list[str] = field(default_factory=list)


def test_a_record_is_plain_json(tmp_path):
    path = tmp_path / "new/tally.json"
    with records.editing(path, Tally) as tally:
        tally.count, tally.failure = 2, "late"
    assert path.read_text() == '{"count": 2, "failure": "late", "names": []}'
    assert records.load(path, Tally) == tally


@pytest.mark.parametrize(
    "damage", [b"", b"{", b"[1]", b"null", bytes(64), b"\xff\x81", b"[" * 100_000], ids=len
)
def test_a_damaged_record_has_the_defaults(tmp_path, damage):
    assert records.load(write(tmp_path, "tally.json", damage), Tally) == Tally()


def test_only_a_wrong_or_unknown_field_is_dropped(tmp_path):
    path = write(tmp_path, "tally.json", '{"count": "2", "failure": 3, "names": ["a"], "later": 1}')
    assert records.load(path, Tally) == Tally(names=["a"])


def test_a_set_has_one_word_on_each_line(tmp_path):
    path = tmp_path / "seen.txt"
    assert records.read_set(path) == set()
    records.add_to_set(path, ["b"])
    records.add_to_set(path, ["a", "b"])
    assert path.read_text() == "a\nb\n"
