"""The scanner together with this machine's list of allowed false alarms."""

import os

from vault_memory.errors import VaultError
from vault_memory.scanner import Finding, fingerprint, redact, scan
from vault_memory.scanner.contents import in_blocks, passages
from vault_memory.text import decode, printable

HOW_TO_ALLOW = "If it is a false alarm, the owner can allow it with `vault-memory scan --allow`."
_ADVICE = {
    "secret": "Leave the value out and say where it is kept.",
    "injection": "Reword it, or remove the hidden characters.",
}


class Guard:
    def __init__(self, allowed: frozenset[str] = frozenset()) -> None:
        self.allowed = allowed

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Guard":
        """Read an allow list: a fingerprint on each line, and a note after it."""
        try:
            with open(path, "rb") as file:  # noqa: PTH123  (pathlib would slow every commit's hook)
                lines = decode(file.read()).splitlines()
        except FileNotFoundError:
            return cls()
        return cls(frozenset(line.split()[0] for line in lines if line.strip()))

    def findings(self, text: str) -> list[Finding]:
        return scan(text, self.allowed)

    def file_findings(self, data: bytes) -> list[Finding]:
        """Scan a file's bytes, text or binary. For a note, the offsets are into its decoded text."""
        return [found for passage in passages(in_blocks(data)) for found in passage.findings(self.allowed)]

    def check(self, text: str, what: str) -> None:
        """Refuse `text` if it holds anything that must not be stored."""
        for finding in self.findings(text)[:1]:
            raise VaultError(
                f"Blocked: line {finding.line} of {what} matches the rule {finding.rule}. "
                f"Nothing was saved. {advice(finding)}",
                rule=finding.rule,
            )

    def redact(self, text: str) -> str:
        """Remove the secrets from `text`."""
        return redact(text, self.allowed)

    def shown(self, name: str) -> str:
        """Make a name safe to put in a message, even when the name itself is what was flagged."""
        for finding in reversed(self.findings(name)):
            name = f"{name[: finding.start]}[REDACTED]{name[finding.end :]}"
        return printable(name).replace("\n", "\\n")

    def allow(self, text: str, path: str | os.PathLike[str]) -> list[Finding]:
        """Add what `text` is flagged for to the allow list at `path`."""
        findings = self.findings(text)
        lines = dict.fromkeys(f"{fingerprint(text, finding)}  {finding.rule}\n" for finding in findings)
        with open(path, "a", encoding="utf-8") as file:  # noqa: PTH123
            file.writelines(lines)
        return findings


def advice(finding: Finding) -> str:
    return f"{_ADVICE[finding.kind]} {HOW_TO_ALLOW}"
