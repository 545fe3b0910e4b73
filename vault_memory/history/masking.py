"""Making text from git safe to show. History may hold text that bypassed the git hooks."""

from vault_memory.base.text import is_binary, printable
from vault_memory.scanner.guard import Guard
from vault_memory.store.format import layout
from vault_memory.store.format.identity import Version

# Every write sets these, and the commit already says when and who.
_ROUTINE_KEYS = ("id", "created", "updated", "source", "session")


def masked(text: str, guard: Guard) -> str:
    """Return `text` without secrets, injection attempts or terminal control characters."""
    if guard.findings(text):
        text = guard.redact(text)
        for finding in reversed(guard.findings(text)):
            text = f"{text[: finding.start]}[REDACTED:{finding.rule}]{text[finding.end :]}"
    return printable(text)


def masked_line(text: str, guard: Guard) -> str:
    return " ".join(masked(text, guard).split())


def content(version: Version, guard: Guard) -> str:
    """Return a file's text, masked."""
    if layout.is_attachment(version.path):  # never read
        return "(not text)"
    if version.data is None:
        return "(too large to show)"
    return "(not text)" if is_binary(version.data) or "\0" in version.text else masked(version.text, guard)


def properties(version: Version, guard: Guard) -> str:
    """Return the front matter without its routine keys, masked, one key on each line.

    The values are the parsed ones, because YAML's escapes can spell a secret that the raw text hides.
    A field that is not valid YAML is shown as it was typed.
    """
    if not (document := version.document):
        return ""
    lines = (
        document.front[field.start : field.end].strip()
        if field.is_invalid
        else f"{field.name}: {_flat(field.value)}"
        for field in document.fields
        if field.is_invalid or field.name not in _ROUTINE_KEYS
    )
    return masked("\n".join(lines), guard)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_flat(item)}" for key, item in value.items())
    return ", ".join(map(_flat, value)) if isinstance(value, list) else str(value)
