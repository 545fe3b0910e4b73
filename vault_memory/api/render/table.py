"""Laying out text in columns. The text may be styled with `click.style`."""

from collections.abc import Iterable, Iterator, Sequence

import click

LINES = 20  # of a long list, without --all


def columns(text: str) -> int:
    """Return the width of styled text. A Chinese character takes two columns, and an accent none."""
    plain = click.unstyle(text)
    if plain.isascii():
        return len(plain)
    from wcwidth import width  # importing it takes 45 ms

    return width(plain)


def listed(lines: Sequence[str], everything: bool) -> Iterator[str]:
    """Yield the first lines of a list that may name thousands of files, or all of them."""
    yield from lines if everything else lines[:LINES]
    if len(lines) > LINES and not everything:
        yield f"  and {len(lines) - LINES:,} more, which --all lists"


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
