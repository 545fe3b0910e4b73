"""Showing the part of a long entry that a query found."""

from bisect import bisect_left

from vault_memory.search.highlight import highlights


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
