import pytest

from tests.sync.machines import pair


@pytest.fixture
def machines(tmp_path):
    return pair(tmp_path)
