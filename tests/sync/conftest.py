import pytest

from tests.sync.disks import caseless_folder  # noqa: F401  (a fixture)
from tests.sync.machines import pair


@pytest.fixture
def machines(tmp_path):
    return pair(tmp_path)
