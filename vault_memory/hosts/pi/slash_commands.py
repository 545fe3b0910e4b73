"""The slash commands. Each gives the text to show, or raises."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line, plural, printable
from vault_memory.hosts.pi import helper_process, run_cli
from vault_memory.hosts.pi.conversation import PiConversation
from vault_memory.memory import context, profile
from vault_memory.memory.entries import read
from vault_memory.store import projects
from vault_memory.store.read.catalog import Scope

_LISTED = 100  # core entries of each folder


@dataclass(frozen=True)
class Request:
    chat: PiConversation
    text: str  # what was typed after the name
    injected: Callable[[str], Mapping[str, str]]  # what the model is given with a prompt


@dataclass(frozen=True)
class Command:
    summary: str
    run: Callable[[Request], str]


def _insights(request: Request) -> str:
    from vault_memory.api import status
    from vault_memory.api.client import Client

    store, caller = request.chat.store, request.chat.caller
    found, project = status.status(Client(store, caller)), projects.current(store, caller)

    def lines() -> Iterator[str]:
        yield f"Vault: {store.vault.root}\nProject: {project.name if project else 'none'}"
        for tally in found.folders:
            usage = tally.usage
            if tally.folder.project in (None, project and project.name):
                core = read.entries(store, Scope.of(tally.folder, "core")).entries
                core.sort(key=lambda entry: entry.updated, reverse=True)
                yield f"\n{tally.folder.path}: {plural(usage.entries, 'entry', 'entries')}, {usage}"
                yield from (f"  {entry.id}  {one_line(entry.text, 160)}" for entry in core[:_LISTED])
                if unlisted := usage.entries - len(core[:_LISTED]):
                    yield f"  and {unlisted:,} more, which search finds and `vault-memory list` shows"
        yield from (f"\n{trouble}" for trouble in (*found.problems[:_LISTED], *found.warnings))

    return printable("\n".join(lines()))


def _preview_context(request: Request) -> str:
    parts = [text for text in request.injected(request.text).values() if text]
    if request.text and not context.recalls(request.chat.store.config):
        parts.append("A prompt adds memories only after `vault-memory config set memoryMode recall`.")
    return printable("\n\n".join(parts)) or "Nothing is added to the prompt."


def _interview(request: Request) -> str:
    chat = request.chat
    if request.text:
        return run_cli.run(chat, "interview", *(f"--answer={pair}" for pair in run_cli.words(request.text)))
    known = profile.answers(chat.store)
    asked = {
        question: question.text + (f" [{one_line(now, 60)}]" if (now := known.get(question.key)) else "")
        for question in profile.QUESTIONS
    }
    if not chat.has_dialogs:
        lines = (f"  {question.key}: {text}" for question, text in asked.items())
        return "\n".join(['Answer any of these, as in /memory-interview name=Sam editor="VS Code"', *lines])

    saved, refused = 0, []
    for number, (question, text) in enumerate(asked.items(), start=1):
        if (answer := chat.input(f"{number}/{len(asked)} {text} (Enter skips)")) is None:
            break
        try:
            saved += bool(answer.strip() and profile.save(chat.store, chat.caller, question, answer).commit)
        except VaultError as error:
            refused.append(printable(f"{question.label} was not saved. {error}"))
    return "\n".join([f"Saved {plural(saved, 'answer')} to your profile.", *refused])


def _skills(request: Request) -> str:
    from vault_memory.hosts.pi import skills

    return skills.manage(request.chat, request.text)


def _consolidate(request: Request) -> str:
    with request.chat.busy("Consolidating memory…"):
        return str(helper_process.ask(request.chat, "consolidate", target=request.text))


def _review(request: Request) -> str:
    from vault_memory.hosts.pi import review

    return review.review(request.chat, request.text)


def _pin(request: Request) -> str:
    printed = run_cli.run(request.chat, "pin", "--", request.text or "list")
    return printed or "No standing instructions yet. Add one with /memory-pin TEXT."


def _projects(request: Request) -> str:
    listed = run_cli.run(request.chat, "projects") or "No project has memory yet."
    return f"{listed}\nThe working folder picks the project."


def _sync_markdown(request: Request) -> str:
    with request.chat.busy("Indexing memory…"):
        indexed = run_cli.run(request.chat, "reindex")  # first, since `commit` fails on a withheld file
        return f"{run_cli.run(request.chat, 'commit')}\n{indexed}"


def _undo(request: Request) -> str:
    printed = _same_as("undo", status="Undoing…")(request)
    return printed.replace("To redo: vault-memory undo", "To redo: /memory-undo")


def _guide(request: Request) -> str:
    lines = (f"  /{name:24}{command.summary}" for name, command in ALL.items())
    return "\n".join([run_cli.run(request.chat, "guide"), "", "## Commands here", "", *lines])


def _same_as(*command: str, status: str) -> Callable[[Request], str]:
    def through_the_shell(request: Request) -> str:
        with request.chat.busy(status):
            return run_cli.run(request.chat, *command, *run_cli.words(request.text))

    return through_the_shell


ALL = {
    "memory-insights": Command("Show the vault's memory, profile and current project", _insights),
    "memory-preview-context": Command("Show what the vault adds to a prompt", _preview_context),
    "memory-pin": Command("Set the vault's standing rules: TEXT, list, remove N, clear", _pin),
    "memory-interview": Command("Fill your profile in the vault with seven answers", _interview),
    "memory-skills": Command("Search, move and delete the vault's skills", _skills),
    "memory-consolidate": Command("Propose merging and retiring the vault's entries", _consolidate),
    "memory-review": Command("Accept or reject changes proposed for the vault", _review),
    "memory-undo": Command("Reverse the vault's last change, or a commit", _undo),
    "memory-sync": Command("Sync the vault with your git remote", _same_as("sync", status="Syncing memory…")),
    "memory-sync-markdown": Command("Commit hand edits to the vault, and rebuild its index", _sync_markdown),
    "memory-index-sessions": Command(
        "Index all past conversations for the vault's search",
        _same_as("sessions", "index", status="Indexing conversations…"),
    ),
    "memory-switch-project": Command("List the vault's projects", _projects),
    "learn-memory-tool": Command("Explain how the vault works", _guide),
}
