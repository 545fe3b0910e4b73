import pytest

from tests.support import git, holds_anywhere
from tests.sync.histories import History, RealClone
from vault_memory.git.repository import Repository
from vault_memory.maintenance.purge import run, targets
from vault_memory.maintenance.purge.inventory import Inventory


@pytest.mark.parametrize("seed", [0])
def test_a_purge_amid_a_random_history_erases_one_entry_and_no_other(seed, tmp_path):
    purger, *others = clones = RealClone.three(tmp_path)
    history = History(seed, clones)
    history.diverge(rounds=6)
    history.sync(purger)
    entry = min(history.ids)

    inventory = Inventory(Repository(purger.store.vault.root))
    tombstone, _ = targets.entries(inventory, [history.ids[entry]], purger.store.guard)
    run.purge(purger.store, "test", tombstone)
    for clone in others:
        run.adopt_remote(clone.store, "test", clone.remote)
    history.removed |= history.written[entry]
    history.converge()

    history.check()
    assert not any(holds_anywhere(clone.store.home.root, f"Entry {entry} says") for clone in clones)
    assert f"Entry {entry} says" not in git(purger.remote, "log", "-p", "-m", "main")
    assert "Replay" not in git(purger.remote, "log", "--format=%s", "main")
