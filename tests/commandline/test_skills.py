import os
import select
import subprocess
import time
from datetime import UTC, datetime, timedelta, timezone

import pyte
import pytest

from tests.support import COMMAND, cli, cli_json, write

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


def skill_ids():
    return [skill["skillId"] for skill in cli_json("skills", "list")["skills"]]


@pytest.fixture
def orchard(tmp_path):
    (tmp_path / "orchard").mkdir()
    return tmp_path / "orchard"


@pytest.fixture
def terminal(vault, orchard):
    for folder, body in {
        "skills/alpha": "First steps",
        "skills/beta": "Compress with zstd",
        "skills/gamma": "Third steps",
        "projects/orchard/skills/alpha": "The project's own",
    }.items():
        write(vault.path, f"{folder}/SKILL.md", f"---\ndescription: About it\n---\n{body}")
    opened = Terminal(orchard)
    yield opened
    opened.close()


def test_the_manager_searches_previews_moves_and_deletes(terminal):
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
    assert len(skill_ids()) == 4
    terminal.press("dy", then="Deleted 1 skill.")
    terminal.press("q")
    assert terminal.process.wait(60) == 0
    left = ["global:gamma", "project:orchard:alpha", "project:orchard:beta"]
    assert skill_ids() == left


def test_plain_commands_serve_scripts(vault, orchard):
    made = cli_json("skills", "create", "Cut release", "-", "--description", "Ship it", stdin="Tag it")
    assert made["skillId"] == "global:cut-release"
    assert cli_json("skills", "patch", "cut-release", "Pitfalls", "- No Fridays")["version"] == 2
    assert cli("skills", "search", "friday").stdout == "global:cut-release\tShip it\n"

    moved = cli_json("skills", "move", "missing", "cut-release", "--to", "project", cwd=orchard)
    assert [one["success"] for one in moved["results"]] == [False, True]
    assert cli("skills").stdout == "project:orchard:cut-release\tShip it\n"
    assert cli("skills", "show", "project:orchard:cut-release").stdout.endswith("## Pitfalls\n- No Fridays\n")
    assert cli("skills", "delete", "project:orchard:cut-release").returncode == 0
    assert cli_json("skills", "list")["skills"] == []


@pytest.mark.parametrize("hours", [13, -12])  # at any moment, one of these is on another day than UTC
def test_a_new_skill_states_the_local_day(vault, hours):
    call = (
        '{"action": "create", "name": "deploy", "description": "Deploy the site", "scope": "global",'
        ' "content": "Run the script."}'
    )
    before = datetime.now(UTC)
    assert cli_json("tool", "skill_manage", call, env={"TZ": f"HERE{-hours:+}"})["success"]
    days = {f"{at.astimezone(timezone(timedelta(hours=hours))):%F}" for at in (before, datetime.now(UTC))}
    text = (vault.path / "skills/deploy/SKILL.md").read_text()
    assert any(f'created: "{day}"' in text for day in days)
