"""Showing an entry briefly: the part that a query found, and nothing twice."""

from bisect import bisect_left

from vault_memory.entry import Entry
from vault_memory.search.highlight import highlights
from vault_memory.text import one_line

_REASON_CHARS = 500


def excerpt(text: str, query: str, width: int) -> str:
    """Give `text` whole if it fits, and otherwise the stretch with the most matches."""
    if len(text) <= width:
        return text
    starts = [start for start, _ in highlights(text, query)] or [0]
    reach = width * 3 // 4
    best = max(range(len(starts)), key=lambda first: bisect_left(starts, starts[first] + reach) - first)
    start = max(0, min(starts[best] - width // 8, len(text) - width))
    return (
        ("…" if start else "")
        + text[start : start + width].strip()
        + ("…" if start + width < len(text) else "")
    )


def category_prefix(entry: Entry) -> str:
    """Empty where the text opens with it, as an imported failure's does."""
    label = f"[{entry.category}]"
    return f"{label} " if entry.category and not entry.text.startswith(label) else ""


def reason_note(entry: Entry) -> str:
    """Empty where the text gives the reason itself."""
    reason = entry.failure_reason
    return f"Failed: {one_line(reason, _REASON_CHARS)}" if reason and reason not in entry.text else ""
