from tests.history.support import commit_by_hand, move, store_of
from tests.support import cli_json, git, write
from vault_memory.history.removed import removed_texts


def test_removed_replaced_and_undone_texts_are_known(vault):
    store = store_of(vault)
    assert not removed_texts(store)
    removed, replaced, deleted, moved = (vault.add(text).entry for text in ("A", "B", "C", "D"))
    vault.remove(removed.id)
    assert set(removed_texts(store)) == {"A"}

    vault.replace(replaced.id, "B2")
    move(vault, moved.path)
    commit_by_hand(vault, "Tidy", {deleted.path: None, "README.md": "Not an entry"})
    vault.add("E")
    cli_json("undo")
    assert set(removed_texts(store)) == {"A", "B", "C", "E"}


def test_a_text_that_was_put_back_in_its_scope_is_not_removed(vault, project_vault):
    vault.remove(vault.add("Uses pnpm").entry.id)
    project_vault.add("Uses pnpm", target="project")
    assert set(removed_texts(store_of(vault))) == {"Uses pnpm"}

    vault.add("Uses pnpm")
    assert not removed_texts(store_of(vault))


def test_the_cache_holds_no_text_and_survives_damage_and_rewritten_history(vault, project_vault, home):
    store = store_of(vault)
    project_vault.remove(project_vault.add("Private matter", target="project").entry.id)
    assert set(removed_texts(store)) == {"Private matter"}
    (cache,) = home.glob("state/removed*.json")
    assert not {"Private", "orchard"} & set(cache.read_text().replace('"', " ").split())

    cache.write_text("[1")
    assert set(removed_texts(store)) == {"Private matter"}
    git(vault.path, "reset", "--hard", "HEAD~2")
    assert not removed_texts(store)


def test_hand_edits_count_before_they_are_committed(vault):
    deleted, rewritten, moved, touched = (vault.add(text).entry for text in ("A", "B", "C", "D"))
    (vault.path / deleted.path).unlink()
    write(vault.path, rewritten.path, "B2")
    move(vault, moved.path)
    (vault.path / touched.path).touch()
    assert set(removed_texts(store_of(vault))) == {"A", "B"}
