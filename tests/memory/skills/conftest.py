import pytest

from vault_memory.api.client import Client
from vault_memory.api.serialize import response
from vault_memory.api.tools.skills import MANAGE
from vault_memory.base.errors import VaultError
from vault_memory.base.paths import Home
from vault_memory.store import Store
from vault_memory.store.caller import Caller


@pytest.fixture
def store(vault, home):
    return Store(Home(home))


@pytest.fixture
def caller(tmp_path):
    """Someone working in the project orchard."""
    (tmp_path / "orchard").mkdir(exist_ok=True)
    return Caller(actor="test", cwd=tmp_path / "orchard")


@pytest.fixture
def manage(store, caller):
    def call(action, **arguments):
        try:
            return response(
                MANAGE.run(Client(store, caller), MANAGE.checked({"action": action, **arguments}))
            )
        except VaultError as error:
            return response(error)

    return call


@pytest.fixture
def create(manage):
    def call(name="cut-release", description="Tag and publish a release", **arguments):
        defaults = {"scope": "global", "content": "## Procedure\n1. Push the tag."}
        return manage("create", name=name, description=description, **defaults | arguments)

    return call
