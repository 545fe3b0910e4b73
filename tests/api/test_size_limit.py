"""Whatever a tool returns, a host is sent at most 50 KB."""

import json

import pytest

from tests.support import write
from vault_memory.api import size_limit
from vault_memory.api.tools import for_model
from vault_memory.base.text import fenced

HUGE = '数据 "x"\n' * 20_000


@pytest.mark.parametrize("structured", [True, False])
@pytest.mark.parametrize(
    "fields",
    [
        {"output": fenced(HUGE), "hits": [{"id": "a", "text": HUGE}] * 20},
        {"output": fenced("short"), "files": ["a/long/file/name.txt"] * 9_000, "warnings": [HUGE] * 9},
        {"error": HUGE, "entries": [HUGE] * 300},
    ],
    ids=["output", "lists", "error"],
)
def test_a_result_that_is_too_large_is_cut_and_says_so(fields, structured):
    reply = size_limit.reply({"success": True, **fields}, structured=structured)
    assert len(json.dumps([reply.text, reply.fields], ensure_ascii=False).encode()) < 50_000
    assert "cut to fit 50 KB" in reply.text
    assert reply.text.count("</memory-context>") == ("output" in fields)
    assert not structured or fields.keys() <= reply.fields.keys()


def test_a_small_result_is_untouched():
    result = {"success": True, "output": fenced("kiwi"), "hits": [{"text": "kiwi " * 3000}]}
    assert size_limit.reply(result, structured=True) == size_limit.ToolReply(fenced("kiwi"), result)


def test_a_long_skill_is_read_in_pages(vault):
    body = "\n".join(f"{n}. Tighten bolt {n} by a quarter turn." for n in range(1500))
    write(vault.path, "skills/bolts/SKILL.md", f"---\nname: bolts\ndescription: Tighten them\n---\n{body}")
    view = {"action": "view", "skill_id": "bolts"}
    first = vault.call("skill_manage", view)
    assert f"pass offset {first['next_offset']}" in for_model(first)
    assert first["body"] == body
    assert (
        body[first["next_offset"] :]
        in vault.call("skill_manage", view | {"offset": first["next_offset"]})["output"]
    )
