"""A skill's body: composing one from its parts, and replacing one section of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from vault_memory.base import resources
from vault_memory.base.errors import VaultError
from vault_memory.base.text import json_value, one_line, plain_newlines
from vault_memory.store.format.outline import Heading, headings, split_lines
from vault_memory.store.format.skill_file import unwrapped

_TITLES = {
    "when_to_use": "When to Use",
    "procedure_steps": "Procedure",
    "pitfalls": "Pitfalls",
    "verification_steps": "Verification",
}
_NUMBERED = ("procedure", "verification")
_LEVEL = 2


@dataclass(frozen=True, kw_only=True)
class Body:
    """A body as a caller gives it: either complete in `content`, or as separate sections."""

    content: str = ""
    when_to_use: str = ""
    procedure_steps: Sequence[str] = ()
    pitfalls: Sequence[str] = ()
    verification_steps: Sequence[str] = ()

    def markdown(self) -> str | None:
        """Return the complete Markdown, or None if nothing was given."""
        parts = self._parts()
        if self.content.strip() or not parts:
            return self.content.strip() or None
        parts.setdefault("pitfalls", "None recorded yet.")
        if missing := [name for name in _TITLES if name not in parts]:
            raise VaultError(
                f"A body given in parts also needs {' and '.join(missing)}. "
                "Or give it whole as content, or change one section with patch."
            )
        return Template(resources.template("skill.md")).substitute(parts).strip()

    def section(self, title: str) -> str:
        """Return the new text of one section."""
        content, parts = self.content.strip(), self._parts()
        if len(parts) + bool(content) != 1:
            raise VaultError(f"A patch takes content, or else just one of {', '.join(_TITLES)}.")
        for name, text in parts.items():
            if _key(title) != _key(_TITLES[name]) and _key(title) in map(_key, _TITLES.values()):
                raise VaultError(f"{name} belongs in the section {_TITLES[name]}. Name that one.")
            return text
        value = json_value(content)  # models often send a list as its JSON text
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return _as_list(value, title)
        if isinstance(value, dict | list):
            raise VaultError("content holds a JSON object or the like. Give Markdown, or a list of texts.")
        return content

    def _parts(self) -> dict[str, str]:
        parts = {"when_to_use": self.when_to_use.strip()}
        for name in ("procedure_steps", "pitfalls", "verification_steps"):
            parts[name] = _as_list(getattr(self, name), _TITLES[name])
        return {name: text for name, text in parts.items() if text}


def patched(text: str, title: str, content: str) -> str:
    """Return `text` with `content` under the heading `title`. A missing heading is appended."""
    lines, existing = split_lines(text), headings(text)
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    new = f"{content}\n".replace("\n", newline)
    heading = _find_heading(existing, title)
    level = max(heading.level if heading else 0, _LEVEL)
    if any(inner.level <= level for inner in headings(content)):
        raise VaultError("content holds a heading of its own. Give only the text below the heading.")
    if _has_open_block(content) or (not heading and _has_open_block(text)):
        raise VaultError("A code fence or HTML block is left open, which would hide sections. Close it.")

    if heading:
        following = [other for other in existing if other.start > heading.start and other.level <= level]
        start, end = _without_blank_edges(lines, heading.end, following[0].start if following else len(lines))
        old = "".join(lines[start:end])
        if re.search(r"(?m)^#{1,2} ", old) and _has_open_block(old):
            raise VaultError(
                "A code fence or HTML block is left open in that section, and hides the later ones. "
                "Close it, or use update for the whole body."
            )
        # Without a blank line, the next heading could be parsed as part of the last block.
        gap = newline if following and following[0].start == end else ""
        return _with_final_newline(lines[:start], newline) + new + gap + "".join(lines[end:])
    gap = newline if lines and lines[-1].strip() else ""
    return f"{_with_final_newline(lines, newline)}{gap}{'#' * _LEVEL} {_without_marks(title)}{newline}{new}"


def _without_marks(title: str) -> str:
    """Return a title without any # marks around it."""
    return re.sub(r"\A#+ ?| #+\Z", "", unwrapped(title))


def _find_heading(found: list[Heading], title: str) -> Heading | None:
    if not _key(title):
        raise VaultError("section is blank. Name a heading, such as Procedure.")
    matches = [heading for heading in found if _key(heading.title) == _key(title)]
    matches = [heading for heading in matches if heading.level == _LEVEL] or matches
    if len(matches) > 1:
        raise VaultError(f"Several sections are named {one_line(title, 60)}. Use update for the whole body.")
    return matches[0] if matches else None


def _has_open_block(text: str) -> bool:
    """Return whether `text` ends inside a code fence or HTML block, which would hide a later heading."""
    return len(headings(f"{text}\n\n# Next")) == len(headings(text))


def _key(title: str) -> str:
    return _without_marks(title).replace("_", " ").strip("*`: ").casefold()


def _without_blank_edges(lines: list[str], start: int, end: int) -> tuple[int, int]:
    """Narrow a range of lines to its text, so that the blank lines around it are kept."""
    filled = [number for number in range(start, end) if lines[number].strip()]
    return (filled[0], filled[-1] + 1) if filled else (start, start)


def _with_final_newline(lines: list[str], newline: str) -> str:
    return "".join(lines) + (newline if lines and not lines[-1].endswith(("\r", "\n")) else "")


def _as_list(items: Sequence[str], title: str) -> str:
    texts = (re.sub(r"\A(?:[-*]|\d\d?[.)]) +", "", plain_newlines(item).strip()) for item in items)
    lines = []
    for number, text in enumerate(filter(None, texts), start=1):
        mark = f"{number}. " if _key(title) in _NUMBERED else "- "
        lines.append(mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text))
    return "\n".join(lines)
