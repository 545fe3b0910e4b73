"""The log says when and where background work failed, and quotes nothing private."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import cli, holds_anywhere, made_up_token
from vault_memory.base import files, task_log
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home


@pytest.fixture
def place(tmp_path):
    return Home(tmp_path)


def log_of(place, error):
    with pytest.raises(type(error)), task_log.logged(place, "sync"):
        raise error
    return place.log.read_text()


def test_a_failure_is_logged_with_its_cause_and_place(place):
    cause = FileNotFoundError(2, "Not there", "a-private-name.md")
    with pytest.raises(VaultError), task_log.logged(place, "sync"):
        raise VaultError("The model did not answer. Check llmBaseUrl.") from cause
    started, failed, stopped = place.log.read_text().splitlines()
    assert started.endswith("sync started")
    assert "sync failed: VaultError (The model did not answer) at base/test_task_log.py:" in failed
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
        VaultError("memory/plums-ripen.md is in the way"),
        VaultError(f"The server refused {made_up_token()}"),
    ],
)
def test_quoted_text_and_secrets_stay_out(place, error):
    text = log_of(place, error)
    assert "plums" not in text
    assert made_up_token()[4:12] not in text


def test_a_message_is_logged_up_to_its_first_value(place):
    with pytest.raises(VaultError), task_log.logged(place, "sync"):
        raise VaultError(f"Cannot merge {place.root.name} with the remote's.")
    assert "VaultError (Cannot merge) at" in place.log.read_text()


def test_concurrent_writers_leave_whole_lines_and_a_full_old_log(place, monkeypatch):
    monkeypatch.setattr(task_log, "_MAX_BYTES", 1000)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: task_log.failure(place, "index", KeyError()), range(400)))
    assert place.log.stat().st_size < 1100
    assert 1000 < place.old_log.stat().st_size < 1100
    lines = (place.old_log.read_text() + place.log.read_text()).splitlines()
    assert {line.partition("] ")[2] for line in lines} == {"index failed: KeyError at no known place"}


def test_a_log_that_cannot_be_moved_aside_stops_growing(place, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(task_log, "_MAX_BYTES", 1000)
    monkeypatch.setattr(files, "rename", refuse)
    for _ in range(100):
        task_log.failure(place, "index", KeyError())
    assert place.log.stat().st_size < 1100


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
