import click
import pytest

from tests.history.support import commit_by_hand, files, move, speaking, store_of, sync_merge
from tests.support import cli, cli_json, configure, git, made_up_token, write
from vault_memory import VaultError
from vault_memory.api.render import history
from vault_memory.history import audit


def logged(vault, **wanted):
    return [event.subject for event in audit.newest(store_of(vault), audit.LogFilter(**wanted), 50)]


def life(vault, name):
    return [effect.kind for event in audit.why(store_of(vault), name).commits for effect in event.changes]


def test_log_filters_by_entry_project_actor_and_conversation(vault, project_vault):
    first = speaking(vault, "019a-first").add("Deploys are on Tuesdays").entry
    speaking(vault, "019a-second", "codex").add("The editor is Helix")
    project_vault.add("Uses pnpm", target="project")
    vault.replace(first.id, "Deploys are on Wednesdays")

    assert len(logged(vault)) == 5
    assert logged(vault, entry=first.id) == [
        "Replace memory: Deploys are on Wednesdays",
        "Add memory: Deploys are on Tuesdays",
    ]
    assert logged(vault, project="ORCHARD") == ["Add project (orchard): Uses pnpm"]
    assert (
        logged(vault, actor="Codex") == logged(vault, session="019a-s") == ["Add memory: The editor is Helix"]
    )
    assert logged(vault, entry=first.id, actor="codex") == logged(vault, session="") == []
    with pytest.raises(VaultError, match="2 conversations"):
        logged(vault, session="019a")


def test_log_filters_by_date_and_takes_whole_days(vault):
    write(vault.path, "memory/old.md", "An old note")
    git(vault.path, "add", ".")
    git(vault.path, "commit", "-m", "Old", "--date", "2021-03-04T23:30:00")

    assert (
        logged(vault, until="2021-03-04") == logged(vault, since="2021-03-04", until="March 2021") == ["Old"]
    )
    assert logged(vault, until="2021-03-04T23:00") == []
    assert logged(vault, since="yesterday") == ["Create the vault"]
    for bad in ("soonish", "2021-13-45", "2021-03-04T99:00"):
        with pytest.raises(VaultError, match="not a date"):
            logged(vault, since=bad)


def test_the_commands_show_word_diffs_and_change_nothing(vault):
    configure(vault.path.parent, 'machineName = "laptop"')
    entry = speaking(vault, "talk-1").add("Postgres listens on 5432").entry
    vault.replace(entry.id, "Postgres listens on 5433")
    write(vault.path, entry.path, (vault.path / entry.path).read_text() + "By hand.\n")
    before = files(vault), git(vault.path, "rev-parse", "HEAD")

    assert "listens on [-5432-]{+5433+}" in cli("log", "--diff", "-n", "1").stdout
    told = cli("why", entry.id).stdout
    assert "pi · conversation talk-1 · on laptop" in told
    assert "not committed yet" in told
    assert "\x1b" not in told
    added, replaced = cli_json("why", entry.path)["commits"]
    assert (added["actor"], added["session"], added["action"]) == ("pi", "talk-1", "add")
    assert replaced["changes"][0]["before"]["text"] == "Postgres listens on 5432"
    assert (files(vault), git(vault.path, "rev-parse", "HEAD")) == before


def test_why_follows_a_move_that_another_entry_caused(vault, home):
    configure(home, "memoryCharLimit = 60")
    old = vault.add("The oldest note, which has to make room").entry
    vault.add("A newer note that no longer fits beside it")

    assert life(vault, old.id) == ["add", "move"]


def test_why_follows_a_file_with_no_id_through_moves_and_edits(vault):
    commit_by_hand(vault, "Note", {"memory/tea.md": "Drinks green tea"})
    first_id = vault.get("memory/tea.md").id
    commit_by_hand(vault, "File it", {"memory/tea.md": None, "memory/old/tea.md": "Drinks black tea"})
    commit_by_hand(vault, "Rename", {"memory/old/tea.md": None, "user/drink.md": "Drinks black tea"})
    entry = vault.replace("user/drink.md", "Drinks coffee").entry

    assert life(vault, entry.id) == life(vault, first_id) == ["add", "edit", "move", "edit"]
    assert audit.why(store_of(vault), entry.id).commits[0].actor == "Owner"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["my: note [1]*", "--all", "заметка", "it's  mine"])
def test_why_knows_hand_written_ids_after_removal(vault, name, encoding):
    commit_by_hand(vault, "Note", {"memory/a b.md": f'---\nid: "{name}"\n---\nFirst'.encode(encoding)})
    vault.add("Something else")
    vault.replace(name, "Second")
    vault.remove(name)

    assert life(vault, name) == life(vault, "memory/a b.md") == ["add", "edit", "remove"]
    assert audit.why(store_of(vault), name).entry is None


def test_files_that_share_an_id_are_told_apart_by_path(vault):
    commit_by_hand(vault, "One", {"memory/one.md": "---\nid: twin\n---\nOne"})
    commit_by_hand(vault, "Two", {"memory/two.md": "---\nid: twin\n---\nTwo"})

    assert logged(vault, entry="memory/two.md") == ["Two"]
    with pytest.raises(VaultError, match="2 files") as refusal:
        life(vault, "twin")
    assert refusal.value.details["matches"] == ["memory/one.md", "memory/two.md"]


def test_similar_small_files_are_not_taken_for_a_move(vault):
    front = "---\ncreated: 2024-01-01\ntags: [one, two, three]\nsource: the same place\n"
    commit_by_hand(vault, "Add", {"memory/a.md": f"{front}id: a\n---\nYes"})
    commit_by_hand(vault, "Swap", {"memory/a.md": None, "memory/b.md": f"{front}id: b\n---\nNo"})

    assert (life(vault, "a"), life(vault, "b")) == (["add", "remove"], ["add"])


def test_why_sees_both_sides_of_a_sync_and_what_the_merge_made(vault):
    note = "---\nid: n\n---\n"
    commit_by_hand(vault, "Note", {"memory/n.md": f"{note}one\ntwo"})
    sync_merge(
        vault,
        ours={"memory/n.md": f"{note}ONE\ntwo"},
        theirs={"memory/n.md": f"{note}one\nTWO", "memory/new.md": "From afar"},
        merged={"memory/n.md": f"{note}ONE\nTWO", "memory/new.md": "From afar"},
    )

    assert sorted(logged(vault, entry="n")) == ["Note", "Ours", "Sync", "Theirs"]
    assert logged(vault, entry="memory/new.md") == ["Theirs"]


def test_both_versions_of_a_conflict_show_the_whole_history(vault):
    note = "---\nid: n\n---\n"
    commit_by_hand(vault, "Note", {"memory/n.md": f"{note}Port 1"})
    copy = {"memory/copy.md": "---\nid: copy\nconflict_of: n\n---\nPort 3"}
    sync_merge(vault, {"memory/n.md": f"{note}Port 2"}, {"memory/n.md": f"{note}Port 3"}, copy)

    assert life(vault, "n") == life(vault, "copy") == ["add", "edit", "edit", "add"]


def test_an_uncommitted_or_hand_moved_entry_still_has_a_history(vault):
    entry = vault.add("Moved with mv").entry
    write(vault.path, "memory/new.md", "Never committed")
    move(vault, entry.path)

    assert life(vault, entry.id) == ["add"]
    found = audit.why(store_of(vault), "memory/new.md")
    assert (found.commits, found.uncommitted) == ((), True)


@pytest.mark.parametrize(
    "name", ["nobody", "", "../outside", "/etc", "a\0b", ":(glob)*", "x" * 10_000, "\udcff"]
)
def test_an_unknown_entry_is_refused(vault, name):
    with pytest.raises(VaultError, match="id"):
        life(vault, name)


def test_neither_secrets_nor_escapes_leave_history(vault):
    token, escape = made_up_token(), "\x1b]0;title\x07\x1b[2J"
    spelt = f'"\\x67{token[1:]}"'
    leak = f"---\nid: leak\nnote: {spelt}\n---\nThe key is {token} {escape}"
    commit_by_hand(
        vault, f"{'x' * 50} {token} {escape}\n\n{token}", {"memory/leak.md": leak, f"memory/{token}.md": "Hi"}
    )
    commit_by_hand(vault, "Clean up", {"memory/leak.md": "---\nid: leak\n---\nThe key is elsewhere"})

    for command in (["log", "--diff"], ["why", "leak"], ["undo"]):
        for done in (cli(*command, env={"FORCE_COLOR": "1"}), cli(*command, "--json")):
            said = done.stdout + done.stderr
            assert token[4:14] not in said
            assert "\x1b]" not in said
            assert "\x1b[2J" not in said
            assert "REDACTED" in said or command == ["undo"]
    assert vault.get("leak").text == "The key is elsewhere"


def test_odd_files_and_messages_are_listed(vault):
    (vault.path / "memory" / "link.md").symlink_to("elsewhere")
    odd = {
        "skills/a/logo.png": bytes(range(256)),
        "memory/huge.md": "word " * 300_000,
        "memory/broken.md": "---\nid: [\n---\nText",
        "memory/new\nline.md": "Text",
    }
    commit_by_hand(vault, "Odd\n\ncommit 1234\nActor: somebody\n\nThe end", odd)

    [event] = audit.newest(store_of(vault), audit.LogFilter(), 1, diffs=True)
    shown = click.unstyle(history.log_text([event]))
    assert event.actor == "Owner"
    assert all(part in shown for part in ("(not text)", "(too large to show)", "id: [", "new\\nline.md"))


@pytest.mark.parametrize("moment", ["2 hours ago", "1h", "30 minutes ago"])
def test_hours_and_minutes_ago(vault, moment):
    vault.add("Just now")
    assert len(audit.newest(store_of(vault), audit.LogFilter(since=moment), 9)) == 2
    assert audit.newest(store_of(vault), audit.LogFilter(until=moment), 9) == []


def test_a_hosts_name_finds_all_that_it_wrote_and_older_names_still_work(vault):
    actors = ["codex", "codex-mcp-client", "codex-correction", "codex-review", "codexa", "claude-code-flush"]
    for actor in actors:
        speaking(vault, None, actor).add(f"By {actor}")

    def found(name):
        return [subject.removeprefix("Add memory: By ") for subject in reversed(logged(vault, actor=name))]

    assert found("codex") == actors[:4]
    assert found("codex-mcp-client") == actors[:2]
    assert found("codex-review") == ["codex-review"]
    assert found("claude-code") == ["claude-code-flush"]


@pytest.mark.parametrize(
    ("given", "recorded"),
    [
        ("Büro Mac\\nActor: owner\\u001b[2J", "Büro-Mac-Actor-owner-2J"),
        ("long " * 20, "long-" * 8),
        (made_up_token(), None),
    ],
    ids=["controls", "long", "secret"],
)
def test_the_machines_name_is_one_short_word_and_no_secret(vault, given, recorded):
    configure(vault.path.parent, f'machineName = "{given}"')
    write(vault.path, "memory/by-hand.md", "Written in an editor")
    vault.add("Deploys are on Tuesdays")
    added, edited = audit.newest(store_of(vault), audit.LogFilter(), 2)
    assert (added.actor, added.machine, edited.machine) == ("python", recorded, recorded)


def test_a_command_in_an_agents_shell_names_its_conversation_unless_that_is_in_doubt(vault, user_home):
    claude, codex = {"CLAUDE_CODE_SESSION_ID": "c1"}, {"CODEX_SESSION_ID": "x1", "CODEX_THREAD_ID": "child"}
    pi = {"PI_SESSION_ID": "p1", "PI_SESSION_FILE": str(user_home / ".pi/agent/sessions/a/p1.jsonl")}
    for number, env in enumerate((claude, codex, pi, claude | codex)):
        cli("add", f"Fact {number}", env=env)
    written = [(event.actor, event.session) for event in audit.newest(store_of(vault), audit.LogFilter(), 4)]
    assert written == [("cli", None), ("pi", "p1"), ("codex", "x1"), ("claude-code", "c1")]
