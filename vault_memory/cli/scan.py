"""Commands that look for secrets."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from vault_memory import limits
from vault_memory.cli import terminal
from vault_memory.cli.app import App, Result, command
from vault_memory.errors import VaultError
from vault_memory.git.objects import Objects
from vault_memory.git.repository import Repository
from vault_memory.scanner import history, hook
from vault_memory.text import counted, decode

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
    Values are never printed. Exits with 1 if anything is found.
    """
    if past and paths:
        raise click.UsageError("--history scans the whole vault, and takes no paths.")
    if past:
        _scan_history(app, allow)
        return
    if allow and not paths:
        raise click.UsageError("Name the file that holds the false alarm, or give - and pipe the text in.")
    store = app.store if allow or not paths else app.unprepared_store
    guard = store.guard
    files = [item for path in paths or (store.home.vault,) for item in _files(path)]
    findings = []
    for path, name in terminal.progress(files, "Scanning"):
        for text, is_name in ((name, True), (_text(path), False)):
            found = guard.allow(text, store.home.allowed) if allow else guard.findings(text)
            findings += [
                {"path": guard.shown(str(path)), "line": 0 if is_name else item.line, "rule": item.rule}
                for item in found
            ]

    result: Result = {"files": len(files), "findings": findings}
    lines = [f"{item['path']}:{item['line'] or 'name'}: {item['rule']}" for item in findings]
    if allow:
        lines.append(f"Allowed {counted(len(findings), 'value')} on this machine.")
    elif findings:
        result |= {
            "success": False,
            "error": f"{counted(len(findings), 'finding')}. For false alarms, add --allow.",
        }
    elif terminal.is_interactive():
        lines.append(f"Nothing found in {counted(len(files), 'file')}.")
    app.report(result, lines)


def _scan_history(app: App, allow: bool) -> None:
    guard, objects = app.store.guard, Objects(Repository(app.store.home.vault))
    objects.require_whole_history()
    commits = history.commits_in(objects.git, "--all", "--reflog")
    leaks = history.leaks(objects.git, commits, guard)
    findings = [
        {
            "commit": leak.commit,
            "path": leak.path and guard.shown(leak.path),
            "line": leak.line,
            "rule": leak.rule,
        }
        for leak in leaks
    ]
    result: Result = {"commits": len(commits), "findings": findings}
    lines = [f"{history.place(leak, guard)}: {leak.rule}" for leak in leaks]
    if allow:
        history.allow(leaks, app.store.home.allowed)
        lines.append(f"Allowed {counted(len(leaks), 'value')} on this machine.")
    elif leaks:
        advice = "Erase them with `vault-memory purge --leaks`. For false alarms, add --allow."
        result |= {"success": False, "error": f"{counted(len(leaks), 'finding')}. {advice}"}
    elif terminal.is_interactive():
        lines.append(f"Nothing found in {counted(len(commits), 'commit')}.")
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


def _text(path: Path) -> str:
    with click.open_file(path, "rb") as file:
        data = file.read(limits.SCAN_BYTES + 1)
    if len(data) > limits.SCAN_BYTES:
        raise VaultError(f"{path} is over {limits.SCAN_BYTES:,} bytes. Leave it out, or scan it in parts.")
    return decode(data)
