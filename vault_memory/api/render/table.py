"""Laying out text in columns. The text may be styled with `click.style`."""

from collections.abc import Iterable

import click


def columns(text: str) -> int:
    """Return the width of styled text. A Chinese character takes two columns, and an accent none."""
    plain = click.unstyle(text)
    if plain.isascii():
        return len(plain)
    from wcwidth import width  # importing it takes 45 ms

    return width(plain)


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
