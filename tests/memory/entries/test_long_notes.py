"""What a model is shown of a long note, and how it reads and changes one."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import cli, cli_json, on_terminal, write
from vault_memory import VaultError
from vault_memory.search.language.passage import best_passage

FILLER = "The yard is swept on weekdays and the gate is oiled in spring. " * 55
RUNBOOK = "\n".join(f"Step {n}: restart pump p{n}x and read the gauge twice." for n in range(300))


def search(vault, **arguments):
    return vault.call("memory_search", arguments)


def replace(vault, **arguments):
    return vault.call("memory_replace", arguments)


@pytest.fixture
def runbook(vault):
    write(vault.path, "memory/notes/runbook.md", RUNBOOK)
    return "memory/notes/runbook.md"


def test_the_passage_with_every_word_beats_one_that_repeats_a_word(vault):
    repeats = "The label goes on the crate, and each label is checked. " * 12
    text = f"# Depot\n\n{repeats}{FILLER}\n\n## Restart the label printer\n\nHold the green key."
    write(vault.path, "memory/n/depot.md", text)
    result = search(vault, query="restart the label printer")
    assert "## Restart the label printer\n\nHold the green key." in result["output"]
    assert "[title=Depot] …The yard" in result["output"]
    assert result["hits"][0]["text"] == text


@pytest.mark.parametrize(
    ("filler", "sentence", "query"),
    [
        ("Halaman ini disapu pada hari kerja dan tidak untuk umum. ", "Kami menyimpan kunci.", "disimpan"),
        ("Двор подметают по будним дням. ", "Ключи лежат на серверах.", "сервер"),
        ("The yard is swept on weekdays. ", "Ship it 🚀 today.", "🚀"),
        ("The yard is swept on weekdays. ", "Write a ?? b instead.", "??"),
    ],
    ids=["indonesian", "russian", "emoji", "symbols"],
)
def test_a_passage_is_found_by_other_word_forms_and_by_symbols(vault, filler, sentence, query):
    write(vault.path, "memory/n/a.md", f"{filler * 80}{sentence} {filler * 80}")
    assert sentence in search(vault, query=query)["output"]


def test_a_passage_is_named_by_its_note_and_section(vault):
    text = f"# Depot\n\n## Gates\n\n```sh\n# no heading\n```\n\n{FILLER}Wasps nest here. {FILLER}"
    write(vault.path, "memory/n/depot.md", text)
    assert "[title=Depot > Gates] …The yard" in search(vault, query="wasps")["output"]
    assert "Depot > Gates" in on_terminal("search", "wasps", NO_COLOR="1")


@given(
    st.lists(st.sampled_from(["kiwi", "a. ", "\n", "\n\n# b\n", " ", "数据。", "x" * 30])), st.integers(8, 80)
)
def test_a_passage_is_within_its_width_and_never_empty(pieces, width):
    text = "".join(pieces)
    found = best_passage(text, "kiwi 数据", width)
    start, end = found.start, found.end
    assert 0 <= start <= end <= len(text)
    assert bool(text) <= end - start <= width


def test_a_hit_names_a_chosen_file_name_and_the_property_that_matched(vault):
    write(vault.path, "memory/people/Ines Varga.md", "---\nteam: Payments\n---\nPrefers calls before noon.")
    output = search(vault, query="payments")["output"]
    assert "[title=Ines Varga] Prefers calls before noon.\n   team: Payments" in output
    assert cli("search", "calls").stdout.endswith("\tPrefers calls before noon.\tInes Varga\n")
    assert vault.call("memory_remove", {"target": "memory", "old_text": output[output.index("🧠") :]})[
        "success"
    ]


def test_ten_hits_on_long_notes_take_about_10000_characters(vault):
    for number in range(12):
        write(vault.path, f"memory/notes/runbook {number}.md", RUNBOOK)
    result = search(vault, query="pump gauge")
    assert (result["count"], 8_000 < len(result["output"]) < 10_500) == (10, True)


def test_a_note_is_read_whole_by_id(vault, runbook):
    entry_id = vault.get(runbook).id
    assert RUNBOOK in search(vault, id=entry_id)["output"]
    assert RUNBOOK in search(vault, query=entry_id)["output"]


@pytest.mark.parametrize("letters", ['abc "\n', "数据库。"])
def test_the_longest_note_is_read_in_pages(vault, letters):
    text = f"a{''.join(random.Random(0).choices(letters, k=99_998))}z"
    write(vault.path, "memory/n/long.md", text)
    pages, offset = [], 0
    while offset is not None:
        result = search(vault, id="long", offset=offset)
        assert len(result["output"].encode()) < 41_000
        pages.append(result["output"].split("[title=long]\n")[1].rpartition("\n   id=")[0])
        offset = result.get("next_offset")
    assert "".join(pages) == text
    assert "past the end" in search(vault, id="long", offset=100_000)["error"]


@pytest.mark.parametrize("named_by", ["id", "old_text", "both"])
@pytest.mark.parametrize("step", [0, 200, 299])
def test_a_replacement_made_from_an_excerpt_is_refused(vault, runbook, named_by, step):
    output = search(vault, query=f"p{step}x")["output"]
    shown = output[output.index("Step") : output.rindex("twice.") + 6]
    by_id, by_text = {"id": runbook}, {"target": "memory", "old_text": shown}
    which = {"id": by_id, "old_text": by_text, "both": by_id | by_text}[named_by]
    error = replace(vault, **which, content=shown.replace(f"p{step}x", "p9y"))["error"]
    assert ("new_text" in error, len(error) < 1000, vault.get(runbook).text) == (True, True, RUNBOOK)


def test_a_replacement_made_from_the_first_page_is_refused(vault):
    text = "\n".join(f"Step {n}: restart pump p{n}x and read the gauge twice." for n in range(900))
    write(vault.path, "memory/n/long.md", text)
    first_page = text[: search(vault, id="long")["next_offset"]]
    assert "drop the rest" in replace(vault, id="memory/n/long.md", content=first_page)["error"]


def test_one_passage_is_edited_in_place(vault, runbook):
    assert replace(vault, id=runbook, old_text="p200x", new_text="p200y")["commit"]
    step = "Step 7: restart pump p7x and read the gauge twice.\n"
    assert replace(vault, target="memory", old_text=step, new_text="", content="")["commit"]
    assert vault.get(runbook).text == RUNBOOK.replace("p200x", "p200y").replace(step, "")


@pytest.mark.parametrize(
    ("old_text", "cause"),
    [("the gauge", "more than once"), ("twice.\nStep nine", "Copy it exactly"), (RUNBOOK, "memory_remove")],
    ids=["repeated", "absent", "everything"],
)
def test_a_passage_must_be_one_exact_part(vault, runbook, old_text, cause):
    assert cause in replace(vault, id=runbook, old_text=old_text, new_text="")["error"]


def test_a_deliberate_rewrite_goes_through_and_says_what_it_dropped(vault, runbook):
    assert "warning" not in replace(vault, id=runbook, content=RUNBOOK.replace("p200x", "p200y"))
    assert "undo" in replace(vault, id=runbook, content=RUNBOOK[:5000], whole=True)["warning"]
    assert "undo" in vault.replace(runbook, RUNBOOK[:2000]).warnings[0]
    assert "100%" in replace(vault, id=runbook, content="The pumps are gone.")["warning"]


def test_show_takes_a_title_an_alias_or_a_wikilink(vault):
    write(vault.path, "notes/rollout.md", "---\ntitle: Phase two\naliases: [The plan]\n---\nShip it.")
    for name in ("phase two", "The plan", "[[rollout]]", "[[Phase two#Risks|here]]"):
        assert vault.get(name).path == "notes/rollout.md"
    assert cli("show", "[[Phase two]]").stdout.endswith("\nShip it.\n")
    with pytest.raises(VaultError, match=r"Did you mean notes/rollout\.md"):
        vault.remove("Phase two")

    write(vault.path, "daily/rollout.md", "Another.")
    assert sorted(cli_json("show", "[[rollout]]")["matches"]) == ["daily/rollout.md", "notes/rollout.md"]
