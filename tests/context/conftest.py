import pytest

from vault_memory.caller import Caller
from vault_memory.paths import Home
from vault_memory.store import Store


@pytest.fixture
def store(vault, home):
    return Store(Home(home))


@pytest.fixture
def caller(tmp_path):
    return Caller(actor="test", cwd=tmp_path, project="orchard")
