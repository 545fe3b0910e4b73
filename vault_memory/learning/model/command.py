"""A command that reads a prompt on standard input and answers on standard output."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import psutil

from vault_memory.base.text import plain_newlines
from vault_memory.config import Config
from vault_memory.learning.model import ANSWER_BYTES, TASK_VARIABLE, ModelError, ModelReply


def pi_options(config: Config) -> list[str]:
    """What the print mode of Pi or Selesai needs in order to follow the settings, and not to load us."""
    chosen = [("--model", config.llm_model_override), ("--thinking", config.llm_thinking_override)]
    chosen += (("--extension", os.path.expanduser(path)) for path in config.child_extension_paths)  # noqa: PTH111
    given = [word for flag, value in chosen if value for word in (flag, value)]
    return ["-p", "--no-session", "--no-extensions", "--no-tools", *given]


def ask(argv: Sequence[str], prompt: str, seconds: float) -> ModelReply:
    """Run in an empty folder, so that a host finds no project's settings or extensions to load."""
    # Files, because a grandchild that kept a pipe open would keep us waiting.
    with (
        TemporaryDirectory(prefix="vault-memory-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as stdin,
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
        _mortal_group() as group,
    ):
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                _words(argv),
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=os.environ | {TASK_VARIABLE: "1"},
                process_group=group,
            )
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot run the model's command: {error}. Check llmCommand.") from error
        try:
            code = _wait(process, seconds, (stdout, stderr))
        finally:
            _end(process)
        if code:
            last_line = (_text(stderr) or _text(stdout)).rpartition("\n")[2]
            raise ModelError(f"The model's command exited with {code}. {last_line}")
        return ModelReply(_text(stdout))


def _words(argv: Sequence[str]) -> list[str]:
    """People also write the whole command as one text."""
    if len(argv) == 1 and not shutil.which(os.path.expanduser(argv[0])):  # noqa: PTH111
        argv = shlex.split(argv[0]) or argv
    return [os.path.expanduser(word) for word in argv]  # noqa: PTH111  (pathlib raises for an unknown user)


@contextmanager
def _mortal_group() -> Iterator[int | None]:
    """A process group that dies when we leave, or are killed: its leader waits for our pipe to close."""
    if sys.platform == "win32":
        yield None
        return
    leader = subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -s KILL 0"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    try:
        yield leader.pid
    finally:
        leader.communicate()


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
            raise ModelError.late(seconds)


def _end(process: subprocess.Popen[bytes]) -> None:
    """End a command that still runs, with the descendants that have left its group."""
    if process.poll() is None:
        with suppress(psutil.Error):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        process.kill()
        process.wait()


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return plain_newlines(output.read(ANSWER_BYTES).decode(errors="replace")).strip()
