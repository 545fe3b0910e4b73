"""The one way out: it decides what a file means, and whether a model may see it."""

import re
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import PurePosixPath

from vault_memory import limits
from vault_memory.document import Document, DocumentError
from vault_memory.entry import Entry, Problem
from vault_memory.outline import outline
from vault_memory.scanner.guard import Guard, advice
from vault_memory.store import layout, skill_file, standing_file
from vault_memory.store.metadata import Metadata
from vault_memory.store.skill_file import Skill
from vault_memory.text import decode

CREATED_KEYS = ("created", "date", "created_at")

_CONFLICT_START = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_CONFLICT_END = re.compile(r"^>{7}(?: |$)", re.MULTILINE)


@dataclass(frozen=True)
class Loaded:
    problems: tuple[Problem, ...] = ()
    entry: Entry | None = None
    labels: str = ""  # what finds the entry besides its text
    dated: bool = True  # false when the dates are the fallback's
    skill: Skill | None = None

    @property
    def withheld(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.withheld), None)


def load(path: str, data: bytes, guard: Guard, fallback: tuple[datetime, datetime]) -> Loaded:
    """Judge any file of the vault. `fallback` gives created and updated for an entry that states neither."""
    if problems := _gate(path, decode(data), guard):
        return Loaded(problems)
    if path == standing_file.FILE:
        return Loaded(standing_file.warnings(data))
    if layout.in_skills(path):
        return _skill(path, data, guard, fallback)
    if not layout.is_markdown(path) or layout.is_own_file(path):
        return Loaded()
    if layout.place_of(path) is None:
        where = "Move it into memory/, user/, failures/ or projects/NAME/memory/, or list it in .vaultignore."
        return Loaded((Problem(path, 1, "misplaced", f"no search looks here. {where}", withheld=False),))
    try:
        document = Document.parse(data)
    except DocumentError as error:
        return Loaded((Problem(path, error.line, "front-matter", str(error)),))
    if problem := _unfit(path, document, guard):
        return Loaded((problem,))
    return _entry(path, document, fallback)


def derived_id(path: str) -> str:
    return "p" + sha256(path.encode()).hexdigest()[:9]


def _gate(path: str, text: str, guard: Guard) -> tuple[Problem, ...]:
    shown = guard.shown(path)
    problems = [
        Problem(shown, 1, finding.rule, f"the file's name is flagged. {advice(finding)}")
        for finding in guard.findings(path)[:1]
    ]
    problems += [Problem(shown, found.line, found.rule, advice(found)) for found in guard.findings(text)[:10]]
    if (start := _CONFLICT_START.search(text)) and _CONFLICT_END.search(text, start.end()):
        line = text.count("\n", 0, start.start()) + 1
        remedy = "Keep one side and delete the marker lines. Indent markers that are only an example."
        problems.append(Problem(shown, line, "conflict-markers", remedy))
    return tuple(problems)


def _unfit(path: str, document: Document, guard: Guard) -> Problem | None:
    body = document.body
    if not body.strip("\0"):
        restore = (
            "" if document.closing else " `vault-memory doctor --restore` brings back what was committed."
        )
        return Problem(path, 1, "empty", f"Write some text in it, or delete it.{restore}")
    if "\0" in body:
        return Problem(path, 1, "not-text", "Save it as plain text, or move it out of the vault.")
    if len(body) > limits.ENTRY_CHARS:
        return Problem(
            path, 1, "too-long", f"Split it into notes of at most {limits.ENTRY_CHARS:,} characters."
        )
    # YAML's escapes and folded lines can spell what the raw text does not show.
    for field in document.fields:
        for value in field.value if isinstance(field.value, list) else [field.value]:
            if isinstance(value, str) and value not in document.front:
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
    if problem := _unfit(path, document, guard):
        return Loaded((problem,))
    skill, warnings, dated = skill_file.read(path, document, fault, fallback)
    return Loaded(warnings, dated=dated, skill=skill)


def _entry(path: str, document: Document, fallback: tuple[datetime, datetime]) -> Loaded:
    place = layout.place_of(path)
    assert place
    folder, tier = place
    metadata = Metadata(path, document)
    marked = outline(document.body)
    created = metadata.date(*CREATED_KEYS)
    updated = metadata.date("updated", "modified", "updated_at")
    tags = {tag.casefold(): tag for tag in (*metadata.tags(), *marked.tags)}
    entry = Entry(
        id=metadata.text("id") or derived_id(path),
        path=path,
        text=document.body,
        target=folder.target,
        project=folder.project,
        tier=tier,
        created=created or updated or fallback[0],
        updated=updated or created or fallback[1],
        category=metadata.category() or ("failure" if folder.target == "failure" else None),
        title=metadata.text("title", limit=1000) or next(iter(marked.headings), None),
        tags=tuple(tags.values())[: limits.TAGS],
        pinned=metadata.flag("pinned"),
        source=metadata.text("source", limit=1000),
        session=metadata.text("session"),
        failure_reason=metadata.text("failure_reason", limit=limits.REASON_CHARS),
        conflict_of=metadata.text("conflict_of"),
    )
    # A name that we made only repeats the first words, and goes stale when the text is edited.
    name = PurePosixPath(path).stem
    chosen_name = None if entry.id in name else name
    labels = dict.fromkeys((entry.title, *marked.headings, *entry.tags, chosen_name, entry.failure_reason))
    return Loaded(tuple(metadata.warnings), entry, "\n".join(filter(None, labels)), bool(created or updated))
