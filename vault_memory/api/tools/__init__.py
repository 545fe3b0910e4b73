"""The tools that models call, defined once for every front end."""

from vault_memory.api.tools import conversations, memory, size_limit, skills
from vault_memory.api.tools.definition import Result, Tool, failure
from vault_memory.base.errors import VaultError, explaining_os_errors, suggestion
from vault_memory.store import Store
from vault_memory.store.caller import Caller


def available(store: Store) -> list[Tool]:
    session_search = conversations.VARIANTS[store.config.session_search_variant]
    return [memory.ADD, memory.REPLACE, memory.REMOVE, memory.SEARCH, session_search, skills.MANAGE]


def call(store: Store, caller: Caller, name: str, arguments: object) -> Result:
    """Run a tool. A refusal is a result too, with `success` false."""
    try:
        with explaining_os_errors():
            tools = {tool.name: tool for tool in available(store)}
            if name not in tools:
                hint = suggestion(name, tools) or f" The tools are {', '.join(tools)}."
                raise VaultError(f"There is no tool of that name.{hint}")
            return tools[name].run(store, caller, tools[name].checked(arguments))
    except VaultError as error:
        return failure(error)


def for_model(result: Result) -> str:
    """Give a result as a model should read it, in a host that takes only text."""
    return size_limit.reply(result, structured=False).text
