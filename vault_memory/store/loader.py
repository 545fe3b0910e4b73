"""The one way out: it decides what a file means, and whether a model may see it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import PurePosixPath

from vault_memory import limits
from vault_memory.document import Document, DocumentError
from vault_memory.entry import Entry, Problem, now
from vault_memory.errors import VaultError
from vault_memory.outline import outline
from vault_memory.scanner.guard import HOW_TO_ALLOW, Guard, advice
from vault_memory.store import layout, skill_file, standing_file
from vault_memory.store.metadata import Metadata
from vault_memory.store.skill_file import Skill
from vault_memory.text import NotTextError, decode, legible

CREATED_KEYS = ("created", "date", "created_at")
_UPDATED_KEYS = ("updated", "modified", "updated_at")
_OWN_KEYS = (
    *CREATED_KEYS,
    *_UPDATED_KEYS,
    *("id", "title", "pinned", "source", "session", "category"),
    *("failure_reason", "conflict_of", "merged_from"),
)

_MASK = "[REDACTED:"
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
    is_text = layout.is_markdown(path) or layout.is_own_file(path)
    if not is_text:
        return Loaded(_gate(path, legible(data), guard))
    try:
        text = decode(data)
    except NotTextError:
        message = "the encoding is not one that vault-memory reads. Save this file as UTF-8."
        return Loaded((Problem(guard.shown(path), 1, "encoding", message),))
    if problems := _gate(path, text, guard):
        return _masked(path, text, guard, fallback, problems) if layout.is_entry(path) else Loaded(problems)
    if path == standing_file.FILE:
        return Loaded(standing_file.warnings(data))
    if layout.in_skills(path):
        return _skill(path, data, guard, fallback)
    return _note(path, data, guard, fallback) if layout.is_entry(path) else Loaded()


def derived_id(path: str) -> str:
    return "p" + sha256(path.encode()).hexdigest()[:9]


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


def _masked(
    path: str, text: str, guard: Guard, fallback: tuple[datetime, datetime], problems: tuple[Problem, ...]
) -> Loaded:
    """Serve a flagged note if masking its secrets leaves nothing else to withhold it for."""
    masked = guard.redact(text)
    if _gate(path, masked, guard):
        return Loaded(problems)
    loaded = _note(path, masked.encode(), guard, fallback)
    if loaded.entry is None:
        return Loaded((*problems, *loaded.problems))
    message = (
        "the note is served with this value masked, and is not committed. "
        f"Take the value out and say where it is kept. {HOW_TO_ALLOW}"
    )
    flagged = (replace(problem, message=message, masked=True) for problem in problems)
    return replace(loaded, problems=(*flagged, *loaded.problems), entry=replace(loaded.entry, masked=True))


def _note(path: str, data: bytes, guard: Guard, fallback: tuple[datetime, datetime]) -> Loaded:
    try:
        document = Document.parse(data)
    except DocumentError as error:
        return Loaded((Problem(path, error.line, "front-matter", str(error)),))
    loaded = _entry(path, document, fallback)
    assert loaded.entry
    problem = _unfit(path, document, loaded.entry.text, guard)
    return Loaded((problem,)) if problem else loaded


def _unfit(path: str, document: Document, body: str, guard: Guard) -> Problem | None:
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
    if problem := _unfit(path, document, document.body, guard):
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
    updated = metadata.date(*_UPDATED_KEYS)
    tags = {tag.casefold(): tag for tag in (*metadata.tags(), *marked.tags)}
    stated_id, title, category = metadata.text("id"), metadata.text("title", limit=1000), metadata.category()
    entry = Entry(
        id=stated_id or derived_id(path),
        path=path,
        text=document.body,
        target=folder.target,
        project=folder.project,
        tier=tier,
        created=created or updated or fallback[0],
        updated=updated or created or fallback[1],
        category=category or ("failure" if folder.target == "failure" else None),
        title=title or next(iter(marked.headings), None),
        tags=tuple(tags.values())[: limits.TAGS],
        pinned=metadata.flag("pinned"),
        source=metadata.text("source", limit=1000),
        session=metadata.text("session"),
        failure_reason=metadata.text("failure_reason", limit=limits.REASON_CHARS),
        conflict_of=metadata.text("conflict_of"),
        aliases=tuple(metadata.aliases())[: limits.TAGS],
        properties=tuple(metadata.properties(but=_OWN_KEYS).items()),
    )
    if not entry.text:
        entry = replace(entry, text=_properties_as_text(entry))
    # A name that we made only repeats the first words, and goes stale when the text is edited.
    name = PurePosixPath(path).stem
    named_by = entry.title if title or marked.opens_with_heading else None
    names = dict.fromkeys((named_by, *entry.aliases, None if entry.id in name else name))
    values = (value for _, value in entry.properties) if document.body else ()
    labels = dict.fromkeys((*marked.headings, *entry.tags, *values, entry.failure_reason))
    return Loaded(
        tuple(metadata.warnings),
        entry,
        labels="\n".join(label for label in labels if label and label not in names),
        names="\n".join(filter(None, names)),
        dated=bool(created or updated),
    )


def _properties_as_text(entry: Entry) -> str:
    """Give a note that has only properties something to read."""
    known = {"title": entry.title, "aliases": ", ".join(entry.aliases), "tags": ", ".join(entry.tags)}
    return "\n".join(f"{name}: {value}" for name, value in (*known.items(), *entry.properties) if value)
