"""The MCP server: the tools, translated for the official SDK."""

import os
import threading
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from vault_memory.api import size_limit, tools
from vault_memory.api.client import Client
from vault_memory.api.serialize import Json, response
from vault_memory.base.errors import VaultError
from vault_memory.base.text import one_line
from vault_memory.conversations.archive import backfill
from vault_memory.memory import context
from vault_memory.store import Store
from vault_memory.store.caller import Caller

# These show a model the structured result in place of the text. It would read every hit twice, once unfenced.
_TEXT_ONLY_CLIENTS = ("claude-code", "codex")

_BACKFILL_DELAY = 1.0  # seconds, so that the handshake has the interpreter to itself

Request = ServerRequestContext[Any]


def serve(store: Store, caller: Caller) -> None:
    """Answer on standard input and output until the client closes them."""
    if project_dir := os.environ.get("CLAUDE_PROJECT_DIR"):
        caller = replace(caller, cwd=Path(project_dir))

    async def list_tools(
        _request: Request, _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False),
                )
                for tool in tools.available(Client(store, caller))
            ]
        )

    async def call_tool(request: Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        client = _client_name(request)
        from_client = replace(
            caller, actor=client or caller.actor, structured=not client.startswith(_TEXT_ONLY_CLIENTS)
        )
        result = await anyio.to_thread.run_sync(
            _call, store, from_client, params.name, params.arguments or {}
        )
        reply = size_limit.reply(result, structured=from_client.structured)
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply.text)],
            structured_content=reply.fields,
            is_error=not result["success"],
        )

    async def run() -> None:
        server: Server[Any] = Server(
            "vault-memory",
            version=version("vault-memory"),
            instructions=context.policy(store.config) or None,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    timer = threading.Timer(_BACKFILL_DELAY, backfill, [store])
    timer.daemon = True  # its transactions are short, and the next process carries on
    timer.start()
    anyio.run(run)


def _call(store: Store, caller: Caller, name: str, arguments: dict[str, Any]) -> Json:
    """Whatever is wrong with the vault, the server stays up and the model is told."""
    try:
        store.prepare()
        return tools.call(Client(store, caller), name, arguments)
    except VaultError as error:
        return response(error)
    except Exception as error:  # noqa: BLE001
        return response(VaultError.unexpected(error))


def _client_name(request: Request) -> str:
    params = request.session.client_params
    return one_line(params.client_info.name, 60) if params else ""
