"""Columns line up whatever the script or the style."""

import click
import pytest

from vault_memory.api.render.table import columns, table


@pytest.mark.parametrize(
    ("text", "width"),
    [("kiwi", 4), (click.style("数据", bold=True), 4), ("e\u0301", 1), ("⚠️", 2), ("น้ำ", 2)],
)
def test_width_is_counted_in_terminal_columns(text, width):
    assert columns(text) == width


def test_cells_are_aligned():
    assert table([["数据", "a"], ["x", "b"]]) == ["数据  a", "x     b"]
