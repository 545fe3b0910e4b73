"""A command that reads a prompt on standard input and answers on standard output."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from vault_memory.base.process import split_command, supervised
from vault_memory.base.text import plain_newlines
from vault_memory.config.hosts import TASK_VARIABLE
from vault_memory.learning.model import ANSWER_BYTES, ModelError, ModelReply


def ask(argv: Sequence[str], prompt: str, seconds: float) -> ModelReply:
    """Run the command in an empty folder, so that a host loads no project's settings or extensions."""
    # The streams are files, because a grandchild that kept a pipe open would keep us waiting.
    with (
        TemporaryDirectory(prefix="vault-memory-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
        ExitStack() as running,
    ):
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        streams, env = {"stdin": stdin, "stdout": stdout, "stderr": stderr}, os.environ | {TASK_VARIABLE: "1"}
        try:
            if len(argv) == 1:  # the setting may hold the whole command as one text
                argv = split_command(argv[0]) or argv
            words = [os.path.expanduser(word) for word in argv]  # noqa: PTH111  (pathlib may raise)
            process = running.enter_context(supervised(words, cwd=folder, env=env, **streams))
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot run the model's command: {error}. Check llmCommand.") from error
        if code := _wait(process, seconds, (stdout, stderr)):
            last_line = (_text(stderr) or _text(stdout)).rpartition("\n")[2]
            raise ModelError(f"The model's command exited with {code}. {last_line}")
        return ModelReply(_text(stdout))


def _wait(process: subprocess.Popen[bytes], seconds: float, outputs: Sequence[IO[bytes]]) -> int:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
        if any(os.fstat(output.fileno()).st_size > ANSWER_BYTES for output in outputs):
            raise ModelError.oversized()
        if process.returncode is not None:
            return process.returncode
        if time.monotonic() >= deadline:
            raise ModelError.timed_out(seconds)


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return plain_newlines(output.read(ANSWER_BYTES).decode(errors="replace")).strip()
