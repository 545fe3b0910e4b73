"""The names of our tools in a host where another extension may already use them."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

PREFIX = "vault_"

_RECALLED = r"<memory-context>.*?</memory-context>"


@dataclass(frozen=True)
class Naming:
    """If any name is taken, all get the prefix, so that the model sees them as one set."""

    usual: tuple[str, ...]
    displaced: tuple[str, ...]

    @classmethod
    def among(cls, usual: Iterable[str], taken: Collection[str]) -> Self:
        names = tuple(usual)
        return cls(names, tuple(name for name in names if name in taken))

    def applied(self, text: str) -> str:
        """Rename the tools wherever `text` mentions them, except inside recalled memories."""
        if not self.displaced:
            return text
        mention = rf"{_RECALLED}|\b({'|'.join(self.usual)})\b"
        return re.sub(
            mention, lambda found: PREFIX + found[1] if found[1] else found[0], text, flags=re.DOTALL
        )
