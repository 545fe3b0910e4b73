"""How Claude Code and Codex differ while they run."""

import os
import shutil
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.base.paths import claude_code_dir, codex_dir
from vault_memory.base.text import legible
from vault_memory.config import Config


@dataclass(frozen=True, kw_only=True)
class HostProfile:
    directory: Path  # of its settings
    skills: Path
    size: Callable[[str], int]  # of a hook's text, as the host counts it
    most: int  # past this size, the host cuts the text
    print_mode: Callable[[Config], tuple[str, ...]]  # asks its model, with no tools, hooks or transcript
    start_options: dict[str, object]  # for the answer to SessionStart


def profile_for(host: str) -> HostProfile:
    if host == "codex":
        return HostProfile(
            directory=codex_dir(),
            skills=Path.home() / ".agents" / "skills",
            size=lambda text: len(text.encode(errors="replace")),
            most=9600,  # 2,500 tokens, which it takes to be four bytes each
            print_mode=_codex_exec,
            start_options={},
        )
    directory = claude_code_dir()
    return HostProfile(
        directory=directory,
        skills=directory / "skills",
        size=lambda text: len(text.encode("utf-16-le", errors="replace")) // 2,
        most=10_000,
        print_mode=_claude_print,
        start_options={"reloadSkills": True},  # it has looked for skills before the links were renewed
    )


def _claude_print(config: Config) -> tuple[str, ...]:
    program = shutil.which("claude") or os.environ.get("CLAUDE_CODE_EXECPATH") or "claude"
    bare = ("--tools", "", "--strict-mcp-config", "--settings", '{"disableAllHooks":true}')
    return program, "-p", "--no-session-persistence", *bare, *_model(config)


def _codex_exec(config: Config) -> tuple[str, ...]:
    features = ("hooks", "shell_tool", "view_image", "goals", "apps", "plugins", "multi_agent")
    off = [f"features.{name}=false" for name in features]
    off.append('web_search="disabled"')
    with suppress(OSError, ValueError):
        servers = tomllib.loads(legible((codex_dir() / "config.toml").read_bytes())).get("mcp_servers", ())
        off += (f"mcp_servers.{name}.enabled=false" for name in servers)
    bare = ("--sandbox", "read-only", *(word for setting in off for word in ("-c", setting)))
    program = shutil.which("codex") or "codex"
    return program, "exec", "--ephemeral", "--skip-git-repo-check", *bare, *_model(config), "-"


def _model(config: Config) -> tuple[str, ...]:
    # Beside llmBaseUrl, the override names a model of that endpoint, which the host does not have.
    chosen = config.llm_model_override and not config.llm_base_url
    return ("--model", config.llm_model_override) if chosen else ()
