"""Finds secrets and prompt-injection text.

Git hooks import this package in a fresh interpreter on every commit. So it uses the standard
library alone, and leaves `typing`, `dataclasses` and `hashlib` unimported until they are needed.
"""

from __future__ import annotations

from functools import cache

from vault_memory.scanner.engine import Finding, fingerprint, redact, scan

__all__ = ["RULES_VERSION", "Finding", "fingerprint", "redact", "scan"]

RULES_VERSION: str
"""Changes whenever a rule does: a digest of this package's source, worked out on first use."""


@cache
def __getattr__(name: str) -> str:
    if name != "RULES_VERSION":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import hashlib
    from pathlib import Path

    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
