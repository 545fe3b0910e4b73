"""Searching and listing entries."""

from collections.abc import Sequence
from dataclasses import dataclass

from vault_memory import projects
from vault_memory.config import Config
from vault_memory.entry import CATEGORIES, TARGETS, Entry, Hit, Problem, Target
from vault_memory.errors import VaultError, suggestion
from vault_memory.memories import matching, validation
from vault_memory.search.analysis import content_words
from vault_memory.search.query import check_query
from vault_memory.store import Store
from vault_memory.store.catalog import Scope
from vault_memory.store.reader import View
from vault_memory.store.skill_file import Skill

_PROBLEMS_SHOWN = 3
_SKILLS_SHOWN = 3


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    warnings: tuple[str, ...]
    vault_is_empty: bool
    skills: list[Skill]  # mentioned in passing


@dataclass(frozen=True)
class Listed:
    entries: list[Entry]
    warnings: tuple[str, ...]


def scope(
    store: Store,
    *,
    target: str | None = None,
    project: str | None = None,
    global_only: bool = False,
    category: str | None = None,
) -> Scope:
    """Turn a caller's filters into a scope. With no project, every project is included."""
    if project and global_only:
        raise VaultError("Ask for one project or for global entries only, not both.")
    targets: tuple[Target, ...] | None = (validation.choice(target, "target", TARGETS),) if target else None
    if project and targets == ("memory",):
        targets = ("project",)  # a project's memory folder
    return Scope(
        targets=targets,
        projects=(projects.named(store, project).name,) if project else (None,) if global_only else None,
        category=validation.choice(category, "category", CATEGORIES) if category else None,
    )


def search(store: Store, query: str, within: Scope, limit: int) -> Found:
    check_query(query)
    if limit < 1:
        raise VaultError("limit must be 1 or more.")
    config, by_meaning, unknown = store.config, None, _unknown_projects(store, within)
    if config.semantic_search:
        from vault_memory import semantic

        by_meaning = semantic.searcher(store)

    def question(view: View) -> Found:
        hits, notices = (
            by_meaning(view, query, within, limit) if by_meaning else (view.search(query, within, limit), [])
        )
        troubles = warnings(config, view.catalog.problems(), [hit.entry for hit in hits])
        noted = (*notices, *unknown, *troubles)
        return Found(hits, noted, view.catalog.is_empty(), _skills(view, query, within))

    return store.read(question)


def entries(store: Store, within: Scope) -> Listed:
    found, problems = store.read(lambda view: (view.catalog.entries(within), view.catalog.problems()))
    return Listed(found, (*_unknown_projects(store, within), *warnings(store.config, problems, found)))


def get(store: Store, name: str) -> Entry:
    return store.read(lambda view: matching.by_name(view.catalog, name, store.home.vault))


def warnings(config: Config, problems: Sequence[Problem], shown: Sequence[Entry]) -> tuple[str, ...]:
    """What a result mentions in passing: bad settings, and the first few troubled files.

    A fault that hides nothing is mentioned only beside its own entry, if that is among those `shown`.
    """
    paths = {entry.path for entry in shown}
    problems = [p for p in problems if p.withheld or p.rule != "front-matter" or p.path in paths]
    worst_first = sorted(problems, key=lambda problem: not problem.withheld)
    lines = [*config.warnings, *map(str, worst_first[:_PROBLEMS_SHOWN])]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"`vault-memory status` lists {len(problems) - _PROBLEMS_SHOWN:,} more.")
    return tuple(lines)


def _unknown_projects(store: Store, within: Scope) -> list[str]:
    """A mistyped name would otherwise look like a project that knows nothing."""
    asked = [name for name in within.projects or () if name]
    known = [project.name for project in projects.known(store)] if asked else []
    return [
        f"No project named {store.guard.shown(name)} has memory yet.{suggestion(name, known)}"
        for name in asked
        if name not in known
    ]


def _skills(view: View, query: str, within: Scope) -> list[Skill]:
    """The skills that are about the query. A long body holds some word of almost any."""
    if within.targets or within.category:
        return []
    asked = set(content_words(query))
    found = view.search_skills(query, within.projects, _SKILLS_SHOWN)
    return [
        skill for skill in found if 3 * len(asked.intersection(content_words(skill.labels))) >= len(asked) > 0
    ]
