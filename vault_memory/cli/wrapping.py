"""Fitting styled text to the terminal, so that a long line keeps its indent and whole words."""

import shutil
from collections.abc import Iterator

import click

from vault_memory.cli import terminal


def fitted(text: str) -> str:
    """A pipe gets the lines as they are."""
    if not terminal.is_interactive():
        return text
    width = shutil.get_terminal_size().columns
    return "\n".join(part for line in text.split("\n") for part in _wrapped(line, width))


def _wrapped(line: str, width: int) -> Iterator[str]:
    indent = line[: len(line) - len(line.lstrip(" "))]
    first, *words = line[len(indent) :].split(" ")
    part = indent + first
    for word in words:
        if word and len(click.unstyle(f"{part} {word}")) > width:
            yield part.rstrip(" ")
            part = (indent or "    ") + word
        else:
            part += f" {word}"
    yield part
