"""Committing the deletion of many files needs consent."""

from types import SimpleNamespace

import pytest

from tests.support import git, write
from vault_memory import VaultError
from vault_memory.api import hand_edits
from vault_memory.api.client import Caller, Client
from vault_memory.base.paths import Home

LISTING = "30 files would be deleted on every machine:"


@pytest.fixture
def client(home, vault, user_home):
    """A client of a vault from which 30 committed entries are missing."""
    client = Client.of(Home(home), Caller(actor="test", cwd=user_home))
    files = [write(vault.path, f"memory/{number}.md", f"Fact {number}") for number in range(30)]
    hand_edits.commit(client)
    for file in files:
        file.unlink()
    return client


def tracked(client):
    return len(git(client.vault_path, "ls-files", "memory/*.md").split())


def test_without_a_dialog_the_refusal_names_the_files(client):
    with pytest.raises(hand_edits.UnconfirmedDeletionsError) as raised:
        hand_edits.commit(client)
    assert raised.value.listing.startswith(LISTING)
    assert raised.value.listing.endswith("and 10 more")
    assert tracked(client) == 30


def test_a_person_sees_the_files_once_and_decides(client):
    shown, answers = [], iter([False, True])
    dialog = SimpleNamespace(confirm=lambda _, details: shown.append(details) or next(answers))
    with pytest.raises(VaultError, match="Nothing was deleted"):
        hand_edits.commit(client, dialog=dialog)
    assert (tracked(client), shown[0].startswith(LISTING)) == (30, True)
    assert hand_edits.commit(client, dialog=dialog).listing == ""
    assert tracked(client) == 0


def test_yes_asks_nobody_and_the_result_names_the_files(client):
    done = hand_edits.commit(client, yes=True)
    assert (len(done.paths), done.listing.startswith(LISTING), tracked(client)) == (30, True, 0)
