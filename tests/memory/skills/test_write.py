import json

import pytest
import yaml

from tests.support import git, holds_anywhere, made_up_token, subjects, write
from vault_memory.api.tools.skills import MANAGE


def test_a_skill_is_created_from_parts_and_viewed(manage, vault):
    made = manage(
        "create",
        name="Cut a Release",
        description="Use when: a milestone closes",
        scope="project",
        when_to_use="It costs $5.",
        procedure_steps=["1. Update the changelog", "Push\nthe tag"],
        verification_steps='["The tag is there"]',
    )
    assert (made["skillId"], made["scope"]) == ("project:orchard:cut-a-release", "project")
    assert made["commit"] == git(vault.path, "rev-parse", "HEAD")
    front = yaml.safe_load((vault.path / made["path"]).read_text().split("---\n")[1])
    assert (front["name"], front["description"]) == ("cut-a-release", "Use when: a milestone closes")
    seen = manage("view", skill_id=made["skillId"])
    assert (seen["version"], seen["displayName"], seen["projectName"]) == (1, "Cut a Release", "orchard")
    assert seen["body"] == (
        "## When to Use\nIt costs $5.\n\n## Procedure\n1. Update the changelog\n2. Push\n   the tag\n\n"
        "## Pitfalls\nNone recorded yet.\n\n## Verification\n1. The tag is there"
    )


def test_lists_and_searches_cover_global_and_this_project_only(create, manage, vault):
    create()
    create("rotate-logs", "Archive old output", scope="project", content="Compress them with zstd.")
    write(vault.path, "projects/other/skills/pack/SKILL.md", "---\ndescription: Pack\n---\nCompress it.")
    ids = ["global:cut-release", "project:orchard:rotate-logs"]
    assert [skill["skillId"] for skill in manage("view")["skills"]] == ids
    assert [skill["skillId"] for skill in manage("view", query="compressing")["skills"]] == ids[1:]
    assert manage("view", query="giraffe")["skills"] == []


def test_memory_search_mentions_skills_apart_from_its_hits(create, vault):
    create(content="Check the weather first.")
    vault.add("A release goes out on Tuesdays")
    found = vault.call("memory_search", {"query": "release"})
    assert [hit["text"] for hit in found["hits"]] == ["A release goes out on Tuesdays"]
    assert found["skills"][0]["skillId"] == "global:cut-release"
    assert "global:cut-release" in found["output"]
    assert "skills" not in vault.call("memory_search", {"query": "weather"})
    assert "skills" not in vault.call("memory_search", {"query": "release", "target": "user"})


def test_a_patch_keeps_every_other_byte(manage, vault):
    def file(version, updated, pitfall):
        return (
            f"\ufeff---\r\n# mine\r\nname: x\r\ndescription: 'Do it'\r\nowner: no\r\nversion: {version}\r\n"
            f'created: 2026-01-02\r\nupdated: "{updated}"\r\n---\r\n\r\n## Procedure\r\n```sh\r\n'
            f"## Pitfalls\r\n```  \r\n\r\n## Pitfalls\r\n\r\n{pitfall}\r\n\r\n\r\nNotes\r\n-----\r\nend"
        ).encode()

    path = write(vault.path, "skills/x/SKILL.md", file(7, "2026-01-02", "old\r\n### Sub\r\nmore"))
    assert manage("patch", skill_id="global:x", section="## pitfalls", content='["a", "b"]')["version"] == 8
    assert path.read_bytes() == file(8, manage("view", skill_id="x")["updated"], "- a\r\n- b")


def test_update_edit_and_delete(create, manage, vault):
    create()
    assert manage("update", skill_id="global:cut-release", description="Ship: now")["version"] == 2
    assert manage("edit", skill_id="global:cut-release", content="New body", description="")["version"] == 3
    assert manage("edit", skill_id="global:cut-release", content="New body")["commit"] is None
    seen = manage("view", skill_id="global:cut-release")
    assert (seen["description"], seen["body"]) == ("Ship: now", "New body")

    write(vault.path, "skills/cut-release/scripts/run.sh", "echo never committed")
    assert manage("delete", skill_id="global:cut-release")["success"]
    assert not (vault.path / "skills/cut-release").exists()
    assert git(vault.path, "show", "HEAD~:skills/cut-release/scripts/run.sh") == "echo never committed"
    assert manage("view", query="ship")["skills"] == []


def test_conflicts_name_their_kind_and_the_remedy(create, user_home):
    create("debug-flaky-browser-tests", "Find why browser tests fail at random")
    write(user_home, ".claude/skills/theirs/SKILL.md", "Theirs")
    for name, description, kind, action in [
        ("Debug flaky browser tests", "Other", "duplicate", "patch"),
        ("flaky-browser-tests-debug", "Find why browser tests fail at random", "similar", "patch"),
        ("flaky-browser-tests-debug", "Quite another thing", "name-collision", "rename"),
        ("theirs", "Anything", "name-collision", "rename"),
        ("learn-memory-tool", "Anything", "name-collision", "rename"),
    ]:
        refused = create(name, description)
        assert (refused["conflictType"], refused["suggestedAction"]) == (kind, action)
    assert create("debug-flaky-browser-tests", "Other")["similarSkillIds"] == [
        "global:debug-flaky-browser-tests"
    ]
    assert create("debug-flaky-browser-tests", "Other", scope="project")["success"]


def test_bad_input_is_refused_and_changes_nothing(create, manage, vault, home):
    create()
    before, token = subjects(vault.path), made_up_token()
    known = {"skill_id": "global:cut-release"}
    refusals = [
        *((create(name), "name") for name in ("../../etc", "/tmp/x", "a\\b", "数据库", "..", "x" * 300)),
        (create("a", "d" * 1025), "1,024"),
        (create("a", scope="team"), "scope"),
        (create("a", content=f"Use {token}"), "Blocked"),
        (create("a", content="---\nname: b\n---\nText"), "front matter"),
        (create("a", content="", when_to_use="Always"), "procedure_steps"),
        (manage("create", name="a"), "description"),
        (manage("update", **known), "description"),
        (manage("patch", **known, section="Procedure", content="## Other\nx"), "heading"),
        (manage("patch", **known, section="Procedure", content='{"a": 1}'), "object"),
        (manage("patch", **known, section="Procedure", content="```\nopen"), "left open"),
        (manage("patch", **known, section="Procedure", pitfalls=["x"]), "Pitfalls"),
        (manage("delete", skill_id="global:../../memory"), "no skill"),
        (manage("view", skill_id="global:cut-relase"), "Did you mean global:cut-release?"),
    ]
    for result, words in refusals:
        assert words in result["error"]
    assert subjects(vault.path) == before
    assert not holds_anywhere(home, token)


def test_a_project_skill_needs_a_project(create, caller, monkeypatch):
    monkeypatch.setenv("HOME", str(caller.cwd))
    assert "no active project" in create(scope="project")["error"]


@pytest.mark.parametrize("description", ["no", "1e3", "a: b # c", 'say "hi"', "*star", "数据库 \x7f"])
def test_any_description_reads_back_in_a_strict_parser(create, vault, description):
    text = (vault.path / create("a", description)["path"]).read_text()
    assert yaml.safe_load(text.split("---\n")[1])["description"] == description


def test_the_schema_is_small():
    offered = {"name": MANAGE.name, "description": MANAGE.description, "inputSchema": MANAGE.schema}
    assert len(json.dumps(offered)) < 2200


def test_a_patch_does_not_drop_the_sections_that_an_open_fence_hides(create, manage):
    create(content="## Procedure\n```sh\nmake\n\n## Pitfalls\nNever on a Friday")
    assert "left open" in manage("patch", skill_id="cut-release", section="Procedure", content="Go")["error"]


def test_small_words_tell_names_apart(create):
    for name in ("scale-up", "scale-down", "copy-to-staging", "copy-from-staging"):
        assert create(name)["success"]


def test_descriptions_and_headings_stay_on_one_line(create, manage):
    create(description="Tag\n  and publish", content="Text")
    manage("patch", skill_id="cut-release", section="Roll\nback", content="Untag")
    seen = manage("view", skill_id="cut-release")
    assert (seen["description"], seen["body"]) == ("Tag and publish", "Text\n\n## Roll back\nUntag")
