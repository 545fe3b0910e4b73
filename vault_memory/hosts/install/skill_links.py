"""Links to the global skills, in the folder where a host looks for its own.

That folder serves every project, so a project's skills never go there. A record beside the host's
settings says which links are ours; without it, nothing is linked.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from vault_memory.base import records
from vault_memory.base.process import locked
from vault_memory.hosts import profiles
from vault_memory.hosts.hook.event import HOSTS
from vault_memory.hosts.profiles import HostProfile
from vault_memory.memory.skills import read
from vault_memory.store import Store
from vault_memory.store.caller import Caller
from vault_memory.store.format.skill_file import Skill

_LOCK_TIMEOUT_S = 5.0


@dataclass
class _Links:
    home: str = ""  # whose vault they follow
    targets: dict[str, str] = field(default_factory=dict)  # by the link's name


def begin(store: Store, dialect: HostProfile) -> None:
    records.save(_record(dialect), replace(records.load(_record(dialect), _Links), home=str(store.home.root)))
    renew(store)


def renew(store: Store) -> None:
    """Make every host's links follow the vault. A name that the user has taken stays theirs."""
    with locked(store.home.skill_links_lock, _LOCK_TIMEOUT_S):
        for dialect in map(profiles.profile_for, HOSTS):
            links = records.load(_record(dialect), _Links)
            if links.home == str(store.home.root):
                anywhere = Caller(actor="", cwd=store.home.root, global_only=True)
                _relink(dialect, links, {f.name: str(f) for f in read.host_folders(store, anywhere)})


def end(dialect: HostProfile) -> None:
    if _record(dialect).exists():
        _relink(dialect, records.load(_record(dialect), _Links), {})
        _record(dialect).unlink()
        with suppress(OSError):  # it holds the user's own
            dialect.skills.rmdir()


def unlinked(store: Store, caller: Caller, dialect: HostProfile) -> list[Skill]:
    """The skills that may be used here, but that the host does not find by itself."""
    missing = {f for f in read.host_folders(store, caller) if _target(dialect.skills / f.name) != str(f)}
    skills = read.list_skills(store, read.scopes_of(store, caller)) if missing else []
    return sorted((s for s in skills if store.vault.root / s.folder in missing), key=lambda s: not s.project)


def _relink(dialect: HostProfile, links: _Links, wanted: dict[str, str]) -> None:
    ours = {
        name: target for name, target in links.targets.items() if _target(dialect.skills / name) == target
    }
    for name in [name for name, target in ours.items() if wanted.get(name) != target]:
        (dialect.skills / name).unlink()
        del ours[name]
    new = {name: to for name, to in wanted.items() if not _is_taken(dialect.skills / name)}
    if ours | new != links.targets:  # saved first, so that no link is ever made unrecorded
        records.save(_record(dialect), replace(links, targets=ours | new))
    for name, target in new.items():
        with suppress(OSError):  # where links cannot be made, the skill is named in the context instead
            dialect.skills.mkdir(parents=True, exist_ok=True)
            (dialect.skills / name).symlink_to(target, target_is_directory=True)


def _is_taken(place: Path) -> bool:
    return place.is_symlink() or place.exists()


def _target(link: Path) -> str | None:
    return str(link.readlink()) if link.is_symlink() else None


def _record(dialect: HostProfile) -> Path:
    return dialect.directory / ".vault-memory-skills.json"
