"""Entries and changes to them, as text for a model."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from vault_memory.base.dates import age, day
from vault_memory.base.text import escape_fence_tags, one_line, plural
from vault_memory.memory.entries import excerpt
from vault_memory.memory.entries.read import is_elsewhere
from vault_memory.memory.entries.results import Written
from vault_memory.search.language.passage import Excerpt
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import chosen_name

_ICONS = {"memory": "🧠", "user": "👤", "project": "📁", "failure": "⚠️"}
_MASKED = "A suspected secret is masked in this note, so only its owner can change it."
_READ_WHOLE = "An excerpt is only a part of its entry; memory_search with its id reads all of it."
_PROPERTIES_SHOWN = 30


def side_effects(written: Written) -> str:
    """Return the sentences that follow "Saved.": what moved to make room, and the most similar entry."""
    text = ""
    if written.moved:
        moved = plural(len(written.moved), "older entry", "older entries")
        text += f" {moved} moved to the extended tier, where search still finds them."
    for similar in written.similar[:1]:
        verb = "may contradict" if similar.relation == "contradiction" else "is much like"
        text += (
            f' It {verb} {similar.entry.id}: "{escape_fence_tags(one_line(similar.entry.text, 120))}". '
            "If that one is out of date, replace or remove it."
        )
    return text


def hit(entry: Entry, query: str, current_project: str | None) -> str:
    properties = excerpt.matching_properties(entry, query)
    return _framed(entry, excerpt.passage(entry.text, query), current_project, properties)


def listed(entry: Entry, current_project: str | None) -> str:
    return _framed(entry, excerpt.opening(entry.text), current_project)


def frame(entry: Entry, current_project: str | None) -> tuple[str, str]:
    """Return the heading and the footer that go around an entry's whole text."""
    properties = [one_line(": ".join(pair), 200) for pair in excerpt.properties(entry)[:_PROPERTIES_SHOWN]]
    return _heading(entry, Excerpt(entry.text, 0, 0), current_project), _footer(entry, properties)


def excerpt_notes(entries: Iterable[Entry]) -> list[str]:
    """Say how to read the rest, if any of the entries is shown as an excerpt."""
    return [_READ_WHOLE] if any(excerpt.is_long(entry.text) for entry in entries) else []


def _framed(entry: Entry, shown: Excerpt, current_project: str | None, properties: Sequence[str] = ()) -> str:
    cut = "" if shown.is_whole else f" excerpt of {len(entry.text):,} characters"
    return f"{_heading(entry, shown, current_project)}{shown}\n{_footer(entry, properties)}{cut}"


def _heading(entry: Entry, shown: Excerpt, current_project: str | None) -> str:
    """Return what precedes the text on its first line. `entries.lookup` strips it from a pasted hit."""
    scope = f"project:{quote(entry.project, safe='')}" if entry.project else "global"
    elsewhere = "[other project] " if is_elsewhere(entry, current_project) else ""
    caption = excerpt.caption(entry, shown).replace("[", "(").replace("]", ")")
    title = f"[title={caption}] " if caption else ""
    category = excerpt.category_prefix(entry)
    return f"{_ICONS[entry.target]} scope={scope} [target={entry.target}] {elsewhere}{title}{category}"


def _footer(entry: Entry, properties: Sequence[str]) -> str:
    lines = [*properties, excerpt.reason_note(entry), _MASKED if entry.masked else ""]
    if entry.conflict_of:
        lines.append(f"Conflict: another machine has a different version, {one_line(entry.conflict_of, 80)}")
    path = f" path={one_line(entry.path, 200)}" if chosen_name(entry.path, entry.id) else ""
    dates = f"created={day(entry.created)} updated={day(entry.updated)} ({age(entry.updated)})"
    lines.append(f"id={one_line(entry.id, 200)}{path} {dates}")
    return "\n".join(f"   {line}" for line in lines if line)
