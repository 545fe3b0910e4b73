"""What the vault's git hooks run. It starts on every commit, so it imports as little as it can."""

import subprocess
import sys
from collections.abc import Iterator, Sequence

from vault_memory.scanner.guard import HOW_TO_ALLOW, Guard
from vault_memory.text import decode

_SUBMODULE = b"160000"
_SCISSORS = " ------------------------ >8 ------------------------\n"


def main(arguments: Sequence[str]) -> int:
    """Take the hook's name, the allow list's path and git's own arguments. Any failure refuses."""
    name, allowed, *from_git = arguments
    guard = Guard.load(allowed)
    if name == "pre-push":
        return _pre_push(guard)
    texts = _message(from_git[0]) if name == "commit-msg" else _staged(guard)
    found = [
        f"  {where}:{finding.line}: {finding.rule}"
        for where, text in texts
        for finding in guard.findings(text)
    ]
    if found:
        print("vault-memory refused this commit:", *found, sep="\n", file=sys.stderr)
        print(f"Remove what is flagged, stage the change and commit again. {HOW_TO_ALLOW}", file=sys.stderr)
    return 1 if found else 0


def _pre_push(guard: Guard) -> int:
    """Git gives a line for each ref: our name and commit, then the remote's. Zeros stand for none."""
    from vault_memory.scanner import history

    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        return _git("--no-replace-objects", *arguments, stdin=stdin)

    for line in filter(str.strip, sys.stdin):
        _, ours, _, theirs = line.rsplit(maxsplit=3)
        published = theirs if theirs.strip("0") else None
        if not ours.strip("0"):
            continue
        if published and not any(history.read_objects(git, [published])):
            # Forcing this would lose those commits, and could undo a purge.
            reason = "The remote has commits that are not here. Run `vault-memory sync` or `git pull` first."
        else:
            reason = history.refusal(git, ours, published, guard) or ""
        if reason:
            print(f"vault-memory refused this push. {reason}", file=sys.stderr)
            return 1
    return 0


def _message(path: str) -> Iterator[tuple[str, str]]:
    with open(path, "rb") as file:  # noqa: PTH123
        # `git commit --verbose` puts the diff below the scissors, and drops it afterwards.
        yield "the commit message", decode(file.read()).partition(_SCISSORS)[0]


def _staged(guard: Guard) -> Iterator[tuple[str, str]]:
    """Give the name and the content of each staged file. The work tree may hold something else."""
    listing = _git("diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--diff-filter=d")
    fields = listing.split(b"\0")
    blobs = [
        (decode(name), change.split()[3])
        for change, name in zip(fields[::2], fields[1::2], strict=False)
        if change.split()[1] != _SUBMODULE
    ]
    batch = _git("cat-file", "--batch", stdin=b"".join(blob + b"\n" for _, blob in blobs))
    position = 0
    for name, _ in blobs:
        start = batch.index(b"\n", position) + 1
        end = start + int(batch[position:start].split()[2])
        position = end + 1
        shown = guard.shown(name)
        yield f"the name {shown}", name
        yield shown, decode(batch[start:end])


def _git(*arguments: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", *arguments], input=stdin, stdout=subprocess.PIPE, check=True).stdout
