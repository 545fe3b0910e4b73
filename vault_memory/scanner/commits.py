"""Scanning commits, for the pre-push hook, for sync and for `scan --history`."""

import os
import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from vault_memory.base.text import legible
from vault_memory.scanner.blobs import read_blobs
from vault_memory.scanner.contents import BINARY, TEXT, Passage, passages
from vault_memory.scanner.guard import Guard
from vault_memory.scanner.tombstones import FOLDER, Tombstone

Git = Callable[..., bytes]
"""Runs git with some arguments and `stdin`, and gives its output."""

Version = namedtuple("Version", "commit path mode blob before")
Version.__doc__ = (
    "What a commit made of a path. A deletion has no blob. `before` is each parent's blob and mode."
)

Leak = namedtuple("Leak", "commit path line rule value")
Leak.__doc__ = "A secret in history. `path` is None in a commit's message, and `line` is 0 in a file's name."

PURGED = "purged"

_BATCH = 2000
_LISTED = 10
_ONLY_MARKS = re.compile(r"(?:[a-z]{2,7} [0-9a-f]{20}(?: \d+ \d+)?\n)*")  # hashes can look like secrets


def read_objects(git: Git, ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Give the content of each object that exists."""
    for first in range(0, len(ids), _BATCH):
        batch = git("cat-file", "--batch", stdin=_lines(ids[first : first + _BATCH]))
        position = 0
        while position < len(batch):
            start = batch.index(b"\n", position) + 1
            name, *about = batch[position:start].split()
            position = start
            if about[-1].isdigit():
                position += int(about[-1]) + 1
                yield name.decode(), batch[start : position - 1]


def commits_in(git: Git, *revisions: str) -> list[str]:
    return git("rev-list", "--reverse", "--topo-order", *revisions, "--").decode().split()


def versions(git: Git, commits: Sequence[str]) -> Iterator[Version]:
    """Give what each commit changed. A merge counts only for what it took from no parent."""
    options = ("--stdin", "-r", "-z", "--root", "-c", "--raw", "--no-renames", "--no-abbrev")
    fields = iter(os.fsdecode(git("diff-tree", *options, stdin=_lines(commits))).split("\0"))
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *about, _status = field.lstrip(":").split()
        *before, (blob, mode) = zip(about[len(about) // 2 :], about, strict=False)
        yield Version(commit, next(fields), mode, None if mode in ("000000", "160000") else blob, before)


def tombstones_in(git: Git, commits: Iterable[str]) -> list[Tombstone]:
    paths = {}
    for commit in commits:
        for row in os.fsdecode(git("ls-tree", "-r", "-z", commit, "--", FOLDER)).split("\0")[:-1]:
            about, _, path = row.partition("\t")
            paths[about.split()[2]] = path
    return [Tombstone.parse(paths[blob], data) for blob, data in read_objects(git, [*paths])]


def leaks(git: Git, commits: Sequence[str], guard: Guard, tombstones: Sequence[Tombstone] = ()) -> list[Leak]:
    """Find secrets and purged text in the messages, names and files of some commits."""
    found: list[Leak] = []

    def look(passage: Passage, commit: str, path: str | None) -> None:
        found.extend(Leak(commit, path, *secret) for secret in _secrets(passage, guard, tombstones))

    for commit, data in read_objects(git, commits):
        headers, _, message = data.partition(b"\n\n")
        people = [line for line in headers.split(b"\n") if line.startswith((b"author", b"committer"))]
        look(Passage(legible(b"\n".join([message, *people])), TEXT, 1), commit, None)
        if any(tombstone.marks("commit", commit) for tombstone in tombstones):
            found.append(Leak(commit, None, 1, PURGED, ""))
    newest_first = [version for version in versions(git, commits) if version.blob][::-1]
    for path, version in {version.path: version for version in newest_first}.items():
        look(Passage(path.replace("\n", " "), TEXT, 0), version.commit, path)
    by_blob = {version.blob: version for version in newest_first}
    for blob, content in _contents(git, [*by_blob]):
        version, first = by_blob[blob], next(content)
        for passage in chain([first], content):
            if not version.path.startswith(f"{FOLDER}/") or not _ONLY_MARKS.fullmatch(passage.text):
                look(passage, version.commit, version.path)
        if any(tombstone.marks_file(blob, first.text) for tombstone in tombstones):
            found.append(Leak(version.commit, version.path, 1, PURGED, ""))
    return found


def refusal(git: Git, tip: str, published: str | None, guard: Guard) -> str | None:
    """Say why `tip` must not go to a remote that is at `published`, if there is a reason."""
    outgoing = [tip, f"^{published}"] if published else [tip]
    tombstones = tombstones_in(git, filter(None, (tip, published)))
    # The tip may be a tag, with a message of its own.
    commits = [*dict.fromkeys([*commits_in(git, *outgoing), tip])]
    found = leaks(git, commits, guard, tombstones)
    if found and published:
        shared = [line[1:] for line in commits_in(git, "--boundary", *outgoing) if line.startswith("-")]
        found = [leak for leak in found if not _came_from(git, shared, leak, guard)]
    if not found:
        return None
    lines = [f"  {place(leak, guard)}: {leak.rule}" for leak in found[:_LISTED]]
    if len(found) > _LISTED:
        lines.append(f"  and {len(found) - _LISTED:,} more")
    if any(leak.rule == PURGED for leak in found):
        advice = "Run `vault-memory sync --adopt`, which erases it here and keeps the rest."
        return "\n".join(["These commits would bring back text that was purged:", *lines, advice])
    advice = (
        "Deleting the file is not enough, since history keeps it. Erase it with "
        "`vault-memory purge --leaks`, or allow a false alarm with `vault-memory scan --history --allow`."
    )
    return "\n".join(["These commits hold secrets:", *lines, advice])


def place(leak: Leak, guard: Guard) -> str:
    # The name of a purged file may spell what it held.
    path = "(a file)" if leak.rule == PURGED and leak.path else leak.path and guard.safe_name(leak.path)
    where = f"{path}:{leak.line or 'name'}" if path else "message"
    return f"{leak.commit[:10]} {where}"


def _secrets(
    passage: Passage, guard: Guard, tombstones: Sequence[Tombstone]
) -> Iterator[tuple[int, str, str]]:
    """Give the line, the rule and the value of each secret or purged text."""
    text = passage.text
    for item in passage.findings(guard.allowed):
        if item.kind == "secret":
            yield item.line, item.rule, text[item.start : item.end]
    for tombstone in tombstones:
        for start, end in tombstone.secrets_in(text):
            line = 1 if passage.form == BINARY else passage.line + text.count("\n", 0, start)
            yield line, PURGED, text[start:end]


def _came_from(git: Git, commits: Sequence[str], leak: Leak, guard: Guard) -> bool:
    """Tell whether the remote's own files hold this secret, as when a merge moves a file that it sent."""
    if leak.rule == PURGED or not commits:
        return False
    try:
        pattern = max(leak.value.split("\n"), key=len).encode(errors="replace")
        holders = git("grep", "-l", "-z", "-F", "-f", "-", *commits, "--", stdin=pattern)
    except Exception:  # noqa: BLE001  (git fails when nothing matches, and each caller's runner has its own error)
        return False
    return any(
        passage.text[item.start : item.end] == leak.value
        for _, content in _contents(git, os.fsdecode(holders).split("\0")[:-1])
        for passage in content
        for item in passage.findings(guard.allowed)
    )


def _contents(git: Git, blobs: Sequence[str]) -> Iterator[tuple[str, Iterator[Passage]]]:
    """Read blobs of any size. `git` gives its output whole, so it only says where the repository is."""
    if not blobs:
        return
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_DIR"] = os.fsdecode(git("rev-parse", "--absolute-git-dir")).removesuffix("\n")
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for blob, blocks in read_blobs(blobs, env):
        yield blob, passages(blocks)


def _lines(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\n" for item in items))
