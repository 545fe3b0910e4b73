"""Choosing what a model is shown of a conversation: the user's words, conclusions, and failures."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from typing import Literal

from vault_memory.base.text import sentences
from vault_memory.config.settings import Config
from vault_memory.conversations.transcripts.reader import Turn
from vault_memory.conversations.transcripts.steps import ToolRun
from vault_memory.learning.corrections.own_words import own_words
from vault_memory.learning.corrections.verdict import judge
from vault_memory.learning.model import prompts
from vault_memory.learning.review import failures
from vault_memory.scanner.guard import Guard

Step = Turn | ToolRun

_USER_BYTES = 3200
_PASTE_BYTES = 500
_REPLY_BYTES = 1000
_FINDING_BYTES = 400
_ERROR_BYTES = 600
_COMMAND_BYTES = 200
_ACTIONS = 4  # on each side of a correction

_NARRATION = re.compile(
    r"(?i)\W*(?:(?:ok(?:ay)?|now|next|first|then|finally|good|great|perfect)\W+)*"
    r"(?:let(?: me|['\u2019]s)\b|I(?:['\u2019]ll| will|['\u2019]m going to| need to)\b|\Z)"
)
_EXPLAINS = re.compile(
    r"(?i)\b(?:because|caused?|turns out|the reason|the (?:real )?(?:issue|problem) (?:is|was)"
    r"|requires|only works|porque|causa|weil|ursache|karena|penyebab\w*)\b|因为|原因"
)


@dataclass(frozen=True, kw_only=True)
class Passage:
    """One line of a prompt. Its texts are redacted and shortened."""

    role: Literal["user", "assistant", "failure", "action"]
    fields: Mapping[str, str]
    line: int  # in the transcript
    turn: int = 0  # the number of the user's messages up to here, without rewound ones
    time: datetime | None = None
    own_words: str = ""  # what the user typed, without pastes
    corrects: bool = False  # the user may be correcting the agent
    fetched: bool = False  # it may repeat fetched content
    notes: Mapping[str, object] = field(default_factory=dict)  # shown, but no part of what was said

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.fields.values()))

    def __str__(self) -> str:
        return prompts.json_line(role=self.role, **self.notes, **self.fields)


@dataclass(frozen=True)
class Chooser:
    guard: Guard
    config: Config
    max_bytes: int  # of one text

    def passages(self, steps: Sequence[Step], start: int) -> Iterator[Passage]:
        """Yield the passages of the steps from the position `start` on, in order."""
        chosen = [*self._messages(steps[start:]), *self._failures(steps[start:])]
        chosen += self._actions(steps[start:], {one.line for one in chosen if one.corrects})
        turn, time, fetched, state = 0, None, False, {}
        for step in steps:
            if isinstance(step, ToolRun):
                fetched |= is_fetch(step)
            else:
                turn += is_user(step)
                time = datetime.fromisoformat(step.message.timestamp) if step.message.timestamp else time
            state[step.line] = turn, time, fetched
        for one in sorted(chosen, key=lambda one: (one.line, one.role == "user")):
            turn, time, fetched = state[one.line]
            yield replace(
                one, turn=turn, time=time, fetched=fetched if one.role == "assistant" else one.fetched
            )

    def _messages(self, steps: Sequence[Step]) -> Iterator[Passage]:
        padded: list[Step | None] = [None, *steps, None]
        for before, step, after in zip(padded, steps, padded[2:], strict=False):
            if not isinstance(step, Turn):
                continue
            if is_user(step):
                yield self._user(step)
            elif text := self._conclusion(step.message.text, before, after):
                yield Passage(role="assistant", fields={"text": text}, line=step.line or 0)

    def _user(self, turn: Turn) -> Passage:
        text = self.guard.redact(turn.message.text)
        typed = text
        own = own_words(typed)
        own_lines = set(own.splitlines())
        pasted = "\n".join(line for line in text.splitlines() if line.strip() and line not in own_lines)
        fields = {"text": self._cut(text, _USER_BYTES + _PASTE_BYTES)}
        if prompts.size(pasted) > _PASTE_BYTES:
            fields = {"text": self._cut(own, _USER_BYTES), "pasted": self._cut(pasted, _PASTE_BYTES)}
        corrects = judge(typed, self.config) is not None
        return Passage(role="user", fields=fields, line=turn.line or 0, own_words=own, corrects=corrects)

    def _conclusion(self, text: str, before: Step | None, after: Step | None) -> str:
        """Return a turn's last reply. Of a remark in mid-turn, return only what explains something."""
        text = self.guard.redact(text)
        stated = " ".join(
            s for s in sentences(text) if not (_NARRATION.match(s) or s.endswith((":", "\uff1a")))
        )
        if after is None or is_user(after):
            return self._cut(text, _REPLY_BYTES) if stated or after else ""
        follows_failure = isinstance(before, ToolRun) and before.failed
        is_finding = follows_failure or _EXPLAINS.search(stated) or len(stated) > _REPLY_BYTES // 2
        return self._cut(stated, _FINDING_BYTES) if is_finding else ""

    def _failures(self, steps: Sequence[Step]) -> Iterator[Passage]:
        for failure in failures.failures([step for step in steps if isinstance(step, ToolRun)]):
            error = failures.telling_part(self.guard.redact(failure.run.output))
            fields = {
                "command": self._call(failure.run),
                "error": self._cut(error, _ERROR_BYTES),
                "then": "\n".join(map(self._call, failure.then)),
                "worked": self._call(failure.worked) if failure.worked else "",
            }
            yield Passage(role="failure", fields=fields, line=failure.line, fetched=is_fetch(failure.run))

    def _actions(self, steps: Sequence[Step], corrections: set[int]) -> Iterator[Passage]:
        """Yield what the agent last did before each correction, and first did after it."""
        starts = [position for position, step in enumerate(steps) if is_user(step)]
        for start, end in pairwise([0, *starts, len(steps)]):
            runs = [step for step in steps[start:end] if isinstance(step, ToolRun)]
            runs = [run for run in runs if not failures.is_lookup(run)] or runs
            answering = runs[:_ACTIONS] if runs and steps[start].line in corrections else []
            objected_to = runs[-_ACTIONS:] if end < len(steps) and steps[end].line in corrections else []
            for run in dict.fromkeys([*answering, *objected_to]):
                yield Passage(role="action", fields={"text": self._call(run)}, line=run.line)

    def _call(self, run: ToolRun) -> str:
        return f"{run.tool}: {self._cut(self.guard.redact(failures.command(run)), _COMMAND_BYTES)}"

    def _cut(self, redacted: str, limit: int) -> str:
        """Keep both ends of a long text. Redaction comes first: half a secret might not be recognised."""
        data, half = redacted.encode(errors="replace"), min(limit, self.max_bytes) // 2
        return (data[:half] + b" [...] " + data[-half:] if len(data) > 2 * half else data).decode(
            errors="ignore"
        )


def is_user(step: Step) -> bool:
    return isinstance(step, Turn) and step.message.role == "user"


def is_fetch(run: ToolRun) -> bool:
    """Our own tools are an MCP server's too, but return only what was scanned and kept."""
    return run.fetched and "vault_memory" not in run.tool.replace("-", "_")
