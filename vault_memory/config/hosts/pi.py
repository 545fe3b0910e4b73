"""The profiles of Pi and of Selesai, which is built on Pi. Both load our extension."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.base import resources
from vault_memory.base.paths import AGENT_DIR, from_variable
from vault_memory.config.hosts.profile import (
    SYSTEM_PROMPT,
    HostProfile,
    Invocation,
    ModelChoice,
    json_settings,
    matching,
    table,
)

if TYPE_CHECKING:
    from vault_memory.base.job_queue import Job
    from vault_memory.config.settings import Config

_ACCOUNT_VARIABLES = (
    r".*_(API_KEY|O?AUTH_TOKEN|BASE_URL)|(HF|COPILOT_GITHUB)_TOKEN|(AWS|AZURE|GOOGLE|CLOUDFLARE)_.*"
)
_ISOLATION = ("session", "extensions", "tools", "skills", "prompt-templates", "context-files")


class Pi(HostProfile):
    name = "pi"
    title = "Pi"
    program = "pi"
    account_events = ("prompted",)
    default_directory = "~/.pi/agent"
    directory_variable = "PI_CODING_AGENT_DIR"
    transcripts_variable = "PI_CODING_AGENT_SESSION_DIR"
    subagent_variable = "SELESAI_SUBAGENT_CHILD"  # Selesai also loads the extensions installed in Pi
    bundles_hermes = False  # pi-hermes-memory is always loaded
    session_variables = ("PI_SESSION_ID",)

    @property
    def transcript_folders(self) -> tuple[Path, ...]:
        default = self.directory / "sessions"
        return default, from_variable(self.transcripts_variable, default)

    def shell_session(self) -> str | None:
        """A host that is built on Pi may set Pi's variables, so the transcript's folder must match too."""
        transcript = Path(os.environ.get("PI_SESSION_FILE", ""))
        return (
            super().shell_session() if any(map(transcript.is_relative_to, self.transcript_folders)) else None
        )

    def print_mode(self, config: Config, job: Job, model: ModelChoice, folder: Path) -> Invocation:
        """Without the conversation's extensions, a name may lead to another address, so guard.js checks."""
        extensions = [*config.child_extension_paths, str(resources.HOOKS / "pi" / "guard.js")]
        options = [
            ("--system-prompt", SYSTEM_PROMPT),
            ("--append-system-prompt", " "),  # in place of APPEND_SYSTEM.md
            ("--model", model.name),
            ("--thinking", model.effort),
            *(("--extension", os.path.expanduser(path)) for path in extensions),  # noqa: PTH111
        ]
        words = (word for flag, value in options if value for word in (flag, value))
        arguments = ["-p", *(f"--no-{name}" for name in _ISOLATION), *words]
        return Invocation(arguments, {"VAULT_MEMORY_MODEL": json.dumps(self.wanted(job, model))})

    @staticmethod
    def wanted(job: Job, model: ModelChoice) -> dict[str, object]:
        """Describe the model that the extension may call. It is `Wanted` in types.d.ts."""
        return {
            "name": model.name,
            "endpoint": job.endpoint,
            "anywhere": model.is_override or not job.endpoint,
        }

    def account(self, job: Job) -> object:
        providers = table(json_settings(self.directory / "models.json").get("providers"))
        definition = matching(table(providers.get(job.provider)), "baseUrl|apiKey|headers")
        login = table(json_settings(self.directory / "auth.json").get(job.provider))
        login = matching(login, "key|accountId|email|projectId|enterpriseUrl")  # tokens are renewed
        named = re.findall(r"\w+", str([definition, login]))  # a key may be a variable's name
        return [job.provider, definition, login, matching(os.environ, "|".join([_ACCOUNT_VARIABLES, *named]))]

    def model_name(self, provider: str, model: str) -> str:
        return f"{provider}/{model}" if provider and model else ""


class Selesai(Pi):
    name = "selesai"
    title = "Selesai"
    program = "selesai"
    directory_variable, default_directory = AGENT_DIR
    transcripts_variable = "SELESAI_CODING_AGENT_SESSION_DIR"
    bundles_hermes = True
