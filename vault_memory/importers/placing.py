"""Turning each kind of item into files of a transaction."""

import itertools
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath

from vault_memory import document, skills, standing
from vault_memory.document import Document
from vault_memory.entry import now, timestamp
from vault_memory.errors import VaultError
from vault_memory.importers.haul import Memory, Note, Rule, Skill
from vault_memory.importers.report import Imported
from vault_memory.memories import filing
from vault_memory.projects import folder_name
from vault_memory.store import skill_file
from vault_memory.store.catalog import Scope
from vault_memory.store.layout import Folder
from vault_memory.store.loader import CREATED_KEYS, load
from vault_memory.store.transaction import Transaction
from vault_memory.text import canonical, decode


class HereAlreadyError(VaultError):
    def __init__(self, path: str) -> None:
        super().__init__(f"you have it already, in {path}")


class Placer:
    """Each method places one item, or raises a `VaultError` that says why not."""

    def __init__(self, transaction: Transaction, tool: str) -> None:
        self._transaction = transaction
        self._tool = tool
        self._taken: set[str] = set()  # in lower case, since not every file system tells case apart
        self._wordings: dict[Folder, dict[str, str]] = {}

    def memory(self, memory: Memory, project: str | None) -> Imported:
        folder = Folder(memory.target, project)
        self._refuse_twin(memory.text, folder)
        self._vet(f"{folder.path}/note.md", document.render({}, memory.text))
        values: dict[str, document.Value | None] = {
            "updated": timestamp(memory.updated),
            "category": memory.category,
            "source": self._tool,
            "failure_reason": memory.failure_reason,
        }
        entry, data = filing.new_entry(
            self._transaction, folder, memory.tier, memory.text, values, memory.created, memory.id
        )
        self._wordings[folder][canonical(memory.text)] = self._write(entry.path, data)
        return Imported("entry", memory.source, entry.path, memory.remark)

    def note(self, note: Note, project: str | None) -> Imported:
        folder, remark = Folder(note.target, project), None
        text = decode(note.data)
        try:
            parsed = Document.parse(text.encode())
            data = _with_keys(parsed, self._missing_keys(note, parsed))
        except VaultError:
            parsed = Document("", "", "", text, (), "utf-8")
            data = document.render(self._missing_keys(note, parsed), text.strip())
            remark = "its front matter could not be read or added to, and is now part of its text"
        self._refuse_twin(parsed.body, folder)
        *folders, name = map(folder_name, (*note.place[:-1], PurePosixPath(note.place[-1]).stem))
        stem = "/".join((folder.path, *folders, name))
        if self._transaction.guard.findings(stem):
            stem = f"{folder.directory('extended', note.saved)}/note-{note.id}"
        path = f"{stem}.md" if self._is_free(f"{stem}.md") else f"{stem}-{note.id}.md"
        self._vet(path, data)
        return Imported("entry", note.source, self._write(path, data), remark)

    def skill(self, skill: Skill, project: str | None) -> Imported:
        """Place SKILL.md. A different skill with the same name is kept too, under a numbered one."""
        slug = skills.slug(skill.name) or f"skill-{skill.id}"
        numbered = (f"{slug[: skill_file.NAME_CHARS - 4].rstrip('-')}-{n}" for n in itertools.count(2))
        body = _skill_body(skill.data)
        if not body:
            raise VaultError("it is empty")
        for name in itertools.chain([slug], numbered):
            folder = skills.folder(name, project)
            path = f"{folder}/{skill_file.FILE}"
            if self._is_free(folder) and self._is_free(path):
                break
            if _skill_body(self._transaction.read(path) or b"") == body:
                raise HereAlreadyError(path)
        try:
            data = skills.normalised(skill.data, name)
        except VaultError:
            data = skills.render(name, skill.name, decode(skill.data).strip())
        self._vet(path, data)
        remark = None if name == skill.name else f"it is named {name} here"
        return Imported("skill", skill.source, self._write(path, data), remark)

    def companion(self, path: str, data: bytes) -> None:
        if path != path.encode(errors="replace").decode():
            raise VaultError("its name is not UTF-8")
        self._vet(path, data)
        self._write(path, data, executable=data.startswith(b"#!"))

    def rule(self, rule: Rule) -> Imported:
        before = self._transaction.read(standing.FILE)
        after = standing.with_rules(before, [rule.text])
        if after == before:
            raise HereAlreadyError(standing.FILE)
        self._vet(standing.FILE, after)
        self._transaction.write(standing.FILE, after)
        return Imported("standing", rule.source, standing.FILE)

    def _missing_keys(self, note: Note, parsed: Document) -> dict[str, str]:
        values = {}
        if not parsed.field("id"):
            values["id"] = note.id
        if not parsed.field(*CREATED_KEYS, "updated", "modified", "updated_at"):
            values["created"] = timestamp(_day_in(note.place[-1]) or note.saved)
        return values if parsed.field("source") else values | {"source": self._tool}

    def _refuse_twin(self, text: str, folder: Folder) -> None:
        if not text:
            raise VaultError("it is empty")
        if folder not in self._wordings:
            entries = self._transaction.query(lambda view: view.catalog.entries(Scope.of(folder)))
            self._wordings[folder] = {canonical(entry.text): entry.path for entry in entries}
        if twin := self._wordings[folder].get(canonical(text)):
            raise HereAlreadyError(twin)

    def _vet(self, path: str, data: bytes) -> None:
        if problem := load(path, data, self._transaction.guard, fallback=(now(), now())).withheld:
            raise VaultError(f"it matches the rule {problem.rule}. {problem.message}")

    def _is_free(self, path: str) -> bool:
        return path.lower() not in self._taken and not self._transaction.tree.locate(path).exists()

    def _write(self, path: str, data: bytes, *, executable: bool = False) -> str:
        if path in self._transaction.status.ignored or self._transaction.tree.skips(path):
            raise VaultError(f"the vault ignores {path}")
        if not self._is_free(path):
            raise VaultError(f"{path} already exists")
        self._transaction.write(path, data, executable=executable)
        self._taken.add(path.lower())
        return path


def _with_keys(parsed: Document, values: dict[str, str]) -> bytes:
    """Add keys whose values need no quotes, without the YAML round trips that `Document.edited` makes."""
    if parsed.front.lstrip("\n").startswith((" ", "{")):
        return parsed.edited(values)
    lines = "".join(f"{key}: {value}\n" for key, value in values.items())
    return f"---\n{parsed.front}{lines}---\n{parsed.rest}".encode()


def _skill_body(data: bytes) -> str:
    try:
        return canonical(skill_file.parse(data)[0].body)
    except VaultError:
        return canonical(decode(data))


def _day_in(name: str) -> datetime | None:
    """Daily notes carry their date in their name, which unlike a file's time survives copying."""
    if day := re.search(r"(?<!\d)(199\d|20\d\d)([-_.]?)(\d\d)\2(\d\d)", name):
        with suppress(ValueError):
            moment = datetime(int(day[1]), int(day[3]), int(day[4]), tzinfo=UTC)
            return moment if moment <= now() else None
    return None
