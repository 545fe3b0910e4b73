"""Applying tombstones to a file, a path and a commit message."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from vault_memory.base.text import legible
from vault_memory.maintenance.purge.inventory import StoredVersion
from vault_memory.maintenance.purge.redactor import Redactor
from vault_memory.scanner.tombstones import FOLDER, Tombstone, without_secrets
from vault_memory.store.format import layout

_GENERATED_NAME = re.compile(r"(?P<slug>.+)-(?P<id>[a-z0-9]{10})\.md")
_TRAILER = re.compile(r"(?P<key>[A-Z][\w-]*): (?P<value>.*)")

FileOutcome = Literal["erased", "redacted"]
"""What becomes of a file that a commit added, changed or deleted."""


class PurgeRules:
    def __init__(
        self,
        tombstones: Sequence[Tombstone],
        versions: Iterable[StoredVersion] = (),
        redactor: Redactor | None = None,
    ) -> None:
        """`versions` are searched for generated file names that reveal a secret."""
        self.tombstones = tombstones
        self.redactor = redactor or Redactor(tombstones)
        self.has_secrets = self.redactor.has_secrets
        self._has_entries = any(tombstone.has("id", "file") for tombstone in tombstones)
        self._slugs = set(filter(None, map(self._revealing_slug, versions))) if self.has_secrets else set()

    def marks(self, kind: str, value: str | None) -> bool:
        return value is not None and any(tombstone.marks(kind, value) for tombstone in self.tombstones)

    def erases(self, version: StoredVersion) -> bool:
        if self.marks("project", layout.project_of(version.path)):
            return True
        if not self._has_entries:
            return False
        files, ids = (version.blob, version.keys.lasting_identity), (version.id, version.keys.conflict_of)
        return any(self.marks("file", name) for name in files) or any(self.marks("id", name) for name in ids)

    def changes(self, version: StoredVersion) -> bool:
        """Return whether a file is to be erased, renamed or redacted."""
        return not version.path.startswith(f"{FOLDER}/") and (
            self.erases(version) or self.redactor.changes(version) or self.path(version.path) != version.path
        )

    def changes_project(self, name: str) -> bool:
        """Return whether a project is to be erased or renamed."""
        return self.marks("project", name) or self.path(name) != name

    def path(self, path: str) -> str:
        if not self.has_secrets:
            return path
        *folders, name = path.split("/")
        if (generated := _GENERATED_NAME.fullmatch(name)) and generated["slug"] in self._slugs:
            name = f"note-{generated['id']}.md"
        parts = [*folders, name]
        for tombstone in self.tombstones:
            # The digest keeps apart two names that differ only in their secrets.
            parts = [without_secrets(p, [tombstone], f"redacted-{tombstone.digest(p)[:6]}") for p in parts]
        return "/".join(parts)

    def message(self, message: str, touched: FileOutcome | None = None) -> str:
        """Redact a commit message, or replace it if the commit `touched` purged text.

        Such a message may quote the text in a truncated form, which no hash matches.
        """
        *_, last = paragraphs = message.rstrip("\n").split("\n\n")
        found = [_TRAILER.fullmatch(line) for line in last.split("\n")] if len(paragraphs) > 1 else []
        trailers = [trailer for trailer in found if trailer] if all(found) else []
        kept = [trailer[0] for trailer in trailers if not self.marks("id", trailer["value"])]
        action = next((trailer["value"] for trailer in trailers if trailer["key"] == "Action"), None)
        if len(kept) < len(trailers) or touched == "erased" or (touched and action):
            subject = f"{(action or 'edit').replace('-', ' ').capitalize()} (details purged)"
            message = "\n".join([subject, "", *kept] if action else [subject]) + "\n"
        return self.redactor.text(message)

    def _revealing_slug(self, version: StoredVersion) -> str | None:
        """Return the file name's slug if it reveals a secret. A slug is lower case, so no hash matches it."""
        generated = _GENERATED_NAME.fullmatch(version.name)
        if not (generated and self.redactor.changes(version)):
            return None
        text, slug = legible(version.head()), generated["slug"]
        secrets = (text[start:end] for one in self.tombstones for start, end in one.secrets_in(text))
        return slug if any(layout.slug(secret).partition("-")[0][:8] in slug for secret in secrets) else None
