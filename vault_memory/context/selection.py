"""Choosing the memories that fit, so that an old claim never goes without its correction."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache

from vault_memory.config import Config
from vault_memory.context import relevance
from vault_memory.context.corrections import Corrections
from vault_memory.entry import Entry, Target, now
from vault_memory.memories.excerpt import excerpt
from vault_memory.store.catalog import Scope
from vault_memory.store.reader import View
from vault_memory.text import fenced, one_line

_HEADINGS: dict[Target, str] = {
    "memory": "Notes",
    "user": "About the user",
    "failure": "Failures and corrections",
    "project": "About this project",
}
_CANDIDATES = 30
_EXCERPT_CHARS = 500
_MOST_MISSES = 20  # entries passed over for their size, before the room counts as full


@dataclass(frozen=True)
class Selection:
    text: str = ""
    ids: tuple[str, ...] = ()
    left_out: int = 0


def core(view: View, scope: Scope, config: Config, room: int) -> Selection:
    """The core tier and the recent failures. Pinned entries and the profile go first, then the newest."""
    notes = view.catalog.entries(replace(scope, targets=("memory", "user", "project"), tier="core"))
    wanted = sorted(
        [*notes, *_recent_failures(view, scope, config)],
        key=lambda entry: (entry.pinned, entry.target == "user", entry.updated),
        reverse=True,
    )
    line = cache(lambda entry: _line(entry, entry.text))

    def render(entries: Sequence[Entry]) -> str:
        newest_first = sorted(entries, key=lambda entry: entry.updated, reverse=True)
        groups = {title: [line(e) for e in newest_first if e.target == t] for t, title in _HEADINGS.items()}
        return "\n\n".join(_block(title, lines) for title, lines in groups.items() if lines)

    chosen = _fitting(wanted, Corrections(view, scope), lambda entries: len(render(entries)) <= room)
    total = sum(tally.core + tally.extended for tally in view.catalog.tallies(scope))
    return Selection(render(chosen), tuple(entry.id for entry in chosen), total - len(chosen))


def relevant(view: View, scope: Scope, prompt: str, most: int, room: int) -> Selection:
    """The best few memories for a prompt, or none."""
    subject = relevance.Subject.of(prompt)
    if not subject.sentences:
        return Selection()
    wanted = subject.bearing(view.search(subject.query, scope, max(most, _CANDIDATES)))
    line = cache(lambda entry: _line(entry, excerpt(entry.text, subject.query, _EXCERPT_CHARS)))

    def render(entries: Sequence[Entry]) -> str:
        return _block("Memories that may bear on this prompt", map(line, entries)) if entries else ""

    chosen = _fitting(
        wanted,
        Corrections(view, scope),
        lambda entries: len(entries) <= most and len(render(entries)) <= room,
    )
    return Selection(render(chosen), tuple(entry.id for entry in chosen), len(set(wanted) - set(chosen)))


def _recent_failures(view: View, scope: Scope, config: Config) -> list[Entry]:
    if not config.failure_injection_enabled:
        return []
    age = timedelta(days=min(config.failure_injection_max_age_days, timedelta.max.days))
    failures = [
        e for e in view.catalog.entries(replace(scope, targets=("failure",))) if now() - e.updated <= age
    ]
    failures.sort(key=lambda entry: entry.updated, reverse=True)
    return failures[: config.failure_injection_max_entries]


def _fitting(
    wanted: Iterable[Entry], corrections: Corrections, fit: Callable[[Sequence[Entry]], bool]
) -> list[Entry]:
    """Take each entry together with its corrections, or not at all."""
    chosen: list[Entry] = []
    misses = 0
    for entry in wanted:
        if entry in chosen:
            continue
        more = [*chosen, entry]
        if fit(more) and fit(more := list(dict.fromkeys([*chosen, *corrections.of(entry), entry]))):
            chosen = more
        elif (misses := misses + 1) == _MOST_MISSES:
            break
    return chosen


def _block(title: str, lines: Iterable[str]) -> str:
    return fenced("\n".join([f"{title} (where two disagree, the newer holds):", *lines]))


def _line(entry: Entry, text: str) -> str:
    category = f"[{entry.category}] " if entry.category else ""
    reason = f" Failed: {one_line(entry.failure_reason, _EXCERPT_CHARS)}" if entry.failure_reason else ""
    conflict = f", conflicts with {one_line(entry.conflict_of, 80)}" if entry.conflict_of else ""
    about = f"{entry.updated:%Y-%m-%d}, id {one_line(entry.id, 80)}{conflict}"
    return f"- {category}{text}{reason} ({about})".replace("\n", "\n  ")
