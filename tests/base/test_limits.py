"""Under a cap on memory and processor time, input at each stated limit works and input past it is refused."""

import json
import resource
import subprocess

import pytest

from tests.support import COMMAND, write
from vault_memory.base import limits

FAR = 50


def capped(*arguments, stdin=""):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    command = [*COMMAND, *map(str, arguments), "--json"]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, preexec_fn=cap)
    return json.loads(done.stdout)


def words(length):
    return ("kiwi lime " * length)[: length - 1] + "."


@pytest.mark.parametrize(
    ("tool", "name", "limit", "make"),
    [
        ("memory_add", "content", limits.ENTRY_CHARS, words),
        ("memory_add", "failure_reason", limits.REASON_CHARS, words),
        ("memory_add", "tags", limits.TAGS, lambda count: [f"t{number}" for number in range(count)]),
        ("memory_add", "tags", limits.LABEL_CHARS, words),
        ("memory_search", "query", limits.QUERY_CHARS, words),
    ],
)
def test_a_tools_input(vault, tool, name, limit, make):
    vault.add("kiwi")
    usual = {"target": "failure", "content": "lime", "tier": "extended"} if tool == "memory_add" else {}
    results = [
        capped("tool", tool, "-", stdin=json.dumps(usual | {name: make(n)})) for n in (limit, limit + 1)
    ]
    assert [result["success"] for result in results] == [True, False]
    assert f"{limit:,}" in results[1]["error"]


def test_files_and_standard_input(vault, tmp_path):
    depth = limits.FRONT_MATTER_DEPTH - 1
    write(vault.path, "memory/deepest.md", f"---\na: {'[' * depth}{']' * depth}\n---\nkiwi")
    write(vault.path, "memory/deep.md", f"---\na: {'[' * depth * FAR}\n---\nkiwi")
    write(vault.path, "memory/front.md", f"---\na: {words(limits.FRONT_MATTER_CHARS * 2)}\n---\nkiwi")
    write(vault.path, "memory/long.md", words(limits.ENTRY_CHARS + 1))
    with write(vault.path, "memory/huge.md", "").open("wb") as file:
        file.truncate(limits.SCAN_BYTES * FAR)
    status = capped("status")
    assert status["entry_count"] == 1
    assert [problem["path"][7:-3] for problem in status["problems"]] == ["deep", "front", "huge", "long"]
    assert f"{limits.SCAN_BYTES:,}" in capped("scan", vault.path / "memory/huge.md")["error"]
    assert f"{limits.FILE_BYTES:,}" in capped("add", "-", stdin=words(limits.FILE_BYTES + 1))["error"]
