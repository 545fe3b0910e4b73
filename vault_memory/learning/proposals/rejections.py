"""Remembering, as hashes alone, what a person has turned down."""

import json
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from vault_memory.base.files import replace_file
from vault_memory.base.paths import VaultPaths
from vault_memory.base.text import canonical
from vault_memory.learning.proposals.proposal import Change
from vault_memory.store.format import layout
from vault_memory.store.format.identity import Version


def fingerprint(change: Change) -> str:
    """Name a change by what it does and in which folder, whatever the tier of its entries.

    A model words the same merge differently each time, so a merge is known by its sources. Another
    rewrite of one entry may bring a new fact, so there the new words count.
    """
    sources = sorted((_folder(source), canonical(source.text)) for source in change.sources)
    wording = canonical(change.text or "").casefold() if change.kind == "rewrite" else ""
    words = re.sub(r"[.,;:!]+(?= |\Z)", "", wording)
    return sha256(json.dumps([change.kind, sources, words]).encode()).hexdigest()[:32]


def known(vault: VaultPaths) -> set[str]:
    try:
        return set(_file(vault).read_bytes().decode(errors="replace").split())
    except FileNotFoundError:
        return set()


def record(vault: VaultPaths, changes: Iterable[Change]) -> None:
    """Call it under the vault's write lock."""
    fingerprints = known(vault).union(map(fingerprint, changes))
    replace_file(_file(vault), "".join(f"{line}\n" for line in sorted(fingerprints)).encode())


def _folder(source: Version) -> str:
    place = layout.place_of(source.path)
    return place[0].path if place else ""


def _file(vault: VaultPaths) -> Path:
    return vault.rejected
