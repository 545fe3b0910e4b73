"""Showing an entry briefly: the part that matches a query, with nothing repeated."""

from collections.abc import Iterable, Iterator
from itertools import islice

from vault_memory.base.text import escape_fence_tags, one_line, utf8_size
from vault_memory.search.language.highlight import highlights
from vault_memory.search.language.passage import Excerpt, best_passage
from vault_memory.store.format.entry import Entry
from vault_memory.store.format.layout import chosen_name, slug

WIDTH = 800  # of an excerpt in a tool's result
NARROW = 500  # in a prompt or on a terminal
OPENING = 200  # in a list

_CUT_ABOVE = 1.25  # times the width; a shorter text is not worth cutting
_REASON_CHARS = 500
_MATCHING_PROPERTIES = 2
_MAX_PREVIEWS = 50
_PREVIEW_BYTES = 6_000  # of a list's texts together


def width_of(text: str) -> float:
    """Estimate how much a text says, counting a Chinese character as two Latin letters."""
    return (len(text) + utf8_size(text)) / 2


def is_long(text: str, width: int = WIDTH) -> bool:
    """Return whether `text` is too long to be shown whole in place of an excerpt of this width."""
    return width_of(text) > width * _CUT_ABOVE


def passage(text: str, query: str, width: int = WIDTH) -> Excerpt:
    """Return `text` whole if it is short, and otherwise its best match for the query."""
    if not is_long(text, width):
        return Excerpt(text, 0, len(text))
    return best_passage(text, query, int(width * len(text) / width_of(text)))


def opening(text: str) -> Excerpt:
    """Return `text` whole if a search would show it whole, and otherwise its first few lines."""
    return passage(text, "", OPENING if is_long(text) else WIDTH)


def previews(entries: Iterable[Entry]) -> Iterator[str]:
    """Yield the opening of each entry, for as many as fit in a result."""
    room = _PREVIEW_BYTES
    for entry in islice(entries, _MAX_PREVIEWS):
        text = escape_fence_tags(str(opening(entry.text)))
        room -= utf8_size(text)
        if room < 0:
            return
        yield text


def caption(entry: Entry, shown: Excerpt) -> str:
    """Name the entry and the section that an excerpt is from, leaving out what its first line says."""
    first_line = str(shown).partition("\n")[0].strip("…# ")
    name, title = chosen_name(entry.path, entry.id), entry.title
    # A title that no key states is the first heading, which may be only that of some later section.
    if name and f"# {title}\n" in entry.text and not entry.text.startswith("#"):
        title = None
    if name and title and slug(name) in slug(title):
        name = None
    parts = dict.fromkeys(part for part in (name, title, shown.heading) if part and part != first_line)
    return " > ".join(one_line(part, 100) for part in parts)


def category_prefix(entry: Entry) -> str:
    """Return "[category] ", unless the text already starts with it, as an imported failure does."""
    label = f"[{entry.category}]"
    return f"{label} " if entry.category and not entry.text.startswith(label) else ""


def reason_note(entry: Entry) -> str:
    """Return a line with the failure reason, unless the text already contains the reason."""
    reason = entry.failure_reason
    return f"Failed: {one_line(reason, _REASON_CHARS)}" if reason and reason not in entry.text else ""


def properties(entry: Entry) -> list[tuple[str, str]]:
    """Return the aliases and other properties, except those that the text repeats."""
    pairs = (("aliases", ", ".join(entry.aliases)), *entry.properties)
    return [(name, value) for name, value in pairs if value and f"{name}: {value}" not in entry.text]


def matching_properties(entry: Entry, query: str) -> list[str]:
    """Return the first properties that contain a word of the query, which may be why the entry matched."""
    lines = (f"{name}: {value}" for name, value in properties(entry) if highlights(value, query))
    return [one_line(line, 200) for line in islice(lines, _MATCHING_PROPERTIES)]
