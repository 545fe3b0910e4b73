"""Cutting the lists of a report that may name thousands of files."""

from collections.abc import Iterator, Sequence

import click

from vault_memory.cli.app import Result

LINES = 20
_JSON_ITEMS = 100

all_option = click.option("--all", "everything", is_flag=True, help="List every file, however many.")


def listed(lines: Sequence[str], everything: bool) -> Iterator[str]:
    yield from lines if everything else lines[:LINES]
    if len(lines) > LINES and not everything:
        yield f"  and {len(lines) - LINES:,} more, which --all lists"


def bounded(result: Result, everything: bool) -> Result:
    """Cut each list of a JSON result. `omitted` says how many items each one lost."""
    lengths = {key: len(value) for key, value in result.items() if isinstance(value, list) and not everything}
    omitted = {key: length - _JSON_ITEMS for key, length in lengths.items() if length > _JSON_ITEMS}
    return result | {key: result[key][:_JSON_ITEMS] for key in omitted} | {"omitted": omitted}
