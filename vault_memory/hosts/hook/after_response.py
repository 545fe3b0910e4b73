"""What follows a hook's event once the host has its answer. Trouble is kept for `status`."""

from vault_memory.base.paths import Home
from vault_memory.hosts import profiles
from vault_memory.hosts.hook.event import HookEvent
from vault_memory.learning import background, usage
from vault_memory.learning.triggers import Conversation
from vault_memory.store import Store


def note(event: HookEvent, home: Home) -> None:
    """Count the event, save a correction and queue a review. This depends on the order of events."""
    with usage.noting_errors(home, "hook"):
        config = Store(home).config
        conversation = Conversation(
            home=home,
            config=config,
            host=event.host,
            session=event.session,
            cwd=event.cwd,
            transcript=event.transcript,
            command=profiles.profile_for(event.host).print_mode(config),
        )
        match event.name:
            case "UserPromptSubmit":
                conversation.prompted(event.prompt)
            case "Stop":
                conversation.turn_ended()
            case "PreCompact":
                conversation.compacting()
            case "SessionEnd":
                conversation.shutting_down()


def catch_up(event: HookEvent, home: Home) -> None:
    """Start the queued work and the sync, index the transcript, and renew the skills' links."""
    store = Store(home)
    background.start(home, store.config)
    if event.name == "UserPromptSubmit" or event.is_after_compaction:
        return
    from vault_memory.conversations.archive import Archive
    from vault_memory.hosts.install import skill_links
    from vault_memory.memory import context
    from vault_memory.sync import background as sync

    with usage.noting_errors(home, "hook"):
        store.prepare()
        if event.name in ("SessionStart", "SessionEnd"):
            sync.start(store)
        if event.name != "SessionStart":
            skill_links.renew(store)
        elif context.recalls(store.config):  # here no timeout can cut a long rebuild short
            store.read(lambda view: view.update_index())
    with usage.noting_errors(home, "indexing"):
        if (
            event.transcript
            and event.transcript.is_file()
            and store.config.session_search_variant == "legacy"
        ):
            Archive(store).index([event.transcript])
