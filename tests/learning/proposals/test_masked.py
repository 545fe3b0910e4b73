from tests.history.support import commit_by_hand, store_of
from tests.support import made_up_token
from vault_memory.learning import proposals
from vault_memory.learning.proposals import decide
from vault_memory.store.caller import Caller


def test_a_masked_note_is_never_proposed_or_changed(vault, tmp_path):
    store, caller = store_of(vault), Caller(actor="test", cwd=tmp_path)

    def propose(text):
        return proposals.propose(
            store, caller, "Tidy", [proposals.Suggestion((*vault.entries(),), text, "Why")]
        )

    commit_by_hand(vault, "Add", {"memory/bot.md": "The bot opens pull requests"})
    waiting = propose("The bot opens PRs")
    secret = f"---\ntoken: {made_up_token()}\n---\nThe bot opens pull requests"
    commit_by_hand(vault, "Leak", {"memory/bot.md": secret})

    assert [entry.masked for entry in vault.entries()] == [True]
    assert (propose("The bot files PRs"), propose(None)) == (None, None)
    assert "holds a secret" in decide.accept(store, caller, waiting.id).held_back[0].reason
    assert (vault.path / "memory/bot.md").read_text() == secret
