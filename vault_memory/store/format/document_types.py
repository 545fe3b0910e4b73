"""What a document and its front matter are both described by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vault_memory.base.errors import VaultError

Value = str | bool | int | Sequence[str]

RULE = re.compile(r"(?:\A\s*|(?<=[\r\n]))(?:-{3,}|\.{3})[ \t]*(?:\r\n|\r|\n|\Z)")
KEY_LINE = re.compile(r"""[ \t]*["']?\w[\w -]{0,40}["']?[ \t]*:(?:\s|\Z)""")
NEWLINE = re.compile(r"\r\n|\r|\n")


class DocumentError(VaultError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Slip:
    """What a strict YAML reader would refuse in front matter that we can still read."""

    message: str
    line: int


@dataclass(frozen=True)
class Field:
    """One top-level key. Offsets count from the start of the front matter."""

    name: str  # lower case, with underscores
    value: Any  # a string, or lists and dicts of strings
    line: int
    start: int
    key_end: int
    end: int
    slipped: bool = False  # the value is not valid YAML, and is taken as it was typed


def field_name(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())
