import base64
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cli, cli_json, configure, git, holds_anywhere, made_up_token, subjects, write
from vault_memory import Vault
from vault_memory.api.client import Client
from vault_memory.api.imports import from_hermes
from vault_memory.base.paths import Home
from vault_memory.importers.hermes import entries
from vault_memory.importers.hermes.layout import holds_hermes_data
from vault_memory.memory import standing
from vault_memory.store import Store
from vault_memory.store.caller import Caller

SAMPLE = Path(__file__).parents[1] / "data" / "hermes-agent-dir"
DATED = " <!-- created=2025-01-02, last=2025-03-04 -->"
SESSIONS = """
    CREATE TABLE sessions (id, project, cwd, started_at);
    CREATE TABLE messages (id, session_id, role, content, timestamp);
"""


@pytest.fixture
def agent(tmp_path):
    (tmp_path / "agent").mkdir()
    return tmp_path / "agent"


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "sample")


def run(home, directory, dry_run=False):
    return from_hermes(Client.of(Home(home), Caller(actor="cli", cwd=Path.cwd())), directory, dry_run=dry_run)


def held(home):
    return {entry.text: entry for entry in Store(Home(home)).read(lambda view: view.catalog.entries())}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def database(agent, script, root="pi-hermes-memory"):
    (agent / root).mkdir(exist_ok=True)
    with closing(sqlite3.connect(agent / root / "sessions.db")) as db:
        db.executescript(script)


def skill(body, front="description: Does a thing"):
    return f"---\n{front}\n---\n{body}\n"


def test_the_sample_arrives_whole_in_one_commit_and_is_left_untouched(home, sample):
    before = contents(sample)
    result = cli_json("import", "hermes", sample)

    store = Store(Home(home))
    found = [(e.target, e.project, e.category, e.text) for e in held(home).values()]
    found += [("standing", None, None, rule) for rule in standing.read(store)]
    found += [("skill", s.project, None, s.name) for s in store.read(lambda view: view.catalog.skills())]
    expected = json.loads((SAMPLE / "EXPECTED.json").read_bytes())
    assert sorted(found, key=str) == sorted((tuple(item.values()) for item in expected), key=str)
    assert subjects(home / "vault") == ["Import 24 items from pi-hermes-memory", "Create the vault"]
    assert result["skipped"] == []
    assert len([item for item in result["imported"] if item["remark"]]) == 2
    assert contents(sample) == before

    backups = held(home)["Weekly backups start on Sunday morning."]
    assert (f"{backups.created:%F}", f"{backups.updated:%F}") == ("2026-02-10", "2026-03-05")


def test_a_dry_run_reports_the_same_and_changes_nothing(home, sample):
    write(sample, "hermes-memory-config.json", '{"nudgeInterval": 3, "userCharLimit": 90}')
    foreseen = run(home, sample, dry_run=True)
    assert not home.exists()

    Vault.open(home)
    settings = (home / "config.toml").read_bytes()
    assert run(home, sample, dry_run=True) == foreseen
    assert git(home / "vault", "status", "--porcelain") == ""
    assert (len(subjects(home / "vault")), (home / "config.toml").read_bytes()) == (1, settings)
    assert run(home, sample).imported == foreseen.imported


def test_a_rerun_brings_back_nothing_here_or_on_a_clone(home, sample, tmp_path):
    write(sample, "hermes-memory-config.json", '{"nudgeInterval": 3, "userCharLimit": 90}')
    run(home, sample)
    vault = home / "vault"
    edited, moved, removed, *_ = sorted(vault.glob("memory/*.md"))
    edited.write_text("Rewritten, id and all.")
    moved.rename(vault / "user" / "moved.md")
    removed.unlink()
    shutil.rmtree(vault / "skills" / "resize-photo-batch")
    write(vault, "STANDING.md", "")
    write(vault, "vault.toml", "format = 1\n")
    configure(home, "")
    cli_json("commit")

    again = run(home, sample)
    assert (again.imported, again.skipped, again.commit, again.unchanged) == ([], [], None, 26)

    git(tmp_path, "clone", "-q", vault, tmp_path / "second" / "vault")
    elsewhere = run(tmp_path / "second", shutil.copytree(sample, tmp_path / "copy"))
    assert ([item.path for item in elsewhere.imported], elsewhere.commit) == (["config.toml"], None)


def test_a_rerun_takes_what_is_new_and_an_undone_import_can_be_run_again(home, agent):
    write(agent, "pi-hermes-memory/MEMORY.md", "First.")
    run(home, agent)
    write(agent, "pi-hermes-memory/MEMORY.md", "Second.\n§\nFirst.")
    assert len(run(home, agent).imported) == 1
    cli_json("undo")
    assert set(held(home)) == {"First."}
    run(home, agent)
    assert set(held(home)) == {"First.", "Second."}


def test_what_the_vault_has_is_not_doubled(home, vault, agent):
    added = vault.call("memory_add", {"target": "memory", "content": "Tea at four."})
    write(agent, "pi-hermes-memory/MEMORY.md", "Tea  at four.\n§\nCake at five.")
    (skipped,) = run(home, agent).skipped
    assert added["path"] in skipped.reason
    (home / "vault" / added["path"]).unlink()
    assert run(home, agent).imported == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_read_as_people_save_them(home, agent, encoding, newline):
    text = (
        f"§\nCafé opens at nine.{DATED} \n§ \n\nSee § 4\n § \nof the lease.\n§\n§\n"
        f"Printer is upstairs.{DATED}\nToner too.\n§\nCafé opens at nine.\n§\n"
        f"Typed{DATED} on.\n§\nQuotes{DATED} here.{DATED}\n§\n"
        "Odd date. <!-- created=2025-13-45, last=soon -->\n§"
    )
    write(agent, "pi-hermes-memory/MEMORY.md", text.replace("\n", newline).encode(encoding))
    (repeat,) = run(home, agent).skipped
    found = held(home)
    assert set(found) == {
        "Café opens at nine.",
        "See § 4\n § \nof the lease.",
        "Printer is upstairs.\nToner too.",
        "Typed on.",
        f"Quotes{DATED} here.",
        "Odd date.",
    }
    assert f"{found['Café opens at nine.'].updated:%F}" == "2025-03-04"
    assert repeat.reason == "it repeats pi-hermes-memory/MEMORY.md:2"


@given(
    st.lists(st.text("ab §\n-<!", min_size=1).map(str.strip).filter(lambda t: t and "§" not in t.split("\n")))
)
def test_any_entries_survive_being_joined_and_split(texts):
    joined = "\n§\n".join(text + DATED for text in texts)
    assert [entries.parse(entry).text for _, entry in entries.split(joined)] == texts


def test_a_secret_costs_only_its_own_item(home, agent):
    token = made_up_token()
    write(agent, "pi-hermes-memory/MEMORY.md", f"Before.\n§\nThe token is {token}\n§\nAfter.")
    write(agent, "pi-hermes-memory/STANDING.md", f"- Send {token}\n* Be brief.\n# Heading\nbe BRIEF.")
    write(agent, "pi-hermes-memory/skills/leaky/SKILL.md", skill(token))
    write(agent, "pi-hermes-memory/skills/fine/SKILL.md", skill("Run it."))
    write(agent, "pi-hermes-memory/skills/fine/key.txt", token)
    write(agent, f"projects-memory/{token}/MEMORY.md", "In a project named after it.")
    write(agent, "hermes-memory-config.json", json.dumps({"memoryPolicyCustomText": token}))
    done = cli("import", "hermes", agent)
    assert "Imported 2 entries, 1 skill, 1 standing instruction. 7 skipped." in done.stdout
    assert "MEMORY.md:3" in done.stdout
    assert token not in done.stdout + done.stderr
    assert not holds_anywhere(home, token)


def test_nothing_is_dropped_for_being_over_a_cap(home, agent):
    write(agent, "pi-hermes-memory/USER.md", "\n§\n".join(f"Fact {n}. " + "word " * 100 for n in range(30)))
    write(agent, "pi-hermes-memory/STANDING.md", "\n".join(f"Rule {n}" for n in range(25)))
    report = run(home, agent)
    assert len(held(home)) == 30
    assert len(standing.read(Store(Home(home)))) == 25
    assert "leaves out 5 rules" in report.warnings[0]


def test_older_layouts_merge_and_the_hosts_own_files_stay_out(home, agent):
    write(agent, "memory/MEMORY.md", "Old global.")
    write(agent, "memory/skills/Flat One.md", skill("Flat.", "name: x\ndescription: Use when: it breaks"))
    write(agent, "memory/MEMORY.md.bak", "Deleted long ago.")
    write(agent, "memory/ideas.md", "Typed by hand.")
    write(agent, "api/MEMORY.md", "Shared.\n§\nOnly in the old place.")
    write(agent, "projects-memory/api/MEMORY.md", "Shared.")
    write(agent, "projects-memory/api/skills/ops/deploy/SKILL.md", "No front matter.")
    write(agent, "projects-memory/api/skills/ops/deploy/scripts/go.sh", "echo go")
    write(agent, "projects-memory/api/skills/deploy.md", skill("Another way."))
    write(agent, "projects-memory/api/skills/发布/SKILL.md", "---\nname: never closed\nSteps.")
    write(agent, "skills/hosts-own/SKILL.md", skill("Not ours."))
    report = run(home, agent)
    assert {text: entry.project for text, entry in held(home).items()} == {
        "Old global.": None,
        "Shared.": "api",
        "Only in the old place.": "api",
    }
    catalog = Store(Home(home)).read(lambda view: (view.catalog.skills(), view.catalog.problems()))
    assert {one.id for one in catalog[0]} > {"global:flat-one", "project:api:deploy", "project:api:deploy-2"}
    assert (len(catalog[0]), catalog[1]) == (4, [])
    assert list((home / "vault").glob("projects/api/skills/*/scripts/go.sh"))
    assert [one.source for one in report.skipped] == ["api/MEMORY.md:1", "memory/ideas.md"]


@pytest.mark.parametrize("name", ["潮汐图", "My App", ".dotfiles", "notes.bak", "a:b"])
def test_a_checkout_finds_its_imported_project(home, agent, tmp_path, name):
    encoded = base64.urlsafe_b64encode(name.encode()).decode().rstrip("=")
    write(agent, f"projects-memory/{name}/MEMORY.md", "Tides come twice.")
    comment = DATED.replace(" -->", f", project64={encoded} -->")
    write(agent, "pi-hermes-memory/failures.md", f"[insight] Tides — and more — Failed: late{comment}")
    run(home, agent)
    git(tmp_path, "init", "-q", name)
    git(tmp_path / name, "remote", "add", "origin", "https://example.com/team/other.git")
    added = Vault.open(home, tmp_path / name).call("memory_add", {"target": "project", "content": "New."})
    assert {entry.project for entry in held(home).values()} == {added["path"].split("/")[1]}
    assert held(home)["[insight] Tides — and more — Failed: late"].failure_reason == "late"


def test_an_old_table_and_its_write_ahead_log_are_read(home, agent):
    write(agent, "projects-memory/api/MEMORY.md", "Typed with no date.")
    write(agent, "pi-hermes-memory/MEMORY.md", "Dated by its row.")
    with closing(sqlite3.connect(agent / "pi-hermes-memory" / "sessions.db")) as db:
        db.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE memories (id, target, content, created, last_referenced);
            INSERT INTO memories VALUES (1, 'memory', 'Typed with no date.', '2024-01-01', '2024-01-01'),
                (2, 'memory', 'Dated by its row.', '2024-05-06', '2024-05-06'),
                (3, 'user', 'Only in the log.', '2024-01-01T10:00:00Z', NULL), (4, 'user', NULL, 1, 2);
        """)
        before = contents(agent)
        run(home, agent)
        assert contents(agent) == before
    found = held(home)
    assert (len(found), found["Typed with no date."].project) == (3, "api")
    assert f"{found['Dated by its row.'].created:%F}" == "2024-05-06"
    assert found["Only in the log."].tier == "extended"


def test_a_multi_line_failure_is_not_doubled_by_its_row(home, agent):
    entry = "[failure] One\ntwo <!-- created=2025-01-02, last=2025-01-02, project64=YXBp -->"
    write(agent, "pi-hermes-memory/failures.md", entry)
    database(
        agent,
        f"""CREATE TABLE memories (id, project, target, content);
        INSERT INTO memories VALUES (1, NULL, 'failure', '{entry}'),
            (2, NULL, 'failure', '[failure] One\ntwo')""",
    )
    assert [item.path.split("/")[1] for item in run(home, agent).imported] == ["api"]


def test_a_corrupt_database_and_broken_settings_are_reported_and_the_rest_arrives(home, agent):
    write(agent, "pi-hermes-memory/MEMORY.md", "Fine.")
    write(agent, "pi-hermes-memory/sessions.db", "not a database " * 100)
    write(agent, "hermes-memory-config.json", "{broken")
    assert {one.source for one in run(home, agent).skipped} == {
        "hermes-memory-config.json",
        "pi-hermes-memory/sessions.db",
    }
    assert set(held(home)) == {"Fine."}


def test_conversations_outlive_their_transcripts_until_forgotten(home, agent):
    token = made_up_token()
    database(
        agent,
        f"""{SESSIONS}
        INSERT INTO sessions VALUES ('gone', 'api', '/old/api', '2025-01-01T10:00:00Z'),
            ('kept', 'api', '/old/api', '2025-01-02T10:00:00Z');
        INSERT INTO messages VALUES ('a', 'gone', 'user', 'Quince jam, key {token}', '2025-01-01T10:00:01Z'),
            ('b', 'kept', 'user', 'Medlar jelly', '2025-01-02T10:00:01Z'),
            ('c', 'gone', 'system', 'Quince noise', '2025-01-01T10:00:02Z');""",
    )
    lines = [
        {"type": "session", "id": "kept", "cwd": "/old/api", "timestamp": "2025-01-02T10:00:00Z"},
        {"type": "message", "id": "b", "message": {"role": "user", "content": "Medlar jelly"}},
    ]
    transcript = write(agent, "sessions/x/2025_kept.jsonl", "".join(json.dumps(one) + "\n" for one in lines))
    assert run(home, agent, dry_run=True).conversations == 2
    assert [run(home, agent).conversations for _ in range(2)] == [2, 0]

    hits = Vault.open(home).call("session_search", {"query": "quince OR medlar"})["hits"]
    assert {(hit["session"], hit["project"], hit["path"]) for hit in hits} == {
        ("gone", "api", None),
        ("kept", "api", str(transcript)),
    }
    assert not holds_anywhere(home, token)
    cli_json("sessions", "forget", "gone", "--yes")
    assert run(home, agent).conversations == 0


def test_settings_are_split_and_never_overwrite_the_owners(home, vault, agent):
    configure(home, "# Mine\nnudge_interval = 4\n")
    settings = {
        "memoryDir": "/on/another/machine/brain",
        "projectsMemoryDir": "by-project",
        "memoryCharLimit": 9000,
        "nudgeInterval": 20,
        "reviewEnabled": False,
        "correctionWeakPatterns": ["^nay\\b"],
        "correctionStrongPatterns": [],
        "sessionSearch": {"variant": "anchors"},
        "flushMinTurns": "many",
        "autoSync": True,
    }
    write(agent, "hermes-memory-config.json", json.dumps(settings))
    write(agent, "brain/MEMORY.md", "Global.")
    write(agent, "by-project/api/MEMORY.md", "Local.")
    report = run(home, agent)
    config = Store(Home(home)).config
    assert set(held(home)) == {"Global.", "Local."}
    assert (config.memory_char_limit, config.nudge_interval, config.review_enabled) == (9000, 4, False)
    assert (config.correction_weak_patterns, config.correction_strong_patterns) == (("^nay\\b",), ())
    assert (config.session_search_variant, config.auto_sync, config.warnings) == ("anchors", False, ())
    assert "9000" in git(home / "vault", "show", "HEAD:vault.toml")
    assert {one.source.split()[-1] for one in report.skipped} == {
        "flushMinTurns",
        "autoSync",
        "nudgeInterval",
    }


@pytest.mark.parametrize(("origin", "reviews"), [("agent", True), ("elsewhere", False)])
def test_settings_come_from_the_original_that_install_kept(home, agent, tmp_path, origin, reviews):
    write(agent, "pi-hermes-memory/MEMORY.md", "Fine.")
    write(agent, "hermes-memory-config.json", '{"reviewEnabled": false}')
    write(home, "data/hermes-memory-config.original.json", '{"nudgeInterval": 3}')
    write(home, "data/hermes-memory-config.origin", f"{tmp_path / origin}\n")
    run(home, agent)
    assert Store(Home(home)).config.review_enabled is reviews


def test_the_usual_directories_are_found_and_an_empty_one_is_refused(home, user_home, agent):
    assert not holds_hermes_data(agent, Home(home))
    assert "no pi-hermes-memory data" in cli_json("import", "hermes")["error"]
    assert "does not exist" in cli_json("import", "hermes", agent / "typo")["error"]

    write(user_home, ".pi/agent/projects-memory/api/MEMORY.md", "From Pi.")
    write(user_home, ".selesai/agent/pi-hermes-memory/USER.md", "From Selesai.")
    assert holds_hermes_data(user_home / ".pi/agent", Home(home))
    assert ".pi/agent holds memories too" in run(home, None).warnings[0]
    run(home, user_home / ".pi/agent/projects-memory")
    assert set(held(home)) == {"From Pi.", "From Selesai."}


def test_a_rerun_does_not_bring_back_what_was_purged(home, agent):
    write(agent, "pi-hermes-memory/MEMORY.md", "Private.\n§\nPublic.")
    write(agent, "projects-memory/client/MEMORY.md", "Confidential.")
    run(home, agent)
    assert cli_json("purge", held(home)["Private."].id, "--yes")["success"]
    assert cli_json("purge", "--project", "client", "--yes")["success"]
    assert run(home, agent).imported == []
    assert set(held(home)) == {"Public."}


def test_a_stray_byte_garbles_no_other_text(home, agent):
    write(agent, "pi-hermes-memory/USER.md", "naïve 中文\n§\n".encode() + "café".encode("cp1252"))
    run(home, agent)
    assert {entry.text for entry in Vault.open(home).entries()} == {"naïve 中文", "café"}


def test_an_undecodable_entry_costs_only_itself(home, agent):
    legacy = "Это старая заметка про сарай и про ворота".encode("cp1251")
    write(
        agent, "pi-hermes-memory/USER.md", "First\n§\n".encode() + legacy + "\n§\nLast".encode() + bytes(4001)
    )
    (skipped,) = run(home, agent).skipped
    assert skipped.source.endswith("USER.md:3")
    assert "save this file as UTF-8" in skipped.reason
    assert {entry.text for entry in Vault.open(home).entries()} == {"First", "Last"}


def test_folders_that_become_one_project_bring_a_text_once(home, agent):
    for name in ("a:b", "a|b"):
        write(agent, f"projects-memory/{name}/MEMORY.md", "Uses pnpm")
    assert "you have it already" in run(home, agent).skipped[0].reason
    assert len(Vault.open(home).entries()) == 1
