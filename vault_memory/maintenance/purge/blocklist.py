"""Preventing background learning from adding purged text again.

The marks are salted hashes, as in a tombstone. They stay on this machine, since a sentence can be guessed.
"""

from vault_memory.base.files import replace_file
from vault_memory.base.paths import VaultPaths
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.scanner.tombstones import Tombstone
from vault_memory.search.language.analysis import content_words
from vault_memory.store.format.layout import project_of


def add(vault: VaultPaths, plan: PurgePlan) -> None:
    """Block the purged secrets and entries. A purged project is not blocked, since it may be restarted."""
    projects = plan.projects
    entries = [v for v in plan.erased if v.id and project_of(v.path) not in projects]
    for tombstone in plan.rules.tombstones:
        file = vault.purged / tombstone.name
        earlier = file.read_bytes() if file.exists() else b""
        marks = Tombstone.parse(tombstone.name, earlier + bytes(tombstone.only("text")))
        marks.add("gist", filter(None, (_word_set(entry.body()) for entry in entries)))
        marks.add("session", filter(None, (entry.keys.session for entry in entries)))
        if bytes(marks):
            replace_file(file, bytes(marks))


def was_purged(vault: VaultPaths, text: str, session: str | None) -> bool:
    """Return whether `text` has a purged entry's words or a purged secret.

    No hash can recognise a rewording, so any text from a purged entry's conversation is blocked too.
    """
    blocked = (Tombstone.parse(file.name, file.read_bytes()) for file in vault.purged.glob("[!.]*"))
    words = _word_set(text)
    return any(
        one.marks("gist", words) or one.marks("session", session or "") or any(one.secrets_in(text))
        for one in blocked
    )


def _word_set(text: str) -> str:
    return " ".join(sorted(set(content_words(text))))
