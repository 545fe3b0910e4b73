"""Keeping what was purged from being learned again in the background.

The marks are salted hashes, as in a tombstone. They stay on this machine, since a sentence can be guessed.
"""

from pathlib import Path

from vault_memory.base.files import replace_file
from vault_memory.base.paths import VaultPaths
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.maintenance.purge.redactor import id_of, project_of
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.search.language.analysis import content_words


def prevent(vault: VaultPaths, found: PurgePlan) -> None:
    """Note the purged secrets and entries. A project is left out, since it may start afresh."""
    projects = found.projects
    entries = [v for v in found.erased if id_of(v) and project_of(v.path) not in projects]
    for stone in found.sieve.tombstones:
        file = _folder(vault) / stone.name
        earlier = file.read_bytes() if file.exists() else b""
        marks = Tombstone.parse(stone.name, earlier + bytes(stone.only("text")))
        marks.add("gist", filter(None, (_gist(entry.body()) for entry in entries)))
        marks.add("session", filter(None, (entry.facts.session for entry in entries)))
        if bytes(marks):
            replace_file(file, bytes(marks))


def was_purged(vault: VaultPaths, text: str, session: str | None) -> bool:
    """Tell whether `text` has a purged entry's words or a purged secret.

    No hash can recognise a rewording, so all that comes from the conversation of a purged entry counts too.
    """
    stones = (Tombstone.parse(file.name, file.read_bytes()) for file in _folder(vault).glob("[!.]*"))
    gist = _gist(text)
    return any(
        stone.marks("gist", gist) or stone.marks("session", session or "") or any(stone.secrets_in(text))
        for stone in stones
    )


def _gist(text: str) -> str:
    return " ".join(sorted(set(content_words(text))))


def _folder(vault: VaultPaths) -> Path:
    return vault.purged
