import json

import pytest

from vault_memory import VaultError
from vault_memory.hosts.hook.event import parse


def event(transcript):
    return json.dumps({"hook_event_name": "Stop", "transcript_path": transcript}).encode()


@pytest.mark.parametrize(("transcript", "host"), [("rollout-1.jsonl", "codex"), ("1.jsonl", "claude-code")])
def test_a_host_that_is_not_named_is_recognised_by_its_transcript(transcript, host):
    parsed = parse(event(transcript), "")
    assert (parsed.host.name, parsed.kind) == (host, "turn_ended")


@pytest.mark.parametrize(("transcript", "name"), [("1.jsonl", "unknown"), ("1.jsonl", "pi"), ("1.db", "")])
def test_an_unknown_host_is_an_error(transcript, name):
    with pytest.raises(VaultError, match="claude-code or codex"):
        parse(event(transcript), name)
