"""Turning what a person wants erased into a tombstone. No error here repeats what was typed."""

import json
from collections.abc import Iterable, Sequence

from vault_memory import limits
from vault_memory.errors import VaultError
from vault_memory.history.versions import DELETED
from vault_memory.purge.holdings import Holdings, Version
from vault_memory.purge.sieve import Sieve, facts_of, id_of, project_of
from vault_memory.scanner import history
from vault_memory.scanner.guard import Guard
from vault_memory.scanner.tombstones import Tombstone, birth
from vault_memory.store import layout
from vault_memory.sync.folders import identity
from vault_memory.text import canonical, decode, plain_newlines

_SHORTEST_SECRET = 6
# A shorter value that the scanner found may be an everyday word or number elsewhere.
_UNMISTAKABLE = 12
_STRUCTURE = (
    "vault-memory@localhost failures skills SKILL.md projects extended project.toml vault.toml STANDING.md "
    "README.md .gitignore .gitattributes .vaultignore format remotes created updated category pinned source "
    "session conflict_of description Action Session Undoes REDACTED redacted"
)


def entries(holdings: Holdings, names: Sequence[str], guard: Guard) -> tuple[Tombstone, list[str]]:
    """Mark entries, present or removed, by id or path. Also give other files that quote their text."""
    tombstone, doomed = Tombstone(), list[Version]()
    for name in names:
        ids = {id_of(v) for v in holdings.everything if name in (v.path, id_of(v))} - {None}
        living = [version for version in holdings.living if id_of(version) in ids]
        if not ids:
            raise VaultError(
                "No entry has ever had that id or path. `vault-memory log` lists past entries. "
                "To erase a secret, run `vault-memory purge --secret`, which asks for it."
            )
        if len(living) < 2:
            doomed += _lineage(holdings, ids)
        elif any(version.path == name for version in living):
            # The id is another file's too, so it cannot be the mark.
            others = {version.blob for version in living if version.path != name}
            own = [v for v in holdings.everything if _name(v.path) == _name(name) and v.blob not in others]
            tombstone.add("file", (version.blob for version in own))
        else:
            paths = [guard.shown(version.path) for version in living]
            raise VaultError("Several files have that id. Give the path of one.", matches=paths)
    _mark_entries(tombstone, doomed)
    texts = set(filter(None, map(_wording, doomed)))
    survivors = set(holdings.living).difference(doomed)
    # Another entry may once have said the same, as the original of a conflict copy did.
    nowhere_else = texts.difference(map(_wording, survivors))
    echoes = (
        v for v in set(holdings.committed).difference(doomed) if _wording(v) in nowhere_else and id_of(v)
    )
    tombstone.add("file", (version.blob for version in echoes))
    sieve = Sieve([tombstone])
    quoting = {v.path for v in holdings.everything if _quotes(v, texts) and not sieve.erases(v)}
    return tombstone, sorted(map(guard.shown, quoting))


def project(holdings: Holdings, name: str) -> Tombstone:
    """Mark a project, under its earlier names too. Entries that have moved out of it stay."""
    everything = holdings.everything
    known = set(filter(None, (project_of(version.path) for version in everything)))
    folders = {name} & known or {folder for folder in known if folder.casefold() == name.casefold()}
    if not folders:
        raise VaultError("No project has ever had that name. `vault-memory projects` lists them.")
    settings = [
        (folder, identity(version.data))
        for version in everything
        if (folder := project_of(version.path)) and version.path == layout.project_file(folder)
    ]
    # A merge can hand a name from one repository to another, so only what it means now counts.
    latest = dict(settings)
    repository = {value for folder in folders for value in latest.get(folder, ())}
    earlier = {folder for folder, values in latest.items() if repository.intersection(values)}
    folders |= earlier - {project_of(version.path) for version in holdings.living}

    moved_out = {id_of(version) for version in holdings.living if project_of(version.path) not in folders}
    ids = {id_of(version) for version in everything if project_of(version.path) in folders} - moved_out
    tombstone = Tombstone()
    tombstone.add("project", folders)
    _mark_entries(tombstone, [version for version in everything if id_of(version) in ids - {None}])
    return tombstone


def secret(value: str) -> Tombstone:
    value = plain_newlines(value).strip()
    if not _SHORTEST_SECRET <= len(value) <= limits.REASON_CHARS:
        raise VaultError(
            f"A secret to erase must have {_SHORTEST_SECRET} to {limits.REASON_CHARS:,} characters."
        )
    if value in _STRUCTURE:
        raise VaultError(
            "The vault's own folders or keys are spelt that way, so erasing it would break them. "
            "Give more of the text around it, or purge the entry that holds it."
        )
    tombstone = Tombstone()
    _mark_secret(tombstone, value)
    return tombstone


def leaks(holdings: Holdings, guard: Guard) -> Tombstone:
    """Mark every secret that the scanner finds, in history or on disk."""
    values = {leak.value for leak in history.leaks(holdings.objects.git, [*holdings.parents], guard)}
    uncommitted = [v for v in (*holdings.staged, *holdings.loose) if v.path not in holdings.status.ignored]
    for text in (text for version in uncommitted for text in (version.path, decode(version.data))):
        values.update(
            text[found.start : found.end] for found in guard.findings(text) if found.kind == "secret"
        )
    if not values:
        raise VaultError("The scanner finds no secret. To erase one that it misses, use --secret.")
    tombstone = Tombstone()
    tombstone.add("finding", (value for value in values if len(value.strip()) < _UNMISTAKABLE))
    for value in values:
        if len(value.strip()) >= _UNMISTAKABLE:
            _mark_secret(tombstone, value.strip())
    return tombstone


def _mark_secret(tombstone: Tombstone, value: str) -> None:
    spellings = {value, value.replace("\n", "\r\n"), json.dumps(value)[1:-1], " ".join(value.split())}
    for spelling in spellings:
        tombstone.add_secret(spelling)


def _mark_entries(tombstone: Tombstone, versions: Iterable[Version]) -> None:
    written = [version for version in versions if version.data.strip()]
    tombstone.add("id", filter(None, map(id_of, written)))
    tombstone.add("file", (birth(decode(version.data)) or version.blob for version in written))


def _lineage(holdings: Holdings, ids: set[str | None]) -> list[Version]:
    """Give every version of some entries: their conflict copies, and their text under ids now gone."""
    alive = {id_of(version) for version in holdings.living}
    versions = [version for version in holdings.everything if id_of(version)]
    wordings = {version: _wording(version) for version in versions if id_of(version) not in alive - ids}
    while True:
        found = [version for version in versions if id_of(version) in ids]
        texts = set(map(_wording, found)) - {""}
        copies = {id_of(v) for v in versions if facts_of(v.data).conflict_of in ids - {DELETED}}
        more = copies | {id_of(version) for version, wording in wordings.items() if wording in texts}
        if more <= ids:
            return found
        ids = ids | more


def _quotes(version: Version, texts: Iterable[str]) -> bool:
    whole = _wording(version) or canonical(decode(version.data))
    return any(text in whole for text in texts)


def _wording(version: Version) -> str:
    return facts_of(version.data).wording


def _name(path: str) -> str:
    return path.rpartition("/")[2]
