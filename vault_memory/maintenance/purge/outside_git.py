"""Erasing what lies outside the vault: stored conversations, and work that waits in the queue."""

import re
from collections.abc import Collection

from vault_memory.base.errors import VaultError
from vault_memory.base.files import flush, replace_file
from vault_memory.conversations import archive_of
from vault_memory.conversations.database import forget, schema, writer
from vault_memory.conversations.privacy import project_label
from vault_memory.maintenance.purge.plan import PurgePlan
from vault_memory.maintenance.purge.rules import id_of
from vault_memory.store import Store


def erase(store: Store, plan: PurgePlan) -> list[str]:
    """Erase the local state and the conversations. Return warnings about what could not be erased."""
    _clear_queue(store, plan)
    archive, warnings = archive_of(store), []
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
    archive, config = archive_of(store), store.config
    if config.session_search_variant == "legacy" and not config.unreadable:
        archive.index()
    return archive.path.exists()


def count(store: Store, plan: PurgePlan) -> int:
    """Count the stored conversations that would be forgotten or redacted."""
    path = archive_of(store).path
    if plan.rules.has_secrets and path.exists():
        messages = schema.using(path, lambda db: forget.redactions(db, plan.rules.redactor.text))
        return len({number // schema.STRIDE for number in messages})
    return _conversations(store, plan.projects)


def _conversations(store: Store, projects: Collection[str]) -> int:
    path, labels = archive_of(store).path, set(map(project_label, projects))
    known = schema.using(path, writer.conversations) if labels and path.exists() else []
    return sum(not labels.isdisjoint(conversation.origin.labels()) for conversation in known)


def _clear_queue(store: Store, plan: PurgePlan) -> None:
    """Drop the jobs that name what is purged, and redact the other records, which may quote an error."""
    names = [*plan.projects, *filter(None, map(id_of, plan.erased))]
    # A name counts as a whole value, or as a whole part of a path.
    names_pattern = re.compile("|".join(rf'["/\\]{re.escape(name)}["/\\]' for name in names) or "(?!)")
    queue = store.home.queue
    records = (file for file in store.home.data.rglob("*.json") if not file.is_relative_to(store.vault.kept))
    for file in {*queue.rglob("*"), *records}:
        data = file.read_bytes() if file.is_file() else b""
        clean = plan.rules.redactor.data(data)
        if file.is_relative_to(queue) and (clean != data or names_pattern.search(_unescaped(data))):
            file.unlink(missing_ok=True)
            flush([file.parent])
        elif clean != data:
            replace_file(file, clean)


def _unescaped(data: bytes) -> str:
    return re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), data.decode(errors="replace"))
