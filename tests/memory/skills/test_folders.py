import os

import pytest

from tests.support import git, holds_anywhere, made_up_token, subjects, write
from vault_memory.base.dates import now
from vault_memory.base.errors import VaultError
from vault_memory.memory.skills import read
from vault_memory.memory.skills.write import delete, move
from vault_memory.store.format.loader import load

GOOD = "---\ndescription: Do it\n---\nSteps"


def problems(store):
    return store.read(lambda view: view.catalog.problems())


@pytest.mark.parametrize(
    ("path", "content", "line", "words", "served"),
    [
        ("skills/x/SKILL.md", "---\nname: x\ndescription: Use when: it breaks\n---\nSteps", 3, "quotes", 1),
        ("skills/x/SKILL.md", "---\ndescription: Fix ticket #41\n---\nSteps", 2, "as far as the #", 1),
        ("skills/x/SKILL.md", "Steps", 1, "no description", 1),
        ("skills/x/SKILL.md", "---\nname: y\ndescription: Do it\n---\nSteps", 2, "name: x", 1),
        ("skills/x/SKILL.md", GOOD.encode("utf-16"), 1, "UTF-8", 1),
        ("skills/My Skill/SKILL.md", GOOD, 1, "lower-case", 1),
        ("skills/x.md", GOOD, 1, "no host looks here", 0),
        ("skills/x/skill.md", GOOD, 1, "no host looks here", 0),
    ],
)
def test_what_a_host_would_drop_or_misread_is_a_warning(store, vault, path, content, line, words, served):
    write(vault.path, path, content)
    (problem,) = problems(store)
    assert (problem.path, problem.line, problem.withheld) == (path, line, False)
    assert words in problem.message
    assert len(read.list_skills(store)) == served


def test_a_change_repairs_an_unquoted_colon(store, vault, manage):
    write(vault.path, "skills/x/SKILL.md", "---\ndescription: Use when: it breaks\nversion: 1.10\n---\nSteps")
    assert manage("patch", skill_id="x", section="Pitfalls", pitfalls=["Haste"])["version"] == "1.10"
    assert problems(store) == []
    assert manage("view", skill_id="x")["description"] == "Use when: it breaks"


def test_a_withheld_skill_reaches_no_model_host_or_commit(store, caller, vault, home, manage, create):
    token = made_up_token()
    file = write(vault.path, "skills/x/SKILL.md", f"{GOOD} {token}")
    assert manage("view")["skills"] == manage("view", query="steps")["skills"] == []
    assert "withheld" in manage("view", skill_id="global:x")["error"]
    assert create("x")["conflictType"] == "duplicate"
    assert read.host_folders(store, caller) == read.shipped()
    file.write_text(GOOD)
    assert read.host_folders(store, caller)[0] == file.parent
    assert not holds_anywhere(home, token)


def test_hosts_get_one_folder_for_each_name(store, caller, vault):
    for folder in ("skills/a", "projects/orchard/skills/a", "skills/group/b", "skills/group/b/examples/c"):
        write(vault.path, f"{folder}/SKILL.md", GOOD)
    write(vault.path, "projects/other/skills/d/SKILL.md", GOOD)
    write(vault.path, "skills/e/SKILL.md", GOOD)
    write(vault.path, "skills/e/run.sh", f"export KEY={made_up_token()}")
    own = [vault.path / "projects/orchard/skills/a", vault.path / "skills/group/b"]
    assert read.host_folders(store, caller) == [*own, *read.shipped()]


@pytest.mark.parametrize("folder", read.shipped(), ids=lambda folder: folder.name)
def test_a_shipped_skill_is_clean(store, folder):
    data = (folder / "SKILL.md").read_bytes()
    loaded = load(f"skills/{folder.name}/SKILL.md", data, store.guard, (now(), now()))
    assert (loaded.problems, loaded.skill.name) == ((), folder.name)


def test_a_move_takes_the_companion_files_in_one_commit(store, caller, vault):
    write(vault.path, "skills/x/SKILL.md", GOOD)
    write(vault.path, "skills/x/bin/run.sh", "echo hi").chmod(0o755)
    write(vault.path, "skills/x/.notes", "hidden")
    saved = move(store, caller, "x", "project")
    moved = vault.path / "projects/orchard/skills/x"
    assert (moved / "SKILL.md").read_text() == GOOD
    assert os.access(moved / "bin/run.sh", os.X_OK)
    assert subjects(vault.path)[0] == "Move skill global:x to project:orchard:x"
    assert git(vault.path, "ls-files", "skills") == ""
    assert saved.warnings == ("Hidden or ignored files remain in skills/x.",)


def test_a_move_never_overwrites(store, caller, vault):
    write(vault.path, "skills/x/SKILL.md", GOOD)
    theirs = write(vault.path, "projects/orchard/skills/x/SKILL.md", f"{GOOD} of the project")
    with pytest.raises(VaultError, match="Several skills"):
        move(store, caller, "x", "project")
    with pytest.raises(VaultError) as refusal:
        move(store, caller, "global:x", "project")
    assert refusal.value.details["conflictType"] == "scope-conflict"
    assert theirs.read_text().endswith("of the project")


def test_a_withheld_companion_is_never_deleted(store, caller, vault):
    write(vault.path, "skills/x/SKILL.md", GOOD)
    companion = write(vault.path, "skills/x/run.sh", f"export KEY={made_up_token()}")
    with pytest.raises(VaultError, match="withheld"):
        delete(store, caller, "x")
    assert companion.exists()
    assert read.get(store, caller, "x")[1] == []


def test_a_file_that_stops_a_move_is_named(store, caller, vault):
    write(vault.path, "skills/x/SKILL.md", GOOD)
    write(vault.path, "skills/x/data.csv", "1,2\n" * 3_000_000)
    with pytest.raises(VaultError, match=r"skills/x/data\.csv"):
        move(store, caller, "x", "project")


def test_a_new_skill_is_never_created_above_other_skills(vault, create, manage):
    write(vault.path, "skills/deploy/x/SKILL.md", GOOD)
    refused = create("deploy")
    assert (refused["conflictType"], refused["similarSkillIds"]) == ("name-collision", ["global:x"])
    assert manage("view", skill_id="global:x")["success"]
