"""Counting a conversation's events, saving corrections, and queueing background reviews when they are due.

Each event may arrive in a new process, so the counters are on disk. Few prompts are corrections, so the
code that saves one is imported on demand.
"""

import os
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from vault_memory.base import job_queue, records
from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.config.hosts import PROFILES, TASK_VARIABLE, Event
from vault_memory.config.settings import Config
from vault_memory.conversations.transcripts import noise, reader
from vault_memory.git.project_identity import checkout_at
from vault_memory.learning import usage
from vault_memory.learning.corrections.detection import lesson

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


@dataclass(frozen=True)
class Triggers:
    home: Home
    config: Config
    job: Job  # describes the conversation; without a transcript, only corrections are learned

    def record(self, event: Event | None, prompt: str = "", tool_calls: int | None = None) -> str | None:
        """Act on an event, and return the id of the correction that it saved, if any. Never raises."""
        if _is_user_a_program():
            return None
        config = self.config
        # A transcript keeps its compacted messages, so the host need not wait for a flush.
        flushes = {"compacting": config.flush_on_compact, "ended": config.flush_on_shutdown}.get(event or "")
        if event == "prompted":
            with usage.recording_errors(self.home, "correction"):
                return self._count_prompt(prompt)
        elif event == "turn_ended" and config.review_enabled:
            with usage.recording_errors(self.home, "review"), self._counters() as counters:
                self._count_turn(counters, tool_calls)
        elif flushes and config.review_enabled:
            with usage.recording_errors(self.home, "flush"), self._counters() as counters:
                if counters.user_messages >= config.flush_min_turns:
                    self._request_review("flush", counters)
        return None

    def _count_prompt(self, prompt: str) -> str | None:
        if "<" in prompt:  # it may be one of our own tasks, or hold injected blocks
            if noise.is_background_task(prompt.lstrip()):
                return None
            prompt = noise.spoken(prompt)
        with self._counters() as counters:
            counters.prompts += 1
        may_correct = self.config.correction_detection and counters.prompts >= counters.next_correction
        lesson_text = lesson(prompt, self.config) if may_correct else None
        return self._learn_correction(lesson_text) if lesson_text else None

    def _count_turn(self, counters: _Counters, calls: int | None) -> None:
        if calls is None and (transcript := self.job.transcript):
            calls, counters.counted_bytes = reader.count_tool_calls(transcript, counters.counted_bytes)
        counters.turns += 1
        counters.tool_calls += calls or 0
        if counters.user_messages >= _PROMPTS_BEFORE_REVIEW and (
            0 < self.config.nudge_interval <= counters.turns - counters.reviewed_at_turn
            or 0 < self.config.nudge_tool_calls <= counters.tool_calls
        ):
            self._request_review("review", counters)

    def _request_review(self, kind: Literal["review", "flush"], counters: _Counters) -> None:
        self._request(replace(self.job, kind=kind))
        counters.reviewed_at_turn, counters.tool_calls = counters.turns, 0

    def _learn_correction(self, lesson_text: str) -> str | None:
        from vault_memory.learning.learner import save_correction

        job = replace(self.job, kind="correction")
        if not (entry := save_correction(self.home, job, lesson_text)):
            return None
        self._request(replace(job, subject=entry.id))
        with self._counters() as counters:
            counters.next_correction = counters.prompts + _PROMPTS_BETWEEN_CORRECTIONS + 1
        return entry.id

    def _request(self, job: Job) -> None:
        if job.transcript:
            checkout = checkout_at(Path(job.cwd))
            root = str(checkout.root) if checkout else ""
            job_queue.request(self.home, replace(job, checkout=root, requested=time.time()))

    def _counters(self) -> AbstractContextManager[_Counters]:
        self.home.vault().create()
        name = records.name_for(self.job.host, self.job.session)
        return records.editing(self.home.counters / name, _Counters)


def _is_user_a_program() -> bool:
    """Tell whether this process belongs to one of our own model calls, or to a subagent."""
    variables = (TASK_VARIABLE, *(host.subagent_variable for host in PROFILES.values()))
    return any(map(os.environ.get, variables))
