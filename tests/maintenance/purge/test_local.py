"""What a purge erases from this machine's local records, and what it spares."""

import pytest

from tests.support import git, holds_anywhere, write
from tests.sync.machines import note, sync_all
from vault_memory import Vault

WORD = "Zanzibar7Quokka"
PURGES = [("--project", WORD), ("--secret",)]


@pytest.mark.parametrize("arguments", PURGES)
def test_the_record_of_a_checkout_loses_a_purged_project(machines, tmp_path, arguments):
    laptop, desktop = machines
    for name in (WORD, "other"):
        git(tmp_path, "init", name)
        git(tmp_path / name, "commit", "--allow-empty", "-m", name)
        for machine in machines:
            Vault.open(machine.home, tmp_path / name).add(
                f"A fact from {machine.home.name}", target="project"
            )
    sync_all(laptop, desktop, laptop)

    assert laptop.json("purge", *arguments, "--yes", stdin=WORD)["purged"]
    assert desktop.json("sync", "--adopt")["success"]
    for machine in machines:
        assert not holds_anywhere(machine.home, WORD)
        (record,) = (machine.path / ".git/vault-memory/checkouts").iterdir()
        assert record.read_text().endswith(" other")


@pytest.mark.parametrize("arguments", PURGES)
def test_the_list_of_skipped_paths_loses_a_purged_name(machines, arguments):
    laptop, desktop = machines
    purged, other = (f"projects/{name}/memory/{'x' * 300}.md" for name in (WORD, "other"))
    for number, path in enumerate((purged, other)):
        blob = desktop.git("hash-object", "-w", str(desktop.write("../draft", f"Fact {number}")))
        desktop.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    desktop.git("commit", "--no-verify", "-m", "Long names")
    desktop.git("push", "--no-verify", "origin", "main")
    laptop.sync()
    assert purged in laptop.read(".git/vault-memory/skipped.json")

    assert laptop.json("purge", *arguments, "--yes", stdin=WORD)["purged"]
    assert not holds_anywhere(laptop.home, WORD)
    assert other in laptop.read(".git/vault-memory/skipped.json")


def test_the_record_of_missing_files_holds_no_name(machines):
    laptop = machines[0]
    files = [laptop.write(f"projects/{WORD}/memory/{n}.md", note(f"n{n}", f"Fact {n}")) for n in range(12)]
    laptop.sync()
    for file in files:
        file.unlink()
    laptop.vault.add("A later fact")
    assert laptop.read(".git/vault-memory/held-back")

    assert laptop.json("purge", "--project", WORD, "--yes")["purged"]
    assert not holds_anywhere(laptop.home, WORD)


def test_a_secret_goes_from_the_copy_of_the_hermes_settings(machines):
    laptop = machines[0]
    laptop.vault.add(f"The gate opens to {WORD}")
    copy = write(laptop.home, "data/hermes-memory-config.pi.original.json", f'{{"policy": "Use {WORD}"}}')
    assert laptop.json("purge", "--secret", "--yes", stdin=WORD)["purged"]
    assert copy.read_text() == '{"policy": "Use REDACTED"}'


def test_an_unreadable_file_that_only_mentions_an_id_is_spared(machines):
    laptop = machines[0]
    oversized = f"---\ntitle: {'x' * 100_000}\n---\n"
    laptop.write("memory/a.md", note("a1", "The quokka fact"))
    laptop.commit_past_the_hooks("memory/ticket.md", f"{oversized}ID: a1\n")
    laptop.commit_past_the_hooks("memory/broken.md", f"{oversized}ID: other\nid: a1\n")
    laptop.git("rm", "memory/broken.md", "memory/ticket.md")
    laptop.git("commit", "--no-verify", "-m", "Remove both")
    assert laptop.json("purge", "a1", "--dry-run")["erased"] == ["memory/a.md", "memory/broken.md"]
