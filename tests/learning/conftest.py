import pytest

from tests.learning.support import ScriptedConversation
from tests.scripted_model import ScriptedModel
from tests.support import configure


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def settings(home, vault, model):
    """Point the home at the scripted model, and give a function that sets more."""

    def apply(more=""):
        configure(home, f'llmBaseUrl = "{model.url}"\n{more}')

    apply()
    return apply


@pytest.fixture
def conversation(home, settings, tmp_path):
    """A conversation in the project orchard."""
    return ScriptedConversation(home, tmp_path / "orchard")
