"""Laying out text in columns. The text may be styled with `click.style`."""

import unicodedata
from collections.abc import Iterable

import click


def columns(text: str) -> int:
    """Return the width of styled text. A Chinese character takes two columns, and an accent none."""
    plain = click.unstyle(text)
    return len(plain) if plain.isascii() else sum(map(_columns_of, plain))


def table(rows: Iterable[Iterable[str]]) -> list[str]:
    """Return one line for each row, with the cells aligned."""
    cells = [[(cell, columns(cell)) for cell in row] for row in rows]
    widths = [max(width for _, width in column) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (widest - width) for (cell, width), widest in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def _columns_of(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
