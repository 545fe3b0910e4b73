"""What a host's profile states.

The prompt hook imports every profile, so they are plain classes: dataclasses would add 10 ms.
"""

from __future__ import annotations

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from vault_memory.base.errors import VaultError
from vault_memory.base.paths import from_variable
from vault_memory.base.process import ancestor, which
from vault_memory.base.text import json_value

if TYPE_CHECKING:
    from vault_memory.base.job_queue import Job
    from vault_memory.config.settings import Config

TASK_VARIABLE = "VAULT_MEMORY_TASK"
"""Set for a model's command. If that command is a host, our hooks and extension do nothing in it."""

Event = Literal["started", "prompted", "turn_ended", "compacting", "ended"]
"""The stages in the life cycle of a conversation."""


def is_switched_off() -> bool:
    """Tell whether VAULT_MEMORY_OFF is set, which takes the host's conversations off the record."""
    return os.environ.get("VAULT_MEMORY_OFF", "").strip().lower() not in ("", "0", "false", "no")


SYSTEM_PROMPT = "Do the task in the user's message."  # in place of a host's own, and the user's additions


class ModelChoice(NamedTuple):
    name: str = ""  # empty for the host's default
    effort: str = ""
    is_override: bool = False  # the user named it, so it may be another provider's


class Invocation(NamedTuple):
    """The arguments and the environment variables that make a host answer one prompt."""

    arguments: Sequence[str]
    variables: Mapping[str, str]


class UnknownAccountError(VaultError):
    """We cannot be sure to reach the provider and account that a conversation was held with.

    The message is a clause that can follow "because".
    """


class HostProfile(ABC):
    """Folders are properties, because environment variables can move them."""

    name: str  # as typed after `install`, and as the actor of its commits
    title: str  # as people write it
    program: str  # its command
    default_directory: str
    directory_variable: str  # the environment variable that moves `directory`
    subagent_variable = ""  # the environment variable that is set in its subagents' processes
    account_events: tuple[Event, ...]  # the events at which a conversation may get another account
    session_variables: tuple[str, ...] = ()  # in its agent's shell, the first that is set is the session

    @property
    def directory(self) -> Path:
        """The folder of the host's settings."""
        return from_variable(self.directory_variable, self.default_directory)

    @property
    @abstractmethod
    def transcript_folders(self) -> tuple[Path, ...]: ...

    @property
    def skills(self) -> Path:
        """The folder where the host looks for the user's own skills."""
        return self.directory / "skills"

    def shell_session(self) -> str | None:
        """Return the id of the conversation whose agent started this process, if this host's did."""
        return next(filter(None, map(os.environ.get, self.session_variables)), None)

    def executable(self) -> str | None:
        return which(self.program)

    @abstractmethod
    def print_mode(self, config: Config, job: Job, model: ModelChoice, folder: Path) -> Invocation:
        """Ask the job's provider once, with no tools, hooks, transcript or instruction files.

        The host will run in `folder`, which is private and temporary.
        """

    @abstractmethod
    def account(self, job: Job) -> object:
        """Return, as JSON data, all that decides where this process's print mode sends a prompt.

        It may hold keys, so it is only ever hashed.
        """

    def doubt(self, job: Job) -> str:
        """Say why print mode cannot use the account of a conversation that is starting, if it cannot."""
        return ""

    def doubt_about_past(self, job: Job) -> str:
        """The same for a past conversation, of which we know only the transcript's `provider`."""
        return "" if job.provider else "its transcript does not name its provider"

    def model_name(self, provider: str, model: str) -> str:
        """Name a model that a transcript records, as the host's --model takes it."""
        return model

    def shared_overrides(self, config: Config, job: Job) -> tuple[str, str]:
        """Return the model and the effort that are set for all hosts, unless they are meant for another."""
        return config.llm_model_override, config.llm_thinking_override or ""


class HookProfile(HostProfile):
    """A host that runs `vault-memory hook` for each event, and calls the tools through MCP."""

    events: ClassVar[Mapping[str, Event]] = {
        "SessionStart": "started",
        "UserPromptSubmit": "prompted",
        "Stop": "turn_ended",
        "PreCompact": "compacting",
        "SessionEnd": "ended",
    }
    context_limit: int  # the host truncates a hook's text that has a greater `context_size`
    start_options: ClassVar[Mapping[str, object]] = {}  # extra fields in the answer to the first event
    project_variable = ""  # the environment variable that names the folder where the host started
    hides_tool_text = False  # it shows the model a tool's structured result in place of the text
    print_arguments: tuple[str, ...]  # each starts its print mode
    mcp_client: str  # the name that it gives an MCP server

    @abstractmethod
    def calling_session(self, meta: Mapping[str, object]) -> str | None:
        """Return the id of the conversation that sent an MCP call with this `_meta`, unless it is in doubt.

        A subagent's call belongs to its parent's conversation.
        """

    @abstractmethod
    def context_size(self, text: str) -> int:
        """Measure a hook's text as the host does."""

    @abstractmethod
    def recognises(self, transcript: Path | None) -> bool:
        """Tell whether an event with this transcript can be this host's, when the hook is given no name."""

    @abstractmethod
    def read_launch(self, arguments: Sequence[str], variables: Sequence[str]) -> dict[str, Any]:
        """Return what bears on the account in the host's arguments and its variables' names."""

    def is_in_print_mode(self) -> bool:
        """Tell whether the host that runs this hook has no screen on which to show a notice."""
        found = ancestor(self.program)
        return found is not None and any(word in found[0] for word in self.print_arguments)

    def note_launch(self) -> None:
        """Keep how the host was started in our environment, where workers inherit it. It may hold a key."""
        found = ancestor(self.program)
        os.environ[self._launch_variable] = json.dumps(self.read_launch(*found) if found else {}, default=str)

    @property
    def launch(self) -> dict[str, Any]:
        return table(json_value(os.environ.get(self._launch_variable, "")))

    @property
    def _launch_variable(self) -> str:
        return f"VAULT_MEMORY_{self.program.upper()}_LAUNCH"

    def shared_overrides(self, config: Config, job: Job) -> tuple[str, str]:
        """With llmBaseUrl they are that endpoint's. PROVIDER/ID is Pi's, unless the job's model is alike."""
        is_pis = re.match(r"[\w.-]+/", config.llm_model_override) and "/" not in job.model
        return ("", "") if config.llm_base_url or is_pis else super().shared_overrides(config, job)


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def json_settings(path: Path) -> dict[str, Any]:
    from vault_memory.base.records import read_json  # the prompt hook does without it

    return read_json(path, dict)


def matching(values: Mapping[str, Any], pattern: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value and re.fullmatch(pattern, name)}


def option_values(arguments: Sequence[str], long: str, short: str = "") -> list[str]:
    """Return each value of an option, written as `--long V`, `--long=V`, `-s V` or `-sV`."""
    spellings = re.compile(rf"(?s)(?:{long}(?:=|\Z)|{short or '(?!)'}=?)(.*)")
    pairs = zip(arguments, [*arguments[1:], ""], strict=False)
    return [found[1] or following for word, following in pairs if (found := spellings.match(word))]
