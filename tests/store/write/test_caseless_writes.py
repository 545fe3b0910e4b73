"""Adding and replacing on a disk that ignores the case of names."""

from tests.support import git, write
from tests.sync.disks import caseless_folder  # noqa: F401  (a fixture)
from vault_memory import Vault


def test_any_case_of_a_path_changes_the_one_file(home, caseless_folder):  # noqa: F811
    home.mkdir()
    (home / "vault").symlink_to(caseless_folder)
    vault = Vault.open(home, project="orchard")
    write(vault.path, "memory/Plan.md", "Plan one")
    write(vault.path, "projects/Orchard/memory/a.md", "Apples")

    assert vault.replace("memory/plan.md", "Plan two").entry.path == "memory/Plan.md"
    assert vault.add("Pears", target="project").entry.path.startswith("projects/Orchard/")
    assert git(vault.path, "ls-files", "memory") == "memory/Plan.md"
    assert git(vault.path, "show", "HEAD:memory/Plan.md").endswith("Plan two")
