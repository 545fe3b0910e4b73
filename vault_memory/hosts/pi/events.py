"""What the child does about each of the host's events."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock, Timer

from vault_memory.api import tools
from vault_memory.base import hints
from vault_memory.base.background import run as run_task
from vault_memory.base.background import start as start_task
from vault_memory.base.errors import VaultError
from vault_memory.conversations.archive import Archive, backfill
from vault_memory.hosts.pi import helper_process, slash_commands
from vault_memory.hosts.pi.conversation import PiConversation
from vault_memory.hosts.pi.rpc import Handlers
from vault_memory.hosts.pi.tool_names import PREFIX, Naming
from vault_memory.learning import background, usage
from vault_memory.learning.triggers import Conversation
from vault_memory.memory import context, standing
from vault_memory.memory.skills import read as skills
from vault_memory.sync import background as auto_sync

_BACKFILL_DELAY = 1.0  # seconds, so that the host's start has the interpreter to itself
_INDEXING_SECONDS = 3.0


class Events:
    def __init__(self, chat: PiConversation, taken: list[str]) -> None:
        self._chat, self._store = chat, chat.client.store
        self._naming = Naming.among((tool.name for tool in tools.available(chat.client)), taken)
        self._frozen: tuple[object, str] = (None, "")  # a system text, and what it was made from
        self._announced: set[str] = set()
        self._started = self._succeeded = False
        self._warming: Timer | None = None
        self._learning = Lock()
        # A subagent's parent does the upkeep.
        self._keeps_house = not os.environ.get("SELESAI_SUBAGENT_CHILD")

    @property
    def handlers(self) -> Handlers:
        events: list[Callable[..., object]] = [self.offer, self.start, self.skills, self.prompted]
        events += [self.context, self.tool, self.command, self.turn_ended, self.compacting, self.leave]
        events += [self.drain]  # what a child hands to a second one
        return {event.__name__: event for event in events}

    def offer(self) -> dict[str, object]:
        """Name the tools and commands. This needs no vault, so that they can explain a broken one."""
        described = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in tools.available(self._chat.client)
        ]
        return {
            "tools": json.loads(self._naming.applied(json.dumps(described))),
            "displaced": self._naming.displaced,
            "commands": [
                {"name": name, "description": one.summary} for name, one in slash_commands.ALL.items()
            ],
        }

    def start(self) -> None:
        self._store.prepare()
        self._started = True
        for warning in self._store.config.warnings[:1]:
            self._chat.warn_once(warning)
        if self._chat.has_dialogs:
            self._warming = _later(self._warm)
        if self._keeps_house:
            auto_sync.start(self._store)
            _later(lambda: backfill(self._store), _BACKFILL_DELAY)
            _later(self._learn)

    def skills(self) -> list[str]:
        return [str(folder) for folder in skills.host_folders(self._store, self._chat.client.caller)]

    def prompted(self, text: str, model: str) -> None:
        self._chat.model, self._started = model, True  # after a crash, we have heard no `start`
        if saved := self._conversation().prompted(text):
            self._chat.say(f"Saved as a correction ({saved}). /memory-undo takes it back.")

    def context(self, prompt: str) -> dict[str, str]:
        recalled = ""
        if context.recalls(self._store.config):
            self._await_index()
            recalled = context.recall(self._store, self._chat.client.caller, prompt).text
        return {"system": self._system_text(), "recalled": self._naming.applied(recalled)}

    def tool(self, name: str, arguments: object) -> str:
        self._store.prepare()
        self._await_index()
        result = tools.call(self._chat.client, name.removeprefix(PREFIX), arguments)
        if not result["success"]:
            raise VaultError(
                tools.for_model(result | {"error": self._naming.applied(result.get("error", ""))})
            )
        return tools.for_model(result)

    def command(self, name: str, text: str, model: str) -> str:
        self._chat.model = model
        self._store.prepare()
        return slash_commands.run(self._chat, name, text, self.context)

    def turn_ended(self, tool_calls: int) -> None:
        self._conversation().turn_ended(tool_calls)
        _later(self._index)
        _later(self._learn)

    def compacting(self) -> None:
        self._conversation().compacting()
        _later(self._learn)

    def leave(self, succeeded: bool) -> None:
        self._succeeded = succeeded

    def drain(self) -> None:
        from vault_memory.learning import worker

        worker.drain(self._store.home, {self._chat.host: self._chat.ask_model})

    def close(self) -> None:
        """The host has gone, with or without a word. Queued work outlives us on disk."""
        if not self._started:
            return
        self._conversation().shutting_down()
        self._index()
        if self._keeps_house and not self._succeeded:
            auto_sync.start(self._store)
            # Not `background.start`, which would defer to the second child, which is about to leave with us.
            if background.due(self._store.home, self._store.config):
                start_task("learning", self._store.vault, unless_locked=None)

    def _system_text(self) -> str:
        """Injected memories stay as they first were, for the provider's cache, until a rule changes."""
        config, rules = self._store.config, None
        with suppress(VaultError):  # the context warns of it
            rules = standing.read(self._store)
        if self._frozen[0] != (config, rules):
            built = context.session_start(self._store, self._chat.client.caller)
            for warning in built.warnings:
                self._chat.warn_once(warning)
            self._frozen = (config, rules), self._naming.applied(built.text)
        return self._frozen[1]

    def _conversation(self) -> Conversation:
        chat = self._chat
        return Conversation(
            home=self._store.home,
            config=self._store.config,
            host=chat.host,
            session=chat.session,
            cwd=Path(chat.cwd),
            transcript=Path(chat.transcript) if chat.transcript else None,
            command=chat.print_mode(),
        )

    def _warm(self) -> None:
        run_task("index", self._store.vault)

    def _await_index(self) -> None:
        if self._warming:
            self._warming.join()

    def _index(self) -> None:
        if self._chat.transcript and self._store.config.session_search_variant == "legacy":
            with suppress(VaultError, OSError):  # the next search catches up, or has someone to tell
                Archive(self._store).index([Path(self._chat.transcript)], _INDEXING_SECONDS)

    def _learn(self) -> None:
        """Print mode would leave in the middle of the model's answer, so there it waits for `close`."""
        chat, home = self._chat, self._store.home
        if not (chat.has_dialogs and self._keeps_house):
            return
        with self._learning, usage.noting_errors(home, "worker"):
            if background.due(home, self._store.config):
                helper_process.ask(chat, "drain")
        self._announce_proposals()

    def _announce_proposals(self) -> None:
        from vault_memory.api import proposals

        with (
            suppress(VaultError, OSError),
            hints.spelled(slash_commands.SPELLINGS),
        ):  # /memory-review explains
            news = proposals.announcement(self._chat.client)
            if news and news.ids - self._announced:
                self._announced |= news.ids
                self._chat.say(news.text)


def _later(work: Callable[[], None], seconds: float = 0) -> Timer:
    timer = Timer(seconds, work)
    timer.daemon = True
    timer.start()
    return timer
