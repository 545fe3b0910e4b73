"""Running an installed hook and server as a host would, for `doctor`."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from vault_memory.api.doctor import Findings
from vault_memory.base.paths import Home
from vault_memory.base.text import one_line, plural

_SECONDS = 30


def hook(command: str) -> Findings:
    # After a compaction a hook gives the context, but starts no sync.
    event = {"hook_event_name": "SessionStart", "source": "compact", "cwd": os.sep}
    try:
        done = subprocess.run(
            ["sh", "-c", command],
            input=json.dumps(event).encode(),
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
        answer = json.loads(done.stdout)
    except (subprocess.TimeoutExpired, ValueError):
        yield "problem", f"the hook gave no answer that the host could read within {_SECONDS} seconds"
        return
    if output := answer.get("hookSpecificOutput"):
        yield "ok", f"the hook gives {plural(len(output['additionalContext']), 'character')} of context"
    else:
        yield "problem", f"the hook failed. {answer.get('systemMessage')}"


def server(entry: dict[str, Any], home: Home, host: str) -> Findings:
    import anyio
    from mcp import Client, StdioServerParameters

    remedy = f"Run `vault-memory install {host}`."
    variables = entry.get("env", {})
    theirs = variables.get("VAULT_MEMORY_HOME")
    if theirs and Path(theirs).resolve() != home.root.resolve():
        yield "warning", f"it uses the memory in {theirs}, not this one. {remedy}"

    async def ask() -> tuple[int, Any]:
        parameters = StdioServerParameters(
            command=entry["command"], args=entry["args"], env=os.environ | variables, cwd=os.sep
        )
        with anyio.fail_after(_SECONDS):
            async with Client(parameters) as client:
                offered = await client.list_tools()
                return len(offered.tools), await client.call_tool("skill_manage", {"action": "view"})

    try:
        tools, result = anyio.run(ask)
    except Exception:  # noqa: BLE001  (the SDK raises groups of its own and the system's errors)
        yield "problem", f"the MCP server did not answer. {remedy}"
        return
    if result.is_error:
        yield "problem", f"the MCP server cannot read the vault: {one_line(result.content[0].text, 300)}"
    else:
        yield "ok", f"the MCP server offers {plural(tools, 'tool')}, and answers from the vault"
