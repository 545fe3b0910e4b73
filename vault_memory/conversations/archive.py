"""Everything that can be done with past conversations."""

import math
import sqlite3
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import expanded
from vault_memory.base.process import BusyError
from vault_memory.base.progress import Progress, silent
from vault_memory.base.text import plural
from vault_memory.conversations import listing
from vault_memory.conversations.database import forget as forgetting
from vault_memory.conversations.database import fts, schema, writer
from vault_memory.conversations.database.indexer import Indexer, IndexReport
from vault_memory.conversations.privacy import Forgotten, Policy, folder_labels, project_label
from vault_memory.conversations.search.anchor_request import parse_request
from vault_memory.conversations.search.anchors import Anchor, AnchorSearch
from vault_memory.conversations.search.run import Filters, MessageHit, StoredMessage, search, unknown_project
from vault_memory.conversations.transcripts.discovery import TranscriptScan, usual_folders
from vault_memory.conversations.transcripts.jsonl import storable
from vault_memory.search.language.query import check_query

T = TypeVar("T")

CATCH_UP_SECONDS = 3.0

_UNREADABLE_SETTINGS = "config.toml cannot be read, so its exclusions are unknown and nothing new is indexed."


@dataclass(frozen=True)
class Results:
    hits: list[MessageHit]
    warnings: list[str]


class Archive:
    """The conversations of one home. Threads and processes may share it: each call has its own connection.

    `policy` is asked at each call, so that a running server obeys new settings.
    """

    def __init__(self, path: Path, policy: Callable[[], Policy]) -> None:
        self.path = path
        self._policy = policy
        self._forgotten = Forgotten(path.with_suffix(".forgotten"))
        self._caught_up: tuple[TranscriptScan, object] = (
            TranscriptScan(),
            None,
        )  # and the state that it holds for

    def index(
        self, paths: Iterable[Path] = (), seconds: float = math.inf, progress: Progress = silent
    ) -> IndexReport:
        """Read what is new in these files and folders, or else in the hosts' usual ones."""
        policy, deadline = self._policy(), time.monotonic() + seconds
        if policy.exclusions is None:
            raise VaultError(f"{_UNREADABLE_SETTINGS} Fix the file, then try again.")
        roots = [expanded(path).absolute() for path in paths]
        if missing := next((root for root in roots if not root.exists()), None):
            raise VaultError(f"{missing} does not exist. Give a transcript, or a folder that holds some.")
        sweep = TranscriptScan.of(roots or usual_folders())
        return self._using(
            policy, lambda db: Indexer(db, policy, self._forgotten).run(sweep, deadline, progress)
        )

    def search(
        self, query: str, filters: Filters, limit: int, snippet_chars: int, session: str | None = None
    ) -> Results:
        """Catch up with the transcripts for a few seconds at most, then search. `session` is the caller's."""
        check_query(query)
        policy = self._policy()

        def work(db: sqlite3.Connection) -> Results:
            warnings = self._catch_up(db, policy)
            hits = search(db, storable(query), filters, limit, snippet_chars, session and storable(session))
            if not hits and schema.value(db, "SELECT 1 FROM messages") is None:
                advice = (
                    "If the transcripts are in an unusual place, run `vault-memory sessions index FOLDER`."
                )
                raise VaultError(" ".join(["No conversations are indexed yet.", *(warnings or [advice])]))
            if hits:
                return Results(hits, warnings)
            return Results(hits, [*warnings, *unknown_project(db, filters.project), *self.warnings()])

        return self._using(policy, work)

    def anchors(self, markdown: str) -> tuple[list[Anchor], dict[str, int]]:
        """Search the transcripts themselves. Gives ranges of lines, and counts of what was skipped."""
        scan = AnchorSearch(parse_request(markdown), self._policy(), self._forgotten)
        sweep = TranscriptScan.of(usual_folders())
        if not sweep.folders:
            raise VaultError(
                f"No folder of transcripts exists. Looked for {', '.join(map(str, usual_folders()))}."
            )
        return scan.run(sweep.files), scan.skipped

    def recent(self, limit: int) -> list[listing.Summary]:
        return self._caught_up_with(lambda db: listing.recent(db, limit))

    def show(self, session: str) -> tuple[listing.Summary, list[StoredMessage]]:
        """A whole conversation, by its id or the start of it."""
        summary, messages = self._caught_up_with(lambda db: listing.read(db, storable(session)))
        policy = self._policy()
        return summary, [replace(message, text=policy.stored(message.text)) for message in messages]

    def forget(
        self, *, session: str | None = None, project: str | None = None, folder: str | None = None
    ) -> forgetting.Erasure:
        """Erase a conversation, or all those so far of a project or a folder. Transcripts are left alone."""
        labels = {project_label(project)} if project else folder_labels(folder) if folder else set()
        policy, sweep = self._policy(), TranscriptScan.of(usual_folders())

        def work(db: sqlite3.Connection) -> forgetting.Erasure:
            chosen = forgetting.ForgetRequest(
                session and listing.full_id(db, storable(session)), frozenset(labels)
            )
            return forgetting.forget(db, chosen, sweep, policy, self._forgotten)

        erasure = self._using(policy, work)
        erasure.warnings += (
            f"{path} was set aside as corrupt, and may still hold this text. Delete it if you don't need it."
            for path in schema.set_aside_files(self.path)
        )
        return erasure

    def counts(self) -> tuple[int, int]:
        """How many conversations and messages can be searched. Indexes nothing."""
        return self._using(self._policy(), listing.counts) if self.path.exists() else (0, 0)

    def check(self) -> None:
        """Read the whole database, so that damage is found and dealt with now."""
        if self.path.exists():
            self._using(self._policy(), schema.check)

    def warnings(self) -> list[str]:
        return [
            f"A corrupt conversation database was set aside as {path}. "
            "Whatever could be read from it was kept. Delete it when you no longer want it."
            for path in schema.set_aside_files(self.path)
        ]

    def _using(self, policy: Policy, work: Callable[[sqlite3.Connection], T]) -> T:
        def prepared(db: sqlite3.Connection) -> T:
            fts.prepare(db)
            writer.apply_exclusions(db, policy)
            forgetting.finish(db, self._forgotten)
            return work(db)

        return schema.using(self.path, prepared)

    def _caught_up_with(self, work: Callable[[sqlite3.Connection], T]) -> T:
        policy = self._policy()

        def after_catching_up(db: sqlite3.Connection) -> T:
            self._catch_up(db, policy)
            return work(db)

        return self._using(policy, after_catching_up)

    def _catch_up(self, db: sqlite3.Connection, policy: Policy) -> list[str]:
        """Index what there is time for, and give warnings about the rest."""
        folders = () if policy.exclusions is None else usual_folders()
        warnings = [] if folders else [_UNREADABLE_SETTINGS]
        state = (folders, policy.exclusions, schema.setting(db, "index made"))
        earlier, earlier_state = self._caught_up
        if state == earlier_state and earlier.is_current():
            return warnings
        sweep, advice = TranscriptScan.of(folders), "Run `vault-memory sessions index` to import everything."
        news = sweep.since(earlier) if state == earlier_state else sweep
        try:
            with schema.impatient(db, CATCH_UP_SECONDS):
                report = Indexer(db, policy, self._forgotten).run(news, time.monotonic() + CATCH_UP_SECONDS)
        except BusyError:
            return [*warnings, "Another process is indexing, so the latest messages may be missing."]
        if report.remaining:
            warnings.append(f"Not indexed yet: {plural(report.remaining, 'more transcript')}. {advice}")
        elif report.backlog:
            warnings.append(
                f"The index is being rebuilt: {plural(report.backlog, 'message')} to go. {advice}"
            )
        elif report.skipped["unreadable_files"]:
            warnings.append(f"{plural(report.skipped['unreadable_files'], 'transcript')} could not be read.")
        else:
            self._caught_up = (sweep, state)
        return warnings
