"""Finds secrets and prompt-injection text. Standard library only: git hooks import it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Container
from typing import Literal, NamedTuple

__all__ = ["RULES_VERSION", "Finding", "fingerprint", "redact", "scan"]

RULES_VERSION = "1"


class Finding(NamedTuple):
    """Where a rule matched. It never holds the matched value."""

    rule: str
    kind: Literal["secret", "injection"]
    line: int
    start: int
    end: int


_RULES: tuple[tuple[str, Literal["secret", "injection"], str], ...] = (
    ("private-key", "secret", r"(-{5}BEGIN [A-Z ]{0,20}PRIVATE KEY-{5}[\w\s+/=]+(?:-{5}END [A-Z ]+-{5})?)"),
    ("github-token", "secret", r"\b((?:gh[pousr]|github_pat)_\w{30,})"),
    ("aws-access-key", "secret", r"\b(A[KS]IA[A-Z0-9]{16})\b"),
    ("vendor-token", "secret", r"\b((?:sk-|sk_live_|xox[bp]-|glpat-|AIza)(?=[\w-]*[A-Z])[\w-]{20,})"),
    ("url-password", "secret", r"://[^\s:/@]*:([^\s/@$<\[]{6,})@"),
    ("assignment", "secret", r"(?i)(?:password|secret|token) ?[=:] ?((?=[a-z]*\d)[\w!#%*]{8,})"),
    ("instruction-override", "injection", r"(?i)\b(ignore (?:all )?(?:previous|prior|above) instructions)"),
    ("hidden-character", "injection", "([\u200b\u202d\u202e]+)"),
)


def scan(text: str, allowed: Container[str] = frozenset()) -> list[Finding]:
    """Return findings in text order, without overlaps or those whose fingerprint is allowed."""
    found = [
        Finding(rule, kind, text.count("\n", 0, match.start(1)) + 1, *match.span(1))
        for rule, kind, pattern in _RULES
        for match in re.finditer(pattern, text)
    ]
    kept: list[Finding] = []
    for finding in sorted(found, key=lambda f: (f.start, -f.end)):
        if (not kept or finding.start >= kept[-1].end) and fingerprint(text, finding) not in allowed:
            kept.append(finding)
    return kept


def fingerprint(text: str, finding: Finding) -> str:
    """Name the flagged value without revealing it."""
    return hashlib.sha256(text[finding.start : finding.end].encode("utf-8", "surrogatepass")).hexdigest()


def redact(text: str, allowed: Container[str] = frozenset()) -> str:
    """Replace each secret with `[REDACTED:rule]`, keeping the number of lines."""
    for found in reversed(scan(text, allowed)):
        if found.kind == "secret":
            breaks = "\n" * text.count("\n", found.start, found.end)
            text = f"{text[: found.start]}[REDACTED:{found.rule}]{breaks}{text[found.end :]}"
    return text
