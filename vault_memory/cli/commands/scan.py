"""Commands that look for secrets."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import click

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.base.text import MARKDOWN_SUFFIXES, plural
from vault_memory.cli import terminal
from vault_memory.cli.app import App, Result, command
from vault_memory.git.objects import Objects
from vault_memory.git.repository import Repository
from vault_memory.scanner import commits as history
from vault_memory.scanner import hook
from vault_memory.scanner.contents import BLOCK, TEXT, Passage, blocks_of, passages
from vault_memory.scanner.engine import digest
from vault_memory.scanner.guard import record_allowed

_STDIN = Path("-")


@command(
    examples=[
        "vault-memory scan",
        "vault-memory scan notes/ draft.md",
        "vault-memory scan --history",
        'echo "the text that was refused" | vault-memory scan --allow -',
    ]
)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--allow", is_flag=True, help="Treat what is found as false alarms, on this machine, from now on."
)
@click.option("--history", "past", is_flag=True, help="Look for secrets in every commit of the vault.")
def scan(app: App, paths: tuple[Path, ...], allow: bool, past: bool) -> None:
    """Look for secrets and injected instructions.

    PATHS are files, folders, or - for standard input; without any, the vault is scanned.
    Values are never printed. Exits with 1 if anything is found. A file that is too large or
    cannot be read is named and passed over.
    """
    if past and paths:
        raise click.UsageError("--history scans the whole vault, and takes no paths.")
    if past:
        _scan_history(app, allow)
    elif allow and not paths:
        raise click.UsageError("Name the file that holds the false alarm, or give - and pipe the text in.")
    else:
        _scan_files(app, paths, allow)


def _scan_files(app: App, paths: tuple[Path, ...], allow: bool) -> None:
    store = app.store if allow or not paths else app.unprepared_store
    guard = store.guard
    files = [item for path in paths or (store.vault.root,) for item in _files(path)]
    findings, skipped, false_alarms = [], {}, []
    for path, name in terminal.progress(files, "Scanning"):
        shown = guard.safe_name(str(path))
        try:
            # The hook reads a file of any size, so what it flags must be possible to allow.
            for passage in _passages(path, name, limited=not allow):
                for item in passage.findings(guard.allowed):
                    findings.append({"path": shown, "line": item.line, "rule": item.rule})
                    false_alarms.append((digest(passage.text[item.start : item.end]), item.rule))
        except (OSError, VaultError) as error:
            skipped[shown] = f"{error.strerror}." if isinstance(error, OSError) else str(error)

    result: Result = {"files": len(files), "findings": findings}
    lines = [f"{item['path']}:{item['line'] or 'name'}: {item['rule']}" for item in findings]
    warnings = {path: f"{path} was not scanned in full: {reason}" for path, reason in skipped.items()}
    # A large attachment in a folder is everyday. A file that was asked for by name must be scanned.
    errors = [warnings.pop(path) for path in map(guard.safe_name, map(str, paths)) if path in warnings]
    if skipped:
        result |= {"skipped": [*skipped], "warnings": [*warnings.values()]}
    if allow:
        record_allowed(false_alarms, store.home.allowed)
        lines.append(f"Allowed {plural(len(findings), 'value')} on this machine.")
    elif findings:
        errors.insert(0, f"{plural(len(findings), 'finding')}. For false alarms, add --allow.")
    elif terminal.is_interactive() and not errors:
        lines.append(f"Nothing found in {plural(len(files) - len(skipped), 'file')}.")
    if errors:
        result |= {"success": False, "error": " ".join(errors)}
    app.report(result, lines)


def _scan_history(app: App, allow: bool) -> None:
    guard, objects = app.store.guard, Objects(Repository(app.store.vault.root))
    objects.require_whole_history()
    commits = history.commits_in(objects.git, "--all", "--reflog")
    leaks = history.leaks(objects.git, commits, guard)
    findings = [
        {
            "commit": leak.commit,
            "path": leak.path and guard.safe_name(leak.path),
            "line": leak.line,
            "rule": leak.rule,
        }
        for leak in leaks
    ]
    result: Result = {"commits": len(commits), "findings": findings}
    lines = [f"{history.place(leak, guard)}: {leak.rule}" for leak in leaks]
    if allow:
        record_allowed(((digest(leak.value), leak.rule) for leak in leaks), app.store.home.allowed)
        lines.append(f"Allowed {plural(len(leaks), 'value')} on this machine.")
    elif leaks:
        advice = "Erase them with `vault-memory purge --leaks`. For false alarms, add --allow."
        result |= {"success": False, "error": f"{plural(len(leaks), 'finding')}. {advice}"}
    elif terminal.is_interactive():
        lines.append(f"Nothing found in {plural(len(commits), 'commit')}.")
    app.report(result, lines)


@click.command(hidden=True)
@click.argument("arguments", nargs=-1)
def git_hook(arguments: tuple[str, ...]) -> None:
    """What the vault's hooks fall back on when the Python that installed them is gone."""
    sys.exit(hook.main(arguments))


def _files(path: Path) -> Iterator[tuple[Path, str]]:
    """Give each file with the part of its name that would be stored."""
    if path == _STDIN or not path.is_dir():
        yield path, path.name
        return
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - {".git"})
        for file in (Path(folder, name) for name in sorted(names)):
            if file.is_file() and not file.is_symlink():
                yield file, file.relative_to(path).as_posix()


def _passages(path: Path, name: str, *, limited: bool) -> Iterator[Passage]:
    """Give a file's name, as line 0, and then its content. Raise if not all of it could be read."""
    yield Passage(name.replace("\n", " "), TEXT, 0)
    too_large = VaultError(f"It is over {limits.SCAN_BYTES:,} bytes. If it is text, scan it in parts.")
    if limited and path != _STDIN and path.stat().st_size > limits.SCAN_BYTES:
        raise too_large

    def blocks(file: IO[bytes]) -> Iterator[bytes]:
        for number, block in enumerate(blocks_of(file)):
            if limited and number * BLOCK + len(block) > limits.SCAN_BYTES:  # a pipe has no size to ask for
                raise too_large
            yield block

    with click.open_file(path, "rb") as file:
        for passage in passages(blocks(file)):
            yield passage
    if passage.form != TEXT and name.lower().endswith(MARKDOWN_SUFFIXES):
        raise VaultError("It cannot be read as text. Save this file as UTF-8.")
