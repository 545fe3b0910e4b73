"""Replacing and deleting files. A file that Windows keeps in use is played by a call that fails."""

from pathlib import Path

import pytest

from tests.support import write
from vault_memory.base import files, process


def in_use(monkeypatch, method, times):
    real, refusals = getattr(Path, method), iter(range(times))

    def refuse(*arguments, **options):
        if next(refusals, None) is not None:
            raise PermissionError
        return real(*arguments, **options)

    monkeypatch.setattr(Path, method, refuse)


def test_content_may_come_in_blocks_and_the_name_may_be_as_long_as_disks_allow(tmp_path):
    file = tmp_path / ("n" * 255)
    files.replace_file(file, iter([b"a", b"b"]))
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"ab")


def test_windows_waits_for_a_file_that_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "WINDOWS", True)
    file = write(tmp_path, "record", "old")
    in_use(monkeypatch, "replace", 3)
    files.replace_file(file, b"new")
    assert file.read_text() == "new"
    in_use(monkeypatch, "unlink", 3)
    files.remove(file)
    assert not file.exists()


@pytest.mark.parametrize(("windows", "times"), [(False, 1), (True, 10**9)])
def test_a_lasting_refusal_is_raised_and_leaves_the_old_file(tmp_path, monkeypatch, windows, times):
    monkeypatch.setattr(process, "WINDOWS", windows)
    monkeypatch.setattr(files, "_IN_USE_TIMEOUT_S", 0.05)
    file = write(tmp_path, "record", "old")
    in_use(monkeypatch, "replace", times)
    with pytest.raises(PermissionError):
        files.replace_file(file, b"new")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


@pytest.mark.parametrize("windows", [False, True])
def test_a_folder_goes_with_its_read_only_files(tmp_path, monkeypatch, windows):
    monkeypatch.setattr(process, "WINDOWS", windows)
    write(tmp_path, "objects/ab/cdef", "x").chmod(0o444)
    for _ in range(2):
        files.remove_tree(tmp_path / "objects")
    assert not (tmp_path / "objects").exists()
