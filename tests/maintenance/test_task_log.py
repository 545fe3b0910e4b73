"""The log says when and where background work failed, and quotes nothing private."""

import pytest

from tests.support import cli, holds_anywhere, made_up_token
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.maintenance import task_log


@pytest.fixture
def place(tmp_path):
    return Home(tmp_path)


def log_of(place, error):
    with pytest.raises(type(error)), task_log.logged(place, "sync"):
        raise error
    return place.log.read_text()


def test_a_failure_is_logged_with_its_cause_and_place(place):
    error = VaultError("The model did not answer. Check llmBaseUrl.")
    error.__cause__ = FileNotFoundError(2, "Not there", "a-private-name.md")
    started, failed, stopped = log_of(place, error).splitlines()
    assert started.endswith("sync started")
    assert "sync failed: VaultError (The model did not answer) at maintenance/test_task_log.py:" in failed
    assert "caused by FileNotFoundError (No such file or directory)" in failed
    assert "private" not in failed
    assert "sync stopped after 0." in stopped
    assert place.log.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "error",
    [
        KeyError("plums ripen"),
        VaultError("No entry matches 'plums ripen'."),
        VaultError('No entry matches "plums ripen".'),
        VaultError("git commit failed: plums ripen"),
        VaultError("The model's command exited with 1. plums ripen"),
        VaultError(f"The server refused {made_up_token()}"),
    ],
)
def test_quoted_text_and_secrets_stay_out(place, error):
    text = log_of(place, error)
    assert "plums" not in text
    assert made_up_token()[4:12] not in text


def test_the_log_is_bounded(place, monkeypatch):
    monkeypatch.setattr(task_log, "_MAX_BYTES", 1000)
    for _ in range(100):
        with task_log.logged(place, "index"):
            pass
    assert 1000 < sum(file.stat().st_size for file in place.state.iterdir()) < 2200


def test_work_goes_on_when_the_log_cannot_be_written(place):
    place.log.mkdir(parents=True)
    with task_log.logged(place, "index"):
        pass


def test_a_purge_leaves_nothing_in_the_log(home, vault):
    vault.add("The client is quokkacorp")
    log_of(Home(home), VaultError("memory/the-client-is-quokkacorp.md is in the way"))
    Home(home).old_log.write_text("quokkacorp")
    (entry,) = vault.entries()
    assert cli("purge", entry.id, "--yes").returncode == 0
    assert not holds_anywhere(home, "quokkacorp")
