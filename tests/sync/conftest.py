import shutil

import pytest

from tests.sync.disks import caseless_folder  # noqa: F401  (a fixture)
from tests.sync.machines import Machine, pair


@pytest.fixture
def machines(tmp_path, tmp_path_factory):
    """Two machines that have synced once. Copying them is several times quicker than making them."""
    original = tmp_path_factory.getbasetemp() / "synced-pair"
    if not original.exists():
        original.mkdir()
        pair(original)
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    copies = [Machine(tmp_path / name, tmp_path / "remote.git") for name in ("laptop", "desktop")]
    for machine in copies:
        machine.git("remote", "set-url", "origin", machine.remote)
    return copies
