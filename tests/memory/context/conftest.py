import pytest

from vault_memory.base.paths import Home
from vault_memory.store import Store
from vault_memory.store.caller import Caller


@pytest.fixture
def store(vault, home):
    return Store(Home(home))


@pytest.fixture
def caller(tmp_path):
    return Caller(actor="test", cwd=tmp_path, project="orchard")
