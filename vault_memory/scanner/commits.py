"""Scanning commits, for the pre-push hook, for sync and for `scan --history`."""

import os
import re
from collections import namedtuple
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from vault_memory.base import git_plumbing
from vault_memory.base.git_plumbing import GitError, RunGit, parse_listing, read_changes, read_objects
from vault_memory.base.text import legible
from vault_memory.scanner.contents import BINARY, BLOCK, TEXT, Passage, passages
from vault_memory.scanner.guard import Guard
from vault_memory.scanner.tombstones import FOLDER, Tombstone

Leak = namedtuple("Leak", "commit path line rule value")
Leak.__doc__ = "A secret in history. `path` is None in a commit's message, and `line` is 0 in a file's name."

PURGED = "purged"

_MAX_LISTED = 10
_ONLY_MARKS = re.compile(r"(?:[a-z]{2,7} [0-9a-f]{20}(?: \d+ \d+)?\n)*")  # hashes can look like secrets


def tombstones_in(git: RunGit, commits: Iterable[str]) -> list[Tombstone]:
    listings = (os.fsdecode(git("ls-tree", "-r", "-z", commit, "--", FOLDER)) for commit in commits)
    paths = {blob: path for listing in listings for path, (_mode, _type, blob) in parse_listing(listing)}
    return [Tombstone.parse(paths[blob], data) for blob, data in read_objects(git, [*paths])]


def leaks(
    git: RunGit, commits: Sequence[str], guard: Guard, tombstones: Sequence[Tombstone] = ()
) -> list[Leak]:
    """Find secrets and purged text in the messages, names and files of some commits."""
    found: list[Leak] = []

    def check(passage: Passage, commit: str, path: str | None) -> None:
        found.extend(Leak(commit, path, *secret) for secret in _secrets(passage, guard, tombstones))

    for commit, data in read_objects(git, commits):
        headers, _, message = data.partition(b"\n\n")
        people = [line for line in headers.split(b"\n") if line.startswith((b"author", b"committer"))]
        check(Passage(legible(b"\n".join([message, *people])), TEXT, 1), commit, None)
        if any(tombstone.marks("commit", commit) for tombstone in tombstones):
            found.append(Leak(commit, None, 1, PURGED, ""))
    newest_first = [change for change in read_changes(git, commits) if change.blob][::-1]
    for path, change in {change.path: change for change in newest_first}.items():
        check(Passage(path.replace("\n", " "), TEXT, 0), change.commit, path)
    by_blob = {change.id: change for change in newest_first}
    for blob, content in _contents(git, [*by_blob]):
        change, first = by_blob[blob], next(content)
        for passage in chain([first], content):
            if not change.path.startswith(f"{FOLDER}/") or not _ONLY_MARKS.fullmatch(passage.text):
                check(passage, change.commit, change.path)
        if any(tombstone.marks_file(blob, first.text) for tombstone in tombstones):
            found.append(Leak(change.commit, change.path, 1, PURGED, ""))
    return found


def refusal(git: RunGit, tip: str, published: str | None, guard: Guard) -> str | None:
    """Return the reason why `tip` must not be pushed to a remote that is at `published`, if there is one."""
    outgoing = [tip, f"^{published}"] if published else [tip]
    tombstones = tombstones_in(git, filter(None, (tip, published)))
    # The tip may be a tag, with a message of its own.
    commits = [*dict.fromkeys([*_oldest_first(git, *outgoing), tip])]
    found = leaks(git, commits, guard, tombstones)
    if found and published:
        shared = [line[1:] for line in _oldest_first(git, "--boundary", *outgoing) if line.startswith("-")]
        found = [leak for leak in found if not _is_published(git, shared, leak, guard)]
    if not found:
        return None
    lines = [_describe(leak, guard) for leak in found[:_MAX_LISTED]]
    if len(found) > _MAX_LISTED:
        lines.append(f"  and {len(found) - _MAX_LISTED:,} more")
    if any(leak.rule == PURGED for leak in found):
        advice = "Run `vault-memory sync --adopt`, which erases it here and keeps the rest."
        return "\n".join(["These commits would bring back text that was purged:", *lines, advice])
    advice = (
        "Deleting the file is not enough, since history keeps it. Erase it with "
        "`vault-memory purge --leaks`, or allow a false alarm with `vault-memory scan --history --allow`."
    )
    return "\n".join(["These commits hold secrets:", *lines, advice])


def place(commit: str, path: str | None, line: int) -> str:
    """Describe where a leak is, given a path that is safe to show."""
    where = f"{path}:{line or 'name'}" if path else "message"
    return f"{commit[:10]} {where}"


def _describe(leak: Leak, guard: Guard) -> str:
    # The name of a purged file may reveal what it held.
    path = leak.path and ("(a file)" if leak.rule == PURGED else guard.safe_name(leak.path))
    return f"  {place(leak.commit, path, leak.line)}: {leak.rule}"


def _secrets(
    passage: Passage, guard: Guard, tombstones: Sequence[Tombstone]
) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the rule and the value of each secret or purged text."""
    text = passage.text
    for item in passage.findings(guard.allowed):
        if item.kind == "secret":
            yield item.line, item.rule, text[item.start : item.end]
    for tombstone in tombstones:
        for start, end in tombstone.secrets_in(text):
            line = 1 if passage.form == BINARY else passage.line + text.count("\n", 0, start)
            yield line, PURGED, text[start:end]


def _is_published(git: RunGit, commits: Sequence[str], leak: Leak, guard: Guard) -> bool:
    """Tell whether the remote's own files hold this secret, as when a merge moves a file that it sent."""
    if leak.rule == PURGED or not commits:
        return False
    try:
        pattern = max(leak.value.split("\n"), key=len).encode(errors="replace")
        holders = git("grep", "-l", "-z", "-F", "-f", "-", *commits, "--", stdin=pattern)
    except GitError:  # git fails when nothing matches
        return False
    return any(
        passage.text[item.start : item.end] == leak.value
        for _, content in _contents(git, os.fsdecode(holders).split("\0")[:-1])
        for passage in content
        for item in passage.findings(guard.allowed)
    )


def _contents(git: RunGit, blobs: Sequence[str]) -> Iterator[tuple[str, Iterator[Passage]]]:
    """Stream blobs of any size. `git` returns its output whole, so it is used only to find the repository."""
    if not blobs:
        return
    git_dir = os.fsdecode(git("rev-parse", "--absolute-git-dir")).removesuffix("\n")
    for blob, blocks in git_plumbing.stream_blobs(blobs, BLOCK, git_plumbing.isolated_environment(git_dir)):
        yield blob, passages(blocks)


def _oldest_first(git: RunGit, *revisions: str) -> list[str]:
    return git("rev-list", "--reverse", "--topo-order", *revisions, "--").decode().split()
