"""Takes in conversations that another tool indexed, and whose transcripts may be gone."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.conversations.archive import Archive
from vault_memory.conversations.database import writer as rows
from vault_memory.conversations.privacy import Policy
from vault_memory.conversations.transcripts.formats import Header, Message
from vault_memory.conversations.transcripts.noise import is_background_task
from vault_memory.conversations.transcripts.reader import Turn


@dataclass(frozen=True)
class IndexedConversation:
    header: Header
    messages: list[Message]
    transcript: Path | None  # the better source, where it still exists


class Adoption(Archive):
    """An archive that can also be given conversations."""

    @classmethod
    def into(cls, archive: Archive) -> "Adoption":
        return cls(archive.path, archive._policy)

    def adopt(self, orphans: Iterable[IndexedConversation], *, dry_run: bool) -> Counter[str]:
        """Count each conversation as `new`, `known`, `background`, `excluded` or `forgotten`."""
        policy = self._policy()
        if policy.exclusions is None:
            raise VaultError("config.toml cannot be read, so its exclusions are unknown. Fix it.")
        self._forgotten.refresh()
        known = self._using(policy, _sessions) if self.path.exists() else set()
        outcomes: Counter[str] = Counter()
        for orphan in orphans:
            outcome = "known" if orphan.header.session in known else self._objection(orphan, policy) or "new"
            outcomes[outcome] += 1
            known.add(orphan.header.session)
            if outcome == "new" and not dry_run:
                self._take(orphan, policy)
        return outcomes

    def _objection(self, orphan: IndexedConversation, policy: Policy) -> str | None:
        origin = policy.origin(orphan.header, str(orphan.transcript) if orphan.transcript else None)
        if is_background_task(orphan.messages[0].text):
            return "background"
        if policy.excludes(origin):
            return "excluded"
        return "forgotten" if self._forgotten.covers(orphan.header, origin) else None

    def _take(self, orphan: IndexedConversation, policy: Policy) -> None:
        if orphan.transcript and self.index([orphan.transcript]).conversations:
            return
        turns = [(Turn(message, None), policy.stored(message.text)) for message in orphan.messages]

        def write(db: sqlite3.Connection) -> None:
            with rows.transaction(db) as writer:
                if not rows.conversations(db, "session = ?", orphan.header.session):
                    writer.append(writer.begin(orphan.header, policy.origin(orphan.header, None)), turns)

        self._using(policy, write)


def _sessions(db: sqlite3.Connection) -> set[str]:
    return {session for (session,) in db.execute("SELECT session FROM conversations")}
