"""The tools that models call, defined once for every front end."""

from pathlib import Path

from vault_memory.api import off_record, size_limit
from vault_memory.api.client import Client
from vault_memory.api.serialize import Json, response
from vault_memory.api.tools import conversations, memory, skills
from vault_memory.api.tools.definition import Tool
from vault_memory.base.errors import VaultError, explaining_os_errors, suggestion


def available(client: Client) -> list[Tool]:
    session_search = conversations.VARIANTS[client.config.session_search_variant]
    return [memory.ADD, memory.REPLACE, memory.REMOVE, memory.SEARCH, session_search, skills.MANAGE]


def call(client: Client, name: str, arguments: object, transcript: Path | None = None) -> Json:
    """Run a tool. A refusal is a result too, with `success` false."""
    try:
        with explaining_os_errors():
            tools = {tool.name: tool for tool in available(client)}
            if name not in tools:
                hint = suggestion(name, tools) or f" The tools are {', '.join(tools)}."
                raise VaultError(f"There is no tool of that name.{hint}")
            tool = tools[name]
            checked = tool.checked(arguments)
            if tool.writes(checked):
                off_record.check_write(client, transcript, tool.saved_texts(checked))
            return response(tool.run(client, checked))
    except VaultError as error:
        return response(error)


def for_model(result: Json) -> str:
    """Return a result as a model should read it, in a host that takes only text."""
    return size_limit.reply(result, structured=False).text
