import pytest

from vault_memory import VaultError
from vault_memory.config.hosts import PROFILES, profile_for
from vault_memory.config.settings import Config
from vault_memory.conversations.transcripts.discovery import usual_folders


def test_an_unknown_host_is_an_error():
    with pytest.raises(VaultError, match="selesai, pi, claude-code, codex"):
        profile_for("unknown")


@pytest.mark.parametrize("name", PROFILES)
def test_a_hosts_variable_moves_its_transcript_folders(name, monkeypatch, tmp_path):
    host = profile_for(name)
    monkeypatch.setenv(host.directory_variable, str(tmp_path))
    assert host.directory == tmp_path
    assert all(folder.is_relative_to(tmp_path) for folder in host.transcript_folders)
    assert set(host.transcript_folders) <= set(usual_folders())


@pytest.mark.parametrize("name", PROFILES)
def test_print_mode_uses_the_model_override(name):
    command = profile_for(name).print_mode(Config(llm_model_override="small"), ["host"], "large")
    assert command[command.index("--model") + 1] == "small"
    assert "large" not in command


def test_pi_is_started_as_it_was_and_with_the_conversations_model():
    command = profile_for("pi").print_mode(Config(), ["node", "cli.js"], "large")
    assert (command[:3], command[-2:]) == (("node", "cli.js", "-p"), ("--model", "large"))
