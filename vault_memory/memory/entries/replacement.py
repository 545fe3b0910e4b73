"""Guarding the replacement of an entry's text, so that nothing is dropped by mistake."""

from collections import Counter
from statistics import fmean
from typing import NamedTuple

from vault_memory.base import hints
from vault_memory.base.errors import VaultError
from vault_memory.base.text import escape_fence_tags, plain_newlines, utf8_size
from vault_memory.memory.entries import excerpt, lookup
from vault_memory.memory.entries.excerpt import WIDTH, width_of
from vault_memory.memory.entries.fragments import drops_the_rest
from vault_memory.memory.entries.lookup import EntrySelector
from vault_memory.search.similarity import trigrams
from vault_memory.store.format.entry import Entry

_EDIT_A_PART = "To change one part, send it as old_text, with new_text in place of content."

_END_WIDTH = 150  # of the start and the end of an entry
_NOTICEABLE_WIDTH = 100
_PAGED_BYTES = 18_000  # a longer text may have been read in several pages


class _Overlap(NamedTuple):
    kept: float  # the share of the old text
    is_excerpt: bool  # the new text was copied from one part of the old, and leaves out the rest
    loses_much: bool


def check_whole(entry: Entry, which: EntrySelector, content: str, *, deliberate: bool) -> tuple[str, ...]:
    """Return warnings about `content` as the whole new text. Unless `deliberate`, refuse a mere fragment."""
    is_fragment = which.old_text and drops_the_rest(entry.text, lookup.quoted_lines(which.old_text), content)
    overlap = _compare(entry.text, content) if excerpt.is_long(entry.text, excerpt.NARROW) else None
    if overlap and excerpt.is_long(entry.text) and not deliberate and (is_fragment or overlap.is_excerpt):
        raise VaultError(
            f"content replaces the whole entry, and this would drop the rest of its {len(entry.text):,} "
            f"characters, so nothing was changed. {_EDIT_A_PART} To rewrite it all, read it with "
            f"memory_search and id {entry.id}. If the rest is to go, send content again with whole true.",
            id=entry.id,
        )
    if is_fragment and not (deliberate or which.id):
        raise VaultError(
            "content replaces the whole entry, and this would drop the rest of it. Send the full new text, "
            f"or pass id {entry.id} to replace it as given. {_EDIT_A_PART} "
            f"The entry reads:\n{escape_fence_tags(entry.text)}",
            id=entry.id,
        )
    undo = f"If that was not meant, `{hints.command('undo')}` restores it."
    if overlap and overlap.loses_much:
        share = f"{max(1 - overlap.kept, 0.01):.0%} of the entry's {len(entry.text):,} characters"
        return (f"The new text drops or rewords {share}. {undo}",)
    if is_fragment:
        return (f'The whole entry was replaced. It read: "{excerpt.opening(entry.text)}". {undo}',)
    return ()


def splice(entry: Entry, old_text: str, new_text: str) -> str:
    """Put `new_text` in place of the one passage that reads `old_text`."""
    old, new = plain_newlines(old_text), plain_newlines(new_text)
    if old not in entry.text:  # it may have been copied with an excerpt's ellipses
        old, new = old.strip().strip("…"), new.strip().strip("…")
    start = entry.text.find(old) if old.strip() else -1
    if start < 0:
        raise VaultError(
            "The entry does not hold all of old_text, with that case and spacing. "
            f"Copy it exactly. memory_search with id {entry.id} reads the entry.",
            id=entry.id,
        )
    if entry.text.find(old, start + 1) > 0:
        raise VaultError(
            "The entry holds old_text more than once. Add some of the text around the place that you mean.",
            id=entry.id,
        )
    text = entry.text[:start] + new + entry.text[start + len(old) :]
    if not text.strip():
        raise VaultError("That would leave the entry blank. Use memory_remove to delete it.", id=entry.id)
    return text


def _compare(text: str, content: str) -> _Overlap:
    """Compare a long text with its replacement. Each share is of word trigrams, from 0 to 1."""
    old, new = Counter(trigrams(text)), Counter(trigrams(content))

    def share_kept(part: str) -> float:
        shares = [min(1, new[run] / old[run]) for run in trigrams(part) if run in old]
        return fmean(shares) if shares else float(part in content)

    end = int(_END_WIDTH * len(text) / width_of(text))
    kept, ends_kept = share_kept(text), min(share_kept(text[:end]), share_kept(text[-end:]))
    copied = (old & new).total() / max(1, new.total())
    is_shorter = width_of(text) - width_of(content) >= _NOTICEABLE_WIDTH
    # A caller that keeps far more than an excerpt of a one-page text has read it, and may trim its ends.
    saw_it_all = kept * width_of(text) > 1.5 * WIDTH and utf8_size(text) <= _PAGED_BYTES
    stops_short = kept < 0.5 or (ends_kept < 0.5 and not saw_it_all)
    return _Overlap(
        kept,
        is_excerpt=is_shorter and copied >= 0.4 and stops_short,
        loses_much=min(kept, ends_kept) < 0.5 or (is_shorter and kept < 0.85),
    )
