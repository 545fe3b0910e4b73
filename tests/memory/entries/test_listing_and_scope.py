"""Listing memories, and where the current project ranks."""

import json

import pytest

from tests.support import cli, cli_json, made_up_token, write


def search(vault, **arguments):
    return vault.call("memory_search", arguments)


def projects(result):
    return [hit["project"] for hit in result["hits"]]


def notes(vault, project, text, count=1):
    folder = f"projects/{project}/memory" if project else "memory"
    for number in range(count):
        write(vault.path, f"{folder}/extended/{len(text)}-{number}.md", text)


@pytest.mark.parametrize("arguments", [{}, {"query": ""}, {"query": " * "}])
def test_a_list_opens_with_the_profile(vault, arguments):
    notes(vault, None, "Deploys go out on Tuesdays")
    write(vault.path, "user/home.md", "---\ndate: 2020-01-01\n---\nLives in Tromsø")
    result = search(vault, **arguments)
    assert [hit["target"] for hit in result["hits"]] == ["user", "memory"]
    assert "Lives in Tromsø" in result["output"]
    assert search(vault, **arguments, target="user")["total"] == 1


def test_pages_hold_every_entry_once_with_other_projects_last(project_vault):
    for project in ("orchard", None, "harbour"):
        notes(project_vault, project, "kiwi", 15)
    pages, offset = [], 0
    while offset is not None:
        pages.append(search(project_vault, query="*", offset=offset))
        offset = pages[-1].get("next_offset")
    hits = [hit for page in pages for hit in page["hits"]]
    assert ([page["count"] for page in pages], len({hit["path"] for hit in hits})) == ([20, 20, 5], 45)
    assert {hit["project"] for hit in hits[30:]} == {"harbour"}
    assert "past the end" in search(project_vault, query="*", offset=1e30)["message"]


def test_the_current_project_and_global_memory_come_first(project_vault, tmp_path):
    notes(project_vault, "orchard", "Run the tests with make check, from the top folder")
    notes(project_vault, None, "I want the tests run before each commit, and before a push")
    notes(project_vault, "harbour", "Run the tests with jest", 40)
    result = search(project_vault, query="how to run the tests")
    assert (set(projects(result)[:2]), projects(result)[2:]) == ({"orchard", None}, ["harbour"] * 8)
    assert result["output"].count("[other project]") == sum("other_project" in h for h in result["hits"]) == 8
    scores = [hit.score for hit in project_vault.search("how to run the tests")]
    assert scores == sorted(scores, reverse=True)

    just_two = [
        projects(search(project_vault, query="tests", scope="current", project=None)),
        projects(cli_json("search", "tests", "--current", cwd=tmp_path / "orchard")),
        [hit.entry.project for hit in project_vault.search("tests", current_only=True)],
    ]
    assert [set(found) for found in just_two] == [{"orchard", None}] * 3
    assert projects(search(project_vault, query="tests", scope="global")) == [None]


def test_the_best_match_of_another_project_is_not_pushed_out(vault, project_vault):
    notes(vault, "orchard", "The press is in the shed", 40)
    notes(vault, "harbour", "Descale the cider press with citric acid")
    question = "descale the cider press"
    assert projects(search(project_vault, query=question)) == ["orchard"] * 9 + ["harbour"]
    assert projects(search(project_vault, query=question, offset=10)) == ["orchard"] * 10
    assert projects(search(vault, query=question))[0] == "harbour"


def test_a_phrase_in_another_project_is_not_buried_under_its_words(project_vault):
    notes(project_vault, "orchard", "Press the cider apples")
    notes(project_vault, "harbour", "The cider press", 35)
    assert set(projects(search(project_vault, query='"cider press"'))) == {"harbour"}


def test_another_files_problem_is_left_to_status(vault):
    write(vault.path, "memory/wip.md", "<<<<<<< a\nkiwi\n>>>>>>> b")
    assert vault.add("kiwi").warnings == ()
    assert "warnings" not in search(vault, query="kiwi") | search(vault, query="*")
    assert "memory/wip.md" in cli("status").stdout


def test_a_masked_note_is_shown_as_such_and_cannot_be_edited(vault):
    file = write(vault.path, "memory/bot.md", f"The bot logs in with {made_up_token()} on Mondays")
    result = search(vault, query="bot")
    assert (result["hits"][0]["masked"], "secret is masked" in result["output"]) == (True, True)
    edit = {"id": "memory/bot.md", "old_text": "Mondays", "new_text": "Fridays"}
    assert not vault.call("memory_replace", edit)["success"]
    assert made_up_token() in file.read_text()


def test_days_are_local_and_timestamps_are_not(vault):
    write(vault.path, "memory/a.md", "---\ncreated: 2026-03-25T22:30:00Z\n---\nkiwi")
    jakarta = {"TZ": "WIB-7"}
    result = json.loads(cli("tool", "memory_search", '{"query": "kiwi"}', env=jakarta).stdout)
    assert "created=2026-03-26" in result["output"]
    assert result["hits"][0]["created"] == "2026-03-25T22:30:00Z"
    assert "2026-03-26" in cli("show", "memory/a.md", env=jakarta).stdout
