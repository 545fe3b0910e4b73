"""Syncing beside files that stay out of git, and with many attachments."""

import random
import tracemalloc

import pytest

from tests.support import git, made_up_token
from tests.sync.machines import sync_all
from vault_memory.base.errors import VaultError
from vault_memory.git.objects import Blob
from vault_memory.sync.deletions import Hold

MASKED = f"Rota\nThe key is {made_up_token()}\n"


def test_a_masked_note_stays_here_and_the_sync_says_so(machines):
    laptop, desktop = machines
    laptop.write("daily/old.md", "Rota\n")
    sync_all(laptop, desktop)
    for path in ("daily/old.md", "new.md"):
        laptop.write(path, MASKED)
    laptop.vault.add("A fact")
    desktop.vault.add("Another fact")

    (warning,) = sync_all(desktop, laptop).warnings
    assert warning.startswith("2 notes with a suspected secret, which models see masked.")
    assert laptop.read("daily/old.md") == laptop.read("new.md") == MASKED
    assert made_up_token() not in git(laptop.remote, "log", "--all", "-p")
    desktop.sync()
    assert desktop.texts() == ["A fact", "Another fact", "Rota"]


@pytest.mark.parametrize("change", ["edit", "delete", "move", "add"])
def test_a_masked_note_is_never_overwritten(machines, change):
    laptop, desktop = machines
    if change != "add":
        laptop.write("rota.md", "Rota\n")
        sync_all(laptop, desktop)
    laptop.write("rota.md", MASKED)
    if change in ("edit", "add"):
        desktop.write("rota.md", "Theirs\nRota\n")
    elif change == "move":
        (desktop.path / "rota.md").rename(desktop.path / "moved.md")
    else:
        (desktop.path / "rota.md").unlink()
    desktop.sync()

    with pytest.raises(VaultError, match=r"rota\.md .* Nothing was overwritten"):
        laptop.sync()
    assert laptop.read("rota.md") == MASKED
    laptop.write("rota.md", "Rota\nThe key is in the safe\n")
    sync_all(laptop, desktop)
    assert any("in the safe" in text for text in desktop.texts())


def test_memory_does_not_grow_with_the_attachments_that_arrive(machines):
    laptop, desktop = machines
    size, count = 2**19, 16
    pictures = {f"pictures/{n}.png": bytes(size - 8) + random.Random(n).randbytes(8) for n in range(count)}
    for path, data in pictures.items():
        laptop.write(path, data)
    laptop.sync()
    desktop.vault.add("A fact, so that the sync merges")
    tracemalloc.start()
    try:
        desktop.sync()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < size * count * 0.75
    assert all((desktop.path / path).read_bytes() == data for path, data in pictures.items())


def test_held_deletions_list_notes_before_hidden_files(machines):
    hold = Hold("commit", "shared", dict.fromkeys([".purged/a", "b.md"], Blob("id")), adopting=True)
    assert hold.report(machines[0].store.guard).paths == ["b.md", ".purged/a"]
