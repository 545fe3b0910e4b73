"""Results and errors as JSON."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath

from tests.support import made_up_token
from vault_memory.api.serialize import TEXT_ONLY, MayFail, bounded, response
from vault_memory.base.errors import AmbiguousError


@dataclass(frozen=True)
class Example:
    items: tuple[object, ...]


def test_a_dataclass_becomes_an_object_of_plain_values():
    result = Example((PurePosixPath("a/b"), datetime(2026, 3, 1, tzinfo=UTC), {"inner": Example(())}))
    assert response(result) == {
        "success": True,
        "items": ["a/b", "2026-03-01T00:00:00Z", {"inner": {"items": []}}],
    }


def test_an_error_keeps_its_details_and_loses_its_secrets():
    data = response(AmbiguousError(f"Several hold {made_up_token()}", ["a", "b"]))
    assert (data["success"], data["matches"]) == (False, ["a", "b"])
    assert made_up_token() not in data["error"]


def test_long_lists_are_cut_and_counted_unless_everything_is_wanted():
    result = Example(tuple(range(130)))
    assert bounded(result, everything=False) == {"items": list(range(100)), "omitted": {"items": 30}}
    assert bounded(result, everything=True) == {"items": list(range(130)), "omitted": {}}


def test_a_text_only_field_is_left_out_and_an_error_marks_a_failure():
    @dataclass(frozen=True)
    class Counted(MayFail):
        count: int
        message: str = field(metadata=TEXT_ONLY)

    assert response(Counted(1, "One")) == {"success": True, "count": 1}
    assert response(Counted(1, "One", error="No more")) == {"success": False, "count": 1, "error": "No more"}
