"""Refusing a skill that duplicates another, or whose name is already in use."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.config.hosts import PROFILES
from vault_memory.memory.skills.files import folder, slug
from vault_memory.memory.skills.read import shipped
from vault_memory.search.language.analysis import content_words
from vault_memory.search.similarity import jaccard
from vault_memory.store.format.skill_file import FILE, Skill, id_of
from vault_memory.store.read.catalog import Catalog

_SIMILAR_NAMES = 0.7
_SIMILAR_DESCRIPTIONS = 0.75


def check_new(catalog: Catalog, vault: Path, name: str, description: str, project: str | None) -> None:
    if owner := _owner(catalog, name, project):
        raise _conflict(f"{owner} already exists. Patch or update it.", "duplicate", [owner], "patch")
    place = folder(name, project)
    if ids := [skill.id for skill in _skills(catalog, project) if skill.folder.startswith(f"{place}/")]:
        # Below a SKILL.md they would become its companion files, and be deleted with it.
        raise _conflict(f"{place} groups other skills. Choose another name.", "name-collision", ids, "rename")
    if project:
        return
    # Every word of a name counts: scale-up is not scale-down.
    similar = [
        s
        for s in _skills(catalog, None)
        if jaccard(name.split("-"), slug(s.name).split("-")) > _SIMILAR_NAMES
    ]
    keywords = content_words(description)
    if ids := [
        s.id for s in similar if jaccard(keywords, content_words(s.description)) > _SIMILAR_DESCRIPTIONS
    ]:
        raise _conflict(f"{ids[0]} is much the same. Patch or update it.", "similar", ids, "patch")
    if ids := [skill.id for skill in similar]:
        message = f"{ids[0]} has nearly the same name. Choose one that tells them apart."
        raise _conflict(message, "name-collision", ids, "rename")
    _check_hosts(vault, name)


def check_move(catalog: Catalog, vault: Path, skill: Skill, project: str | None) -> None:
    owner = _owner(catalog, skill.name, project)
    if owner or catalog.files_in(folder(skill.name, project)):
        message = f"{owner or folder(skill.name, project)} already exists. Rename or delete one of the two."
        raise _conflict(message, "scope-conflict", [owner] if owner else [], "rename")
    if project is None:
        _check_hosts(vault, skill.name)


def _owner(catalog: Catalog, name: str, project: str | None) -> str | None:
    """Return the id of the skill that has this name in a scope, even if it is withheld."""
    for skill in _skills(catalog, project):
        if (slug(skill.name) or skill.name) == (slug(name) or name):
            return skill.id
    place = folder(name, project)
    return id_of(name, project) if f"{place}/{FILE}" in catalog.files_in(place) else None


def _skills(catalog: Catalog, project: str | None) -> Iterator[Skill]:
    return (skill for skill in catalog.skills() if skill.project == project)


def _check_hosts(vault: Path, name: str) -> None:
    """Refuse a name that a host's own skill has, since the host would load only one of the two."""
    for place in (*shipped(), *(host.skills / name for host in PROFILES.values())):
        ours = place.resolve().is_relative_to(vault.resolve())
        if place.name == name and (place / FILE).is_file() and not ours:
            raise _conflict(f"{place} has that name. Choose another.", "name-collision", [], "rename")


def _conflict(message: str, kind: str, ids: Iterable[str], action: str) -> VaultError:
    return VaultError(message, conflictType=kind, similarSkillIds=list(ids), suggestedAction=action)
