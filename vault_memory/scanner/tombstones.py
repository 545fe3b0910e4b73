"""What a purge leaves behind: hashes by which any clone can recognise the text without knowing it.

Each purge adds one file to `.purged/`. Its random name salts the hashes, and each line is a mark:

    commit HASH             where the old history begins to differ
    file HASH               an entry, by its `lasting_identity` or else by a blob's id
    text HASH LENGTH LEAD   a secret, its length, and the length of its first word
    finding HASH            a short secret, which counts only where the scanner flags it
    id HASH                 an entry's id
    project HASH            a folder under projects/

Names can be used again, so the last two apply only to history from before the purge.
"""

import os
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256

from vault_memory.scanner import scan

FOLDER = ".purged"
REDACTED = "REDACTED"  # without brackets, which would break front matter

_TEXT_MARK = re.compile(r"text \w+ ([1-9][0-9]{0,6}) ([1-9][0-9]{0,6})")


class Tombstone:
    def __init__(self, name: str | None = None, marks: Iterable[str] = ()) -> None:
        self.name = name or os.urandom(8).hex()
        self._marks = set(marks)
        found = filter(None, map(_TEXT_MARK.fullmatch, self._marks))
        self._shapes = {(int(mark[1]), int(mark[2])) for mark in found}
        self._has_findings = self.has("finding")

    @classmethod
    def parse(cls, path: str, data: bytes) -> "Tombstone":
        return cls(path.rpartition("/")[2], data.decode(errors="replace").splitlines())

    def __bytes__(self) -> bytes:
        return "".join(f"{mark}\n" for mark in sorted(self._marks)).encode()

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.name}"

    def has(self, *kinds: str) -> bool:
        return any(mark.partition(" ")[0] in kinds for mark in self._marks)

    def only(self, *kinds: str) -> "Tombstone":
        return Tombstone(self.name, (mark for mark in self._marks if mark.partition(" ")[0] in kinds))

    def lasting(self) -> "Tombstone":
        """Return only the marks that also apply to later history."""
        return self.only("commit", "file", "text", "finding")

    def add(self, kind: str, values: Iterable[str]) -> None:
        self._marks.update(f"{kind} {self.digest(value)}" for value in values)
        self._has_findings = self.has("finding")

    def add_secret(self, value: str) -> None:
        length, lead = len(value), len(value.split()[0])
        self._marks.add(f"text {self.digest(value)} {length} {lead}")
        self._shapes.add((length, lead))

    def marks(self, kind: str, value: str) -> bool:
        return f"{kind} {self.digest(value)}" in self._marks

    def marks_file(self, blob: str, text: str) -> bool:
        return self.marks("file", blob) or self.marks("file", lasting_identity(text) or blob)

    def secrets_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each purged secret. Words shorter than `lead` need no hashing."""
        for length, lead in self._shapes:
            for word in re.finditer(rf"\S{{{lead},}}", text):
                for start in range(word.start(), word.end() - lead + 1):
                    if f"text {self.digest(text[start : start + length])} {length} {lead}" in self._marks:
                        yield start, start + length
        for finding in scan(text) if self._has_findings else ():
            if self.marks("finding", text[finding.start : finding.end]):
                yield finding.start, finding.end

    def digest(self, value: str) -> str:
        return sha256(f"{self.name}\0{value}".encode(errors="surrogatepass")).hexdigest()[:20]


def lasting_identity(text: str) -> str | None:
    """Return an entry's id and creation time. Every version of it has both, and no later entry will."""
    front = text[:2000].partition("\n---")[0] if text.startswith("---") else ""
    lines = re.findall(r"^(?:id|created): .*", front, re.MULTILINE)
    return "\n".join(sorted(lines)) if len(lines) == 2 else None


def without_secrets(text: str, tombstones: Iterable[Tombstone], replacement: str = REDACTED) -> str:
    parts, copied = [], 0
    for start, end in sorted(span for tombstone in tombstones for span in tombstone.secrets_in(text)):
        if start >= copied:
            parts += [text[copied:start], replacement]
        copied = max(copied, end)
    return "".join(parts) + text[copied:]
