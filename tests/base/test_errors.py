"""A failure of the system is explained by its own cause."""

import sys

import pytest

from vault_memory.base.errors import VaultError, explaining_os_errors


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("x" * 300, "shorter name"),
        ("file/below", "A file is where a folder is needed"),
        ("missing/below", "Check the path"),
        (".", "A folder is where a file is needed"),
    ],
    ids=["long", "file", "missing", "folder"],
)
def test_a_bad_name_is_not_blamed_on_free_space(tmp_path, name, remedy):
    (tmp_path / "file").touch()
    with pytest.raises(VaultError, match=remedy), explaining_os_errors():
        (tmp_path / name).write_text("kiwi")


def test_a_removed_installation_asks_for_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "removed/python"))
    with pytest.raises(VaultError, match="restart"), explaining_os_errors():
        (tmp_path / "removed/template.md").read_text()
    assert "was removed" in str(VaultError.unexpected(ModuleNotFoundError("No module named 'git'")))


def test_a_folder_in_the_place_of_the_database_is_not_blamed_on_free_space(home, vault):
    (home / "data/sessions.db").mkdir(parents=True)
    error = vault.call("session_search", {"query": "kiwi"})["error"]
    assert "Check that it is a file" in error
    assert "space" not in error.replace(str(home), "")
