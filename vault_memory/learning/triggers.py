"""What a host tells us about a conversation.

An event may arrive in a hook's process that lives for milliseconds, so it counts on disk, queues
work and leaves heavy imports alone. None raises. Afterwards the host calls `background.start`, or
runs `worker.drain` in a thread.
"""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from vault_memory.base import job_queue, records
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.config import Config
from vault_memory.learning import usage
from vault_memory.learning.model import TASK_VARIABLE

_PROMPTS_BEFORE_REVIEW = 3
_PROMPTS_BETWEEN_CORRECTIONS = 3


@dataclass
class _Counters:
    prompts: int = 0
    turns: int = 0
    reviewed_at_turn: int = 0
    tool_calls: int = 0  # since the last review
    counted_bytes: int = 0  # of the transcript
    next_correction: int = 0  # the first prompt that may be one

    @property
    def user_messages(self) -> int:
        return max(self.prompts, self.turns)


@dataclass(frozen=True, kw_only=True)
class Conversation:
    home: Home
    config: Config
    host: str
    session: str
    cwd: Path
    transcript: Path | None  # it need not exist yet; without one, only corrections are learned
    command: tuple[str, ...] = ()  # the host's print mode, for when llmCommand is not set

    def prompted(self, text: str) -> str | None:
        """The user sent a message. If it was a correction, give the id under which it is now saved."""
        with usage.noting_errors(self.home, "correction"):
            if _is_side_run() or (words := _spoken(text)) is None:
                return None
            with self._counters() as counters:
                counters.prompts += 1
            if self.config.correction_detection and counters.prompts >= counters.next_correction:
                return self._learn_correction(words)
        return None

    def turn_ended(self, tool_calls: int | None = None) -> None:
        """The agent has finished answering. If the host cannot count tool calls, the transcript does."""
        if _is_side_run() or not self.config.review_enabled:
            return
        with usage.noting_errors(self.home, "review"), self._counters() as counters:
            if tool_calls is None and self.transcript:
                from vault_memory.conversations.transcripts import tool_use

                tool_calls, counters.counted_bytes = tool_use.calls(self.transcript, counters.counted_bytes)
            counters.turns += 1
            counters.tool_calls += tool_calls or 0
            if counters.user_messages >= _PROMPTS_BEFORE_REVIEW and (
                0 < self.config.nudge_interval <= counters.turns - counters.reviewed_at_turn
                or 0 < self.config.nudge_tool_calls <= counters.tool_calls
            ):
                self._request(replace(self._job, kind="review"))
                counters.reviewed_at_turn, counters.tool_calls = counters.turns, 0

    def compacting(self) -> None:
        """The host is about to compact. Transcripts keep the originals, so it need not wait for us."""
        if self.config.flush_on_compact:
            self._flush()

    def shutting_down(self) -> None:
        if self.config.flush_on_shutdown:
            self._flush()

    def _flush(self) -> None:
        if _is_side_run() or not self.config.review_enabled:
            return
        with usage.noting_errors(self.home, "flush"), self._counters() as counters:
            if counters.user_messages >= self.config.flush_min_turns:
                self._request(replace(self._job, kind="flush"))
                counters.reviewed_at_turn, counters.tool_calls = counters.turns, 0

    def _learn_correction(self, text: str) -> str | None:
        from vault_memory.learning.corrections.detection import lesson

        if not (said := lesson(text, self.config)):
            return None
        from vault_memory.learning.corrections import save

        job = replace(self._job, kind="correction")
        if not (entry := save.save(self.home, job, said)):
            return None
        self._request(replace(job, subject=entry.id))
        with self._counters() as counters:
            counters.next_correction = counters.prompts + _PROMPTS_BETWEEN_CORRECTIONS + 1
        return entry.id

    @property
    def _job(self) -> Job:
        return Job(
            host=self.host,
            session=self.session,
            cwd=str(self.cwd.absolute()),
            project=os.environ.get("VAULT_MEMORY_PROJECT", ""),
            transcript=str(self.transcript.absolute()) if self.transcript else "",
            command=list(self.command),
        )

    def _request(self, job: Job) -> None:
        from vault_memory.git.project_identity import checkout_at

        if job.transcript:
            checkout = checkout_at(self.cwd)
            job_queue.request(self.home, replace(job, checkout=str(checkout.root) if checkout else ""))

    def _counters(self) -> AbstractContextManager[_Counters]:
        self.home.vault().create()
        name = records.name_for(self.host, self.session)
        return records.editing(self.home.counters / name, _Counters)


def _spoken(prompt: str) -> str | None:
    """A prompt without injected blocks, or None if it is one of our own tasks."""
    if "<" not in prompt:
        return prompt
    from vault_memory.conversations.transcripts import noise

    return None if noise.is_background_task(prompt.lstrip()) else noise.spoken(prompt)


def _is_side_run() -> bool:
    """In a model call of ours, or in a subagent, the "user" is a program."""
    return bool(os.environ.get(TASK_VARIABLE) or os.environ.get("SELESAI_SUBAGENT_CHILD"))
