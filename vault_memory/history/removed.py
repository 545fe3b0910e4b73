"""What a person has taken out of memory, so that it is not learned again."""

from collections.abc import Collection

from vault_memory.git import log
from vault_memory.git.log import Commit
from vault_memory.history.versions import edits
from vault_memory.store import Store
from vault_memory.text import canonical


def removed_texts(store: Store) -> Collection[str]:
    """Give the texts that were removed, replaced or undone, and that no entry has now.

    An agent's removal counts too: it acts in a conversation, usually because the person said so.
    """
    vault = store.home.vault
    commits = filter(_may_remove, log.commits(vault, "--no-merges", "HEAD", "--"))
    texts = {
        edit.before.text
        for made in edits(vault, commits).values()
        for edit in made
        if edit.before and edit.before.is_entry and edit.before.text
    }
    if not texts:
        return texts
    present = {canonical(entry.text) for entry in store.read(lambda view: view.catalog.entries())}
    return {text for text in texts if canonical(text) not in present}


def _may_remove(commit: Commit) -> bool:
    return commit.action not in ("add", "init")
