import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import cli, configure

HUB = Path(__file__).parents[3] / ".model_cache"


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    """The environment of a hub cache that holds the default model, fetched as a user would."""
    if not all(map(find_spec, ("huggingface_hub", "numpy", "onnxruntime", "tokenizers"))):
        unavailable("the semantic extra is not installed")
    home = tmp_path_factory.mktemp("fetching")
    configure(home, "semanticSearch = true")
    env = {"HF_HOME": str(HUB), "HF_HUB_CACHE": str(HUB / "hub")}
    done = cli("reindex", cwd=home, env=env | {"HOME": str(home), "VAULT_MEMORY_HOME": str(home)})
    if done.returncode:
        unavailable(done.stderr)
    return env


@pytest.fixture(scope="session")
def model_folder(hub):
    return next(Path(hub["HF_HUB_CACHE"]).glob("models--*/snapshots/*"))


@pytest.fixture
def vault(vault, home, model_folder):
    configure(home, f"semanticSearch = true\nsemanticModel = '{model_folder}'")
    return vault
