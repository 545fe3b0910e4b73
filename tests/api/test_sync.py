"""The sync, resolve, undo and purge operations, as a front end other than the shell calls them."""

import re

import click
import pytest

from tests.support import configure, holds_anywhere
from tests.sync.conftest import machines  # noqa: F401  (a fixture)
from tests.sync.machines import note, sync_all
from vault_memory import VaultError
from vault_memory.api import history, purge, sync
from vault_memory.api.client import Caller, Client
from vault_memory.api.render.history import undo_text
from vault_memory.api.render.sync import conflict_lines
from vault_memory.api.serialize import response
from vault_memory.base import hints
from vault_memory.sync.status import sync_status


class Answers:
    """A dialog that gives prepared answers, and keeps the details that it was shown."""

    def __init__(self, *answers):
        self.answers, self.shown = list(answers), ""

    def confirm(self, question, details=""):
        self.shown += details
        return self.answers.pop(0)

    def choose(self, question, choices, details="", default=None):
        return self.confirm(question, details)


def client(machine):
    return Client(machine.store, Caller(actor="test", cwd=machine.home))


@pytest.fixture
def twelve(machines):  # noqa: F811
    for number in range(12):
        machines[0].write(f"memory/n{number}.md", note(f"n{number}", f"Note {number}"))
    sync_all(*machines)
    return machines


def test_sync_asks_before_it_deletes_many_entries(twelve):
    laptop, desktop = twelve
    laptop.git("rm", "-r", "memory")
    laptop.git("commit", "-m", "Lose the notes")
    laptop.git("push")
    dialog = Answers(False, True)
    assert sync.sync(client(desktop), dialog=dialog).held_back.count == 12
    assert "memory/n0.md" in dialog.shown
    result = response(sync.sync(client(desktop), dialog=dialog))
    assert (result["received"]["removed"], result["held_back"], desktop.texts()) == (12, None, [])
    assert set(result) == {
        "success",
        "remote",
        "commit",
        "received",
        "sent",
        "conflicts",
        "warnings",
        "held_back",
    }


def test_resolve_lists_without_a_dialog_and_syncs_after_the_last_blocking_file(twelve):
    laptop, desktop = twelve
    for machine, text in ((laptop, "Use npm\n"), (desktop, "Use npm\n"), (laptop, "Use yarn\n")):
        machine.write("STANDING.md", text)
        machine.sync()
    desktop.write("STANDING.md", "Use pnpm\n")
    with pytest.raises(VaultError, match="same lines"):
        desktop.sync()
    assert set(response(sync.resolve(client(desktop)))) == {"success", "conflicts"}
    assert sync.resolve(client(desktop), dialog=Answers("skip")).resolved == []
    result = sync.resolve(client(desktop), dialog=Answers("remote"))
    assert (result.resolved, result.conflicts, desktop.read("STANDING.md")) == (
        ["STANDING.md"],
        [],
        "Use yarn\n",
    )
    assert result.sync.commit == desktop.head()


def test_a_front_ends_own_commands_are_recommended_but_not_stored(twelve):
    laptop = twelve[0]
    laptop.git("push", "--force", "--no-verify", laptop.remote, "HEAD~1:main")
    with hints.spelled({"sync": "/memory-sync"}), pytest.raises(VaultError, match="`/memory-sync --adopt`"):
        sync.sync(client(laptop))
    assert "`vault-memory sync --adopt`" in sync_status(laptop.store).failure


def test_undo_asks_before_it_deletes_many_entries(twelve):
    laptop = twelve[0]
    dialog = Answers(False, True)
    with pytest.raises(VaultError, match="Nothing was undone"):
        history.undo(client(laptop), dialog=dialog)
    assert "and 2 more" in dialog.shown
    undone = history.undo(client(laptop), dialog=dialog)
    assert laptop.texts() == []
    assert "changes" not in response(undone)["undone"][0]
    with hints.spelled({"undo": "/memory-undo"}):
        assert undo_text(undone).endswith(f"To redo: /memory-undo {undone.commit[:8]}")


def test_purge_erases_nothing_until_the_preview_is_confirmed(twelve):
    laptop = twelve[0]
    with pytest.raises(purge.UnconfirmedPurgeError) as refusal:
        purge.purge(client(laptop), ["n7"])
    assert refusal.value.preview.erased == ["memory/n7.md"]
    dialog = Answers(False, True)
    with pytest.raises(VaultError, match="Nothing was erased"):
        purge.purge(client(laptop), ["n7"], dialog=dialog)
    assert "memory/n7.md" in dialog.shown
    assert "Note 7" in laptop.texts()
    assert purge.purge(client(laptop), ["n7"], dialog=dialog).remote == laptop.remote
    assert not holds_anywhere(laptop.home, "Note 7")


def test_resolve_says_which_machine_wrote_each_version_and_when(twelve):
    laptop, desktop = twelve
    for machine in twelve:
        name = machine.home.name
        configure(machine.home, f'machineName = "{name}"')
        machine.vault.replace("n1", f"Written on the {name}")
        machine.write("memory/n2.md", note("n2", "Note 2", title=name))
    laptop.vault.replace("n3", "Edited")
    desktop.vault.remove("n3")
    laptop.vault.replace("n4", "Edited by us")
    desktop.commit_past_the_hooks("memory/n4.md", note("n4", "Edited with plain git"))
    sync_all(laptop, desktop, laptop)
    assert "Machine: desktop" in desktop.git("log", "-1", "--merges")
    for machine in twelve:
        machine.write("STANDING.md", f"- Rule of the {machine.home.name}\n")
    laptop.sync()
    with pytest.raises(VaultError, match="same lines"):
        desktop.sync()

    listed = sync.resolve(client(desktop))
    assert len(listed.conflicts) == 5
    for conflict in response(listed)["conflicts"]:
        for name, text in conflict["versions"].items():
            by = conflict["written"][name]
            expected = "desktop" if text is None or "desktop" in text else "laptop"
            assert by["machine"] == (None if "plain git" in (text or "") else expected)
    shown = click.unstyle("\n".join(line for one in listed.conflicts for line in conflict_lines(one)))
    assert re.search(r"remote: on laptop, \d{4}-\d\d-\d\d \d\d:\d\d, by owner", shown)
    assert re.search("on an unnamed machine, .*, by Owner", shown)
