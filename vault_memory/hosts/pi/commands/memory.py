"""The slash commands that show the vault, or add standing instructions and profile answers to it."""

from collections.abc import Iterator

from vault_memory.api import context, profile, setup, standing, status
from vault_memory.api.render import status as status_text
from vault_memory.base.text import one_line, plural, printable
from vault_memory.hosts.pi import slash_commands
from vault_memory.hosts.pi.commands.request import Request
from vault_memory.hosts.pi.dialog import PiDialog

_MAX_LISTED = 100  # core entries of each folder, and problems


def insights(request: Request) -> str:
    return printable("\n".join(_insight_lines(status.insights(request.client))))


def _insight_lines(found: status.Insights) -> Iterator[str]:
    yield f"Vault: {found.status.vault}\nProject: {found.project or 'none'}"
    for folder, entries in found.core:
        listed, usage = entries[:_MAX_LISTED], folder.usage
        yield f"\n{folder.folder.path}: {plural(usage.entries, 'entry', 'entries')}, {usage}"
        yield from (f"  {entry.id}  {one_line(entry.text, 160)}" for entry in listed)
        if unlisted := usage.entries - len(listed):
            yield f"  and {unlisted:,} more, which search finds and `vault-memory list` shows"
    yield from (f"\n{problem}" for problem in (*found.status.problems[:_MAX_LISTED], *found.status.warnings))


def preview_context(request: Request) -> str:
    parts = [text for text in request.context_for(request.text).values() if text]
    if request.text and not context.recalls(request.client.config):
        parts.append(context.RECALL_IS_OFF)
    return printable("\n\n".join(parts)) or "Nothing is added to the prompt."


def projects(request: Request) -> str:
    lines = status_text.projects(status.list_projects(request.client).projects)
    return "\n".join([*(lines or ["No project has memory yet."]), "The working folder picks the project."])


def guide(_: Request) -> str:
    commands = (f"  /{name:24}{command.summary}" for name, command in slash_commands.ALL.items())
    return "\n".join([setup.guide().guide, "", "## Commands here", "", *commands])


def pin(request: Request) -> str:
    result = standing.run(request.client, [request.text] if request.text else [])
    return request.report(
        result, standing.lines(result) or ["No standing instructions yet. Add one with /memory-pin TEXT."]
    )


def interview(request: Request) -> str:
    conversation = request.conversation
    if request.text:
        result = profile.save_answers(request.client, request.words)
        return request.report(result, [result.summary])
    if not conversation.has_dialogs:
        lines = (f"  {question.key}: {question.prompt}" for question in profile.questions(request.client))
        return "\n".join(['Answer any of these, as in /memory-interview name=Sam editor="VS Code"', *lines])
    result = profile.interview(conversation.client, PiDialog(conversation))
    refused = (printable(f"{question.label} was not saved. {reason}") for question, reason in result.refused)
    return "\n".join([f"Saved {plural(len(result.saved), 'answer')} to your profile.", *refused])
