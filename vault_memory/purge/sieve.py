"""What some tombstones make of a file, a path and a commit message."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from vault_memory.history.versions import path_id
from vault_memory.purge.holdings import Version
from vault_memory.scanner.tombstones import FOLDER, Tombstone, without_secrets
from vault_memory.store import layout
from vault_memory.store.metadata import Metadata
from vault_memory.sync.contents import parsed
from vault_memory.text import canonical, decode, encoding_of

_OUR_NAME = re.compile(r"(?P<slug>.+)-(?P<id>[a-z0-9]{10})\.md")
_TRAILER = re.compile(r"(?P<key>[A-Z][\w-]*): (?P<value>.*)")

Touch = Literal["erased", "redacted"]
"""What becomes of a file that a commit added, changed or deleted."""


class Facts(NamedTuple):
    id: str | None
    wording: str = ""
    conflict_of: str | None = None
    session: str | None = None


class Sieve:
    def __init__(self, tombstones: Sequence[Tombstone], versions: Iterable[Version] = ()) -> None:
        """`versions` teach it which of the file names that we made spell a secret."""
        self.tombstones = tombstones
        self.seeks_secrets = any(stone.has("text", "finding") for stone in tombstones)
        self._seeks_entries = any(stone.has("id", "file") for stone in tombstones)
        self._slugs = set(filter(None, map(self._telling_slug, versions))) if self.seeks_secrets else set()

    def marks(self, kind: str, value: str | None) -> bool:
        return value is not None and any(stone.marks(kind, value) for stone in self.tombstones)

    def erases(self, version: Version) -> bool:
        if self.marks("project", project_of(version.path)):
            return True
        if not self._seeks_entries:
            return False
        text = decode(version.data)
        return any(stone.marks_file(version.blob, text) for stone in self.tombstones) or any(
            self.marks("id", name) for name in (id_of(version), facts_of(version.data).conflict_of)
        )

    def sifted(self, version: Version) -> tuple[str, bytes] | None:
        """Give the path and the bytes that a file is to have, or None if it is to go."""
        if version.path.startswith(f"{FOLDER}/"):
            return version.path, version.data
        return None if self.erases(version) else (self.path(version.path), self.data(version.data))

    def text(self, text: str) -> str:
        return without_secrets(text, self.tombstones)

    def data(self, data: bytes) -> bytes:
        if not self.seeks_secrets:
            return data
        cleaned = self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        encoding = encoding_of(cleaned)
        if encoding == "utf-8":
            return cleaned
        text = cleaned.decode(encoding, "replace")
        return cleaned if (clean := self.text(text)) == text else clean.encode(encoding, "replace")

    def path(self, path: str) -> str:
        if not self.seeks_secrets:
            return path
        *folders, name = path.split("/")
        if (ours := _OUR_NAME.fullmatch(name)) and ours["slug"] in self._slugs:
            name = f"note-{ours['id']}.md"
        parts = [*folders, name]
        for stone in self.tombstones:
            # The digest keeps apart two names that differ only in their secrets.
            parts = [without_secrets(part, [stone], f"redacted-{stone.digest(part)[:6]}") for part in parts]
        return "/".join(parts)

    def message(self, message: str, touched: Touch | None = None) -> str:
        """A commit that `touched` purged text may quote it, cut short where no hash would find it."""
        *_, last = paragraphs = message.rstrip("\n").split("\n\n")
        found = [_TRAILER.fullmatch(line) for line in last.split("\n")] if len(paragraphs) > 1 else []
        trailers = [trailer for trailer in found if trailer] if all(found) else []
        kept = [trailer[0] for trailer in trailers if not self.marks("id", trailer["value"])]
        action = next((trailer["value"] for trailer in trailers if trailer["key"] == "Action"), None)
        if len(kept) < len(trailers) or touched == "erased" or (touched and action):
            subject = f"{(action or 'edit').replace('-', ' ').capitalize()} (details purged)"
            message = "\n".join([subject, "", *kept] if action else [subject]) + "\n"
        return self.text(message)

    def _telling_slug(self, version: Version) -> str | None:
        """A slug is a text's first words in lower case, so it gives away a secret that no hash matches."""
        ours = _OUR_NAME.fullmatch(version.path.rpartition("/")[2])
        text = decode(version.data) if ours else ""
        secrets = (text[start:end] for stone in self.tombstones for start, end in stone.secrets_in(text))
        openings = [layout.slug(secret).partition("-")[0][:8] for secret in secrets]
        return ours["slug"] if ours and any(opening in ours["slug"] for opening in openings) else None


def project_of(path: str) -> str | None:
    parts = path.split("/", 2)
    return parts[1] if parts[0] == layout.PROJECTS and len(parts) > 2 else None


def id_of(version: Version) -> str | None:
    """An entry's id, also in a copy that lies where no search looks."""
    is_entry = layout.is_markdown(version.path) and layout.place_of(version.path)
    return facts_of(version.data).id or (path_id(version.path) if is_entry else None)


@lru_cache(maxsize=100_000)
def facts_of(data: bytes) -> Facts:
    """Read a file as an entry, making what we can of broken front matter."""
    if document := parsed(data):
        key = Metadata("", document).text
        return Facts(key("id"), canonical(document.body), key("conflict_of"), key("session"))
    found = re.search(r"""^id: *["']?([^\s"']+)""", decode(data), re.MULTILINE)
    return Facts(found[1] if found else None)
