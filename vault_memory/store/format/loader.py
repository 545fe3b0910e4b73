"""The one way out: it decides what a file means, and whether a model may see it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from vault_memory.base import limits
from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.base.text import (
    READ_AS_WINDOWS_1252,
    WINDOWS_1252,
    NotTextError,
    decode,
    encoding_of,
    legible,
)
from vault_memory.scanner import Finding
from vault_memory.scanner.guard import HOW_TO_ALLOW, Guard, advice
from vault_memory.store.format import fields, layout, note_file, skill_file, standing_file
from vault_memory.store.format.document import Document, DocumentError
from vault_memory.store.format.entry import Entry, Problem
from vault_memory.store.format.identity import path_id as derived_id
from vault_memory.store.format.metadata import scalars
from vault_memory.store.format.skill_file import Skill

__all__ = ["CREATED_KEYS", "Loaded", "derived_id", "load", "masked_error", "refuse_written_masks"]

CREATED_KEYS = fields.CREATED.names
# Raise this when an unchanged file would be loaded differently, so that the caches are rebuilt.
LOADER_VERSION = 8

_MASK = "[REDACTED:"
_TELLING_CHARS = 8  # a shorter value may well be an ordinary word elsewhere in its note
_RESTORE = "`vault-memory doctor --restore` brings back what was committed."
_HAS_ZEROS = "it holds zero bytes, so it is damaged or not text. Remove them, and save this file as UTF-8."
_CONFLICT_START = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_CONFLICT_END = re.compile(r"^>{7}(?: |$)", re.MULTILINE)


@dataclass(frozen=True)
class Loaded:
    problems: tuple[Problem, ...] = ()
    entry: Entry | None = None
    labels: str = ""  # what finds the entry besides its text and its names
    dated: bool = True  # false when the dates are the fallback's
    skill: Skill | None = None
    names: str = ""  # its title, aliases and chosen file name, one on each line

    @property
    def withheld(self) -> Problem | None:
        """What keeps the file out of git. A masked note has such a problem, and an entry too."""
        return next((problem for problem in self.problems if problem.withheld), None)


def load(path: str, data: bytes, guard: Guard, fallback: tuple[datetime, datetime]) -> Loaded:
    """Judge any file of the vault. `fallback` gives created and updated for an entry that states neither."""
    if data and not data.strip(b"\0"):
        return _refused(path, guard, "empty", f"it holds only zero bytes, as after a crash. {_RESTORE}")
    if not layout.is_markdown(path) and not layout.is_own_file(path):
        unmerged = _unmerged(path, legible(data), guard) if b"<<<<<<<" in data else ()
        return Loaded(_flagged(path, guard.file_findings(data), guard) + unmerged)
    try:
        text = decode(data)
    except NotTextError:
        if b"\0" in data:
            return _refused(path, guard, "not-text", _HAS_ZEROS)
        return _refused(path, guard, "encoding", "its encoding cannot be read. Save this file as UTF-8.")
    if "\0" in text:
        return _refused(path, guard, "not-text", _HAS_ZEROS)
    if problems := _gate(path, text, guard):
        return _masked(path, text, guard, fallback, problems) if layout.is_entry(path) else Loaded(problems)
    if path == standing_file.FILE:
        loaded = Loaded(standing_file.warnings(data))
    elif layout.in_skills(path):
        loaded = _skill(path, data, guard, fallback)
    else:
        loaded = _note(path, data, guard, fallback) if layout.is_entry(path) else Loaded()
    if encoding_of(data) == WINDOWS_1252:
        guessed = Problem(path, 1, "windows-1252", f"{READ_AS_WINDOWS_1252}.", withheld=False)
        return replace(loaded, problems=(*loaded.problems, guessed))
    return loaded


def masked_error(path: str) -> VaultError:
    return VaultError(
        f"{path} holds a suspected secret, which you see masked, so no tool may change it and nothing was "
        f"saved. The owner can edit the file by hand. {HOW_TO_ALLOW}"
    )


def refuse_written_masks(changes: Mapping[str, tuple[bytes | None, bytes | None]], guard: Guard) -> None:
    """Refuse changes, given as old and new bytes by path, that would put a mask in place of its value."""
    if not any(
        new and layout.is_markdown(path) and _MASK in legible(new) for path, (_, new) in changes.items()
    ):
        return
    for path, (old, _) in changes.items():
        if old and (entry := load(path, old, guard, fallback=(now(), now())).entry) and entry.masked:
            raise masked_error(path)


def _refused(path: str, guard: Guard, rule: str, message: str) -> Loaded:
    return Loaded((Problem(guard.safe_name(path), 1, rule, message),))


def _flagged(path: str, findings: list[Finding], guard: Guard) -> tuple[Problem, ...]:
    """Give the problems for what the scanner finds in a file's name, and has found in its content."""
    faults = [
        (1, found.rule, f"the file's name is flagged. {advice(found)}") for found in guard.findings(path)[:1]
    ]
    faults += [(found.line, found.rule, advice(found)) for found in findings[:10]]
    return tuple(Problem(guard.safe_name(path), *fault) for fault in faults)


def _gate(path: str, text: str, guard: Guard) -> tuple[Problem, ...]:
    return _flagged(path, guard.findings(text), guard) + _unmerged(path, text, guard)


def _unmerged(path: str, text: str, guard: Guard) -> tuple[Problem, ...]:
    if (start := _CONFLICT_START.search(text)) and _CONFLICT_END.search(text, start.end()):
        line = text.count("\n", 0, start.start()) + 1
        remedy = "Keep one side and delete the marker lines. Indent markers that are only an example."
        return (Problem(guard.safe_name(path), line, "conflict-markers", remedy),)
    return ()


def _masked(
    path: str, text: str, guard: Guard, fallback: tuple[datetime, datetime], problems: tuple[Problem, ...]
) -> Loaded:
    """Serve a flagged note if masking its secrets leaves nothing else to withhold it for."""
    masked = guard.redact(text)
    # `redact` masks the repeats of a value that is plainly no word. A note is served whole, so mask more.
    for found in guard.findings(text):
        if found.kind == "secret" and found.end - found.start >= _TELLING_CHARS:
            masked = masked.replace(text[found.start : found.end], f"{_MASK}{found.rule}]")
    if _gate(path, masked, guard):
        return Loaded(problems)
    loaded = _note(path, masked.encode(), guard, fallback)
    if loaded.entry is None:
        return Loaded(problems)
    message = (
        "the note is served with this value masked, and is not committed. "
        f"Take the value out and say where it is kept. {HOW_TO_ALLOW}"
    )
    flagged = tuple(replace(problem, message=message, masked=True) for problem in problems)
    return replace(loaded, problems=flagged, entry=replace(loaded.entry, masked=True))


def _note(path: str, data: bytes, guard: Guard, fallback: tuple[datetime, datetime]) -> Loaded:
    try:
        document = Document.parse(data)
    except DocumentError as error:
        return Loaded((Problem(path, error.line, "front-matter", str(error)),))
    note = note_file.read(path, document, fallback)
    if problem := _unfit(path, document, note.entry.text, guard):
        return Loaded((problem,))
    return Loaded(note.warnings, note.entry, note.labels, note.dated, names=note.names)


def _unfit(path: str, document: Document, body: str, guard: Guard) -> Problem | None:
    if not body:
        restore = "" if document.closing else f" {_RESTORE}"
        return Problem(path, 1, "empty", f"Write some text in it, or delete it.{restore}")
    if len(body) > limits.ENTRY_CHARS:
        return Problem(
            path, 1, "too-long", f"Split it into notes of at most {limits.ENTRY_CHARS:,} characters."
        )
    # YAML's escapes and folded lines can spell what the raw text does not show.
    for field in document.fields:
        for value in scalars(field.value):
            if value not in document.front:
                for finding in guard.findings(value):
                    return Problem(path, field.line, finding.rule, advice(finding))
    return None


def _skill(path: str, data: bytes, guard: Guard, fallback: tuple[datetime, datetime]) -> Loaded:
    if not skill_file.is_skill(path):
        where = f"no host looks here. Save a skill as {layout.SKILLS}/NAME/{skill_file.FILE}."
        misplaced = Problem(path, 1, "misplaced", where, withheld=False)
        return Loaded((misplaced,) if skill_file.is_stray(path) else ())
    try:
        document, fault = skill_file.parse(data)
    except DocumentError as error:
        return Loaded((Problem(path, error.line, "front-matter", str(error)),))
    if problem := _unfit(path, document, document.body, guard):
        return Loaded((problem,))
    skill, warnings, dated = skill_file.read(path, document, fault, fallback)
    return Loaded(warnings, dated=dated, skill=skill)
