"""What the vault's git hooks run. It starts on every commit, so it imports as little as it can."""

import sys
from collections.abc import Sequence
from itertools import takewhile

from vault_memory.base.errors import VaultError
from vault_memory.base.git_plumbing import (
    parse_raw,
    read_objects,
    running_git,
    stream_blobs,
    unreadable_error,
)
from vault_memory.base.text import MARKDOWN_SUFFIXES, legible
from vault_memory.scanner.contents import BLOCK, TEXT, passages
from vault_memory.scanner.guard import HOW_TO_ALLOW, Guard

_LIST_STAGED = ("diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--diff-filter=d")
_SCISSORS = b" ------------------------ >8 ------------------------"


def main(arguments: Sequence[str]) -> int:
    """Run a git hook, given its name, the allow list's path and git's own arguments.

    Any failure refuses the commit or push. Installed hooks import this function, so it must not move.
    """
    name, allowed, *from_git = arguments
    refs = sys.stdin.read() if name == "pre-push" else ""

    def run() -> int:
        guard = Guard.load(allowed)
        if name == "pre-push":
            return _pre_push(guard, refs)
        return _refuse(*(_message(guard, from_git[0]) if name == "commit-msg" else _staged(guard)))

    try:
        try:
            return run()
        except ModuleNotFoundError:
            # The shim starts Python without site-packages. Only text that is not UTF-8 needs them.
            import site

            site.main()
            return run()
    except VaultError as error:
        print(error, file=sys.stderr)
        return 1


def _refuse(flagged: list[str], unreadable: list[str]) -> int:
    """Print why the commit is refused, if it is, and return the hook's exit status."""
    lines = [f"  {place}" for place in flagged]
    lines += [f"  {name}: it cannot be read as text, so it cannot be scanned" for name in unreadable]
    if flagged:
        lines.append(f"Remove what is flagged, stage the change and commit again. {HOW_TO_ALLOW}")
    if unreadable:
        which = "this file" if len(unreadable) == 1 else "these files"
        lines.append(f"To commit it, save {which} as UTF-8 and stage the change.")
    if lines:
        print("vault-memory refused this commit:", *lines, sep="\n", file=sys.stderr)
    return 1 if lines else 0


def _pre_push(guard: Guard, refs: str) -> int:
    """Scan a push. `refs` has a line for each ref: our name and commit, then the remote's, or zeros."""
    import subprocess

    from vault_memory.scanner import commits

    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "--no-replace-objects", *arguments]
        done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=False)
        if done.returncode:
            raise unreadable_error()
        return done.stdout

    for line in filter(str.strip, refs.split("\n")):
        _, ours, _, theirs = line.rsplit(maxsplit=3)
        published = theirs if theirs.strip("0") else None
        if not ours.strip("0"):
            continue
        if published and not any(read_objects(git, [published])):
            # Forcing this would lose those commits, and could undo a purge.
            reason = "The remote has commits that are not here. Run `vault-memory sync` or `git pull` first."
        else:
            reason = commits.refusal(git, ours, published, guard) or ""
        if reason:
            print(f"vault-memory refused this push. {reason}", file=sys.stderr)
            return 1
    return 0


def _message(guard: Guard, path: str) -> tuple[list[str], list[str]]:
    with open(path, "rb") as file:  # noqa: PTH123
        # `git commit --verbose` puts the diff below the scissors, and drops it afterwards.
        lines = list(takewhile(lambda line: _SCISSORS not in line, file))
    message = legible(b"".join(lines))
    return [f"the commit message:{found.line}: {found.rule}" for found in guard.findings(message)], []


def _staged(guard: Guard) -> tuple[list[str], list[str]]:
    """List the findings in what is staged, and the Markdown files that cannot be read."""
    with running_git(*_LIST_STAGED) as (_, listing):
        changes = parse_raw(listing.read().decode(errors="replace"))
    names: dict[str, list[str]] = {}
    for change in changes:
        if change.blob:
            names.setdefault(change.blob, []).append(change.path)
    flagged, unreadable = [], []
    for blob, blocks in stream_blobs([*names], BLOCK):
        findings, is_text = [], True
        for passage in passages(blocks):
            findings += passage.findings(guard.allowed)
            is_text = passage.form == TEXT
        for name in names.pop(blob):
            shown = guard.safe_name(name)
            flagged += [f"the name {shown}:{found.line}: {found.rule}" for found in guard.findings(name)]
            flagged += [f"{shown}:{found.line}: {found.rule}" for found in findings]
            if not is_text and name.lower().endswith(MARKDOWN_SUFFIXES):
                unreadable.append(shown)
    if names:
        raise VaultError("A staged file is missing from the repository. Run `vault-memory doctor`.")
    return flagged, unreadable
