"""What some tombstones make of a file, a path and a commit message."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from vault_memory.base.text import legible
from vault_memory.history.versions import path_id
from vault_memory.maintenance.purge.secrets import Redactor
from vault_memory.maintenance.purge.versions import StoredVersion
from vault_memory.scanner.tombstones import FOLDER, Tombstone, without_secrets
from vault_memory.store.format import layout

_OUR_NAME = re.compile(r"(?P<slug>.+)-(?P<id>[a-z0-9]{10})\.md")
_TRAILER = re.compile(r"(?P<key>[A-Z][\w-]*): (?P<value>.*)")

Touch = Literal["erased", "redacted"]
"""What becomes of a file that a commit added, changed or deleted."""


class PurgeFilter:
    def __init__(
        self,
        tombstones: Sequence[Tombstone],
        versions: Iterable[StoredVersion] = (),
        redactor: Redactor | None = None,
    ) -> None:
        """`versions` teach it which of the file names that we made spell a secret."""
        self.tombstones = tombstones
        self.redactor = redactor or Redactor(tombstones)
        self.seeks_secrets = self.redactor.is_needed
        self._seeks_entries = any(stone.has("id", "file") for stone in tombstones)
        self._slugs = set(filter(None, map(self._telling_slug, versions))) if self.seeks_secrets else set()

    def marks(self, kind: str, value: str | None) -> bool:
        return value is not None and any(stone.marks(kind, value) for stone in self.tombstones)

    def erases(self, version: StoredVersion) -> bool:
        if self.marks("project", project_of(version.path)):
            return True
        if not self._seeks_entries:
            return False
        facts = version.facts
        return any(self.marks("file", name) for name in (version.blob, facts.birth)) or any(
            self.marks("id", name) for name in (id_of(version), facts.conflict_of)
        )

    def changes(self, version: StoredVersion) -> bool:
        """Tell whether a file is to be erased, renamed or redacted."""
        return not version.path.startswith(f"{FOLDER}/") and (
            self.erases(version) or self.redactor.changes(version) or self.path(version.path) != version.path
        )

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
        return self.redactor.text(message)

    def _telling_slug(self, version: StoredVersion) -> str | None:
        """A slug is a text's first words in lower case, so it gives away a secret that no hash matches."""
        ours = _OUR_NAME.fullmatch(version.path.rpartition("/")[2])
        text = legible(version.head()) if ours and self.redactor.changes(version) else ""
        secrets = (text[start:end] for stone in self.tombstones for start, end in stone.secrets_in(text))
        openings = [layout.slug(secret).partition("-")[0][:8] for secret in secrets]
        return ours["slug"] if ours and any(opening in ours["slug"] for opening in openings) else None


def project_of(path: str) -> str | None:
    parts = path.split("/", 2)
    return parts[1] if parts[0] == layout.PROJECTS and len(parts) > 2 else None


def id_of(version: StoredVersion) -> str | None:
    """An entry's id, also in a copy that lies where no search looks."""
    return version.facts.id or (path_id(version.path) if layout.is_entry(version.path) else None)
