"""Erasing what lies outside the vault: stored conversations, queued jobs and the records of learning."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, remove, replace_file
from vault_memory.base.paths import Home
from vault_memory.conversations.archive import Archive
from vault_memory.conversations.database import forget, schema, writer
from vault_memory.conversations.privacy import project_label
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.maintenance.purge.rules import id_of
from vault_memory.store import Store


def erase(store: Store, plan: PurgePlan) -> list[str]:
    """Erase the local state and the conversations. Return warnings about what could not be erased."""
    _drop_jobs(store.home, plan)
    for file, data in _contents(store.home.redactable):
        if (redacted := plan.rules.redactor.data(data)) != data:
            replace_file(file, redacted)
    archive, warnings = Archive(store), []
    for project in plan.projects:
        try:
            warnings += archive.forget(project=project).warnings
        except VaultError:
            if _conversations(store, [project]):  # otherwise it only says that there were none
                raise
    if plan.rules.has_secrets and index_transcripts(store):
        warnings += schema.using(archive.path, lambda db: forget.redact(db, plan.rules.redactor.text))
        warnings += archive.warnings()
    return warnings


def index_transcripts(store: Store) -> bool:
    """Index the transcripts, or a later search would add their secrets. Return whether an index exists."""
    archive, config = Archive(store), store.config
    if config.indexes_conversations and not config.unreadable:
        archive.index()
    return archive.path.exists()


def count(store: Store, plan: PurgePlan) -> int:
    """Count the stored conversations that would be forgotten or redacted."""
    path = Archive(store).path
    if plan.rules.has_secrets and path.exists():
        messages = schema.using(path, lambda db: forget.redactions(db, plan.rules.redactor.text))
        return len({number // schema.STRIDE for number in messages})
    return _conversations(store, plan.projects)


def _conversations(store: Store, projects: Collection[str]) -> int:
    path, labels = Archive(store).path, set(map(project_label, projects))
    known = schema.using(path, writer.conversations) if labels and path.exists() else []
    return sum(not labels.isdisjoint(conversation.origin.labels()) for conversation in known)


def _drop_jobs(home: Home, plan: PurgePlan) -> None:
    """Delete the queued jobs that hold a purged secret, or name a purged entry or project."""
    names = [*plan.projects, *filter(None, map(id_of, plan.erased))]
    # A name counts as a whole value, or as a whole part of a path.
    pattern = re.compile("|".join(rf'["/\\]{re.escape(name)}["/\\]' for name in names) or "(?!)")
    for file, data in _contents([home.queue]):
        if plan.rules.redactor.data(data) != data or pattern.search(_unescaped(data)):
            remove(file)
            flush([file.parent])


def _contents(places: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    """Yield each of these files, or each file in these folders, with its bytes."""
    for file in [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]:
        with suppress(FileNotFoundError):  # a worker may have finished with it
            yield file, file.read_bytes()


def _unescaped(data: bytes) -> str:
    return re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), data.decode(errors="replace"))
