import os
import select
import subprocess
import time

import pyte
import pytest

from tests.support import COMMAND, cli, cli_json, write
from vault_memory.memory.skills import read

pty = pytest.importorskip("pty")


class Terminal:
    """The command on a real pseudo-terminal, with its screen as a person would see it."""

    def __init__(self, cwd):
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)
        self._master, slave = pty.openpty()
        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = subprocess.Popen(
            [*COMMAND, "skills"], stdin=slave, stdout=slave, stderr=slave, cwd=cwd, env=env
        )
        os.close(slave)

    def press(self, keys, then=""):
        os.write(self._master, keys.encode())
        deadline = time.monotonic() + 60
        while then not in (text := "\n".join(self._screen.display)):
            assert time.monotonic() < deadline, text
            if select.select([self._master], [], [], 0.1)[0]:
                self._stream.feed(os.read(self._master, 65536))

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)


@pytest.fixture
def terminal(vault, caller):
    for folder, body in {
        "skills/alpha": "First steps",
        "skills/beta": "Compress with zstd",
        "skills/gamma": "Third steps",
        "projects/orchard/skills/alpha": "The project's own",
    }.items():
        write(vault.path, f"{folder}/SKILL.md", f"---\ndescription: About it\n---\n{body}")
    opened = Terminal(caller.cwd)
    yield opened
    opened.close()


def test_the_manager_searches_previews_moves_and_deletes(terminal, store):
    terminal.press("", then="q quit")
    terminal.press("/compressing", then="Search: compressing")
    terminal.press("", then="Compress with zstd")
    terminal.press("\r", then="q quit")
    terminal.press(" ", then="> [x] global:beta")
    terminal.press("\x1b", then="4 of 4")
    terminal.press("/global:alpha\r ", then="2 marked")
    terminal.press("p", then="Moved 1 skill. alpha: project:orchard:alpha already exists.")
    terminal.press("d", then="Delete 1 skill (alpha)? y/N")
    terminal.press("\r", then="q quit")
    assert len(read.list_skills(store)) == 4
    terminal.press("dy", then="Deleted 1 skill.")
    terminal.press("q")
    assert terminal.process.wait(60) == 0
    left = ["global:gamma", "project:orchard:alpha", "project:orchard:beta"]
    assert [skill.id for skill in read.list_skills(store)] == left


def test_plain_commands_serve_scripts(vault, caller):
    made = cli_json("skills", "create", "Cut release", "-", "--description", "Ship it", stdin="Tag it")
    assert made["skillId"] == "global:cut-release"
    assert cli_json("skills", "patch", "cut-release", "Pitfalls", "- No Fridays")["version"] == 2
    assert cli("skills", "search", "friday").stdout == "global:cut-release\tShip it\n"

    moved = cli_json("skills", "move", "missing", "cut-release", "--to", "project", cwd=caller.cwd)
    assert [one["success"] for one in moved["results"]] == [False, True]
    assert cli("skills").stdout == "project:orchard:cut-release\tShip it\n"
    assert cli("skills", "show", "project:orchard:cut-release").stdout.endswith("## Pitfalls\n- No Fridays\n")
    assert cli("skills", "delete", "project:orchard:cut-release").returncode == 0
    assert cli_json("skills", "list")["skills"] == []
