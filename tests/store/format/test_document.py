"""Front matter reads as people write it, and survives our edits byte for byte."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.base import limits
from vault_memory.base.errors import VaultError
from vault_memory.store.format.document import Document, DocumentError, render

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=40)


def values(data):
    return {field.name: field.value for field in Document.parse(data).fields}


def test_scalars_stay_the_text_that_was_typed():
    data = (
        b"---\ncountry: no\nversion: 1.10\nzip: 0123456\nat: 12:30\ncontent: a\nhandler: b\non: c\n---\nBody"
    )
    assert list(values(data).values()) == ["no", "1.10", "0123456", "12:30", "a", "b", "c"]


@pytest.mark.parametrize(
    "text",
    ["---\nA ruled paragraph.\n---\nMore.", '{\n"a": 1\n}\nText', "---\n- one\n- two\n---\nEnd", "---\nOpen"],
)
def test_what_only_looks_like_front_matter_is_body(text):
    assert Document.parse(text.encode()).body == text


INVALID = [
    ("title: Rollout: phase two", "Rollout: phase two"),
    ("title: Rollout: phase\n  two", "Rollout: phase two"),
    ("owner: @petra", "@petra"),
    ("description: `make ship` does it", "`make ship` does it"),
    ("related: [[One]], [[Two]]", "[[One]], [[Two]]"),
    ("day: {{date:YYYY-MM-DD}}", "{{date:YYYY-MM-DD}}"),
    ('source: "A talk" (slide #4)', '"A talk" (slide #4)'),
    ("title: 'It's late'", "It's late"),
    ('title: "open', "open"),
    ('path: "C:\\work\\dir"', "C:\\work\\dir"),
    ("globs: **/*.ts, *.tsx", "**/*.ts, *.tsx"),
    ("globs: *", "*"),
    ("title:Tight", "Tight"),
    ("people: [a, b", ["a", "b"]),
    ("people: [a, @b]", ["a", "@b"]),
    ("people:\n  - a\n\n  - @b", ["a", "@b"]),
    ("people:\n\t- a\n\t- b", ["a", "b"]),
]


@pytest.mark.parametrize(("line", "value"), INVALID)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_invalid_value_affects_no_other_key_and_survives_an_edit(line, value, newline):
    def file(end):
        return f"---\nid: a\n{line}\n# mine\ntags:\n- x\n{end}".replace("\n", newline).encode()

    old = file("updated: 2020-01-01 # then\n---\nOld\n")
    assert list(values(old).values()) == ["a", value, ["x"], "2020-01-01"]
    assert Document.parse(old).yaml_fault.line in (3, 4, 5, 6)
    edited = Document.parse(old).edited({"updated": "2026-01-01", "pinned": True}, "New")
    assert edited == file("updated: 2026-01-01 # then\npinned: true\n---\nNew\n")


@given(st.lists(st.sampled_from([line for line, _ in INVALID]), max_size=4), texts)
def test_a_key_set_beside_any_invalid_values_reads_back(lines, value):
    data = "\n".join(["---", "id: a", *lines, "---", "Body"]).encode()
    edited = Document.parse(Document.parse(data).edited({"id": "b", "new": value}))
    assert (edited.field("id").value, edited.field("new").value, edited.body) == ("b", value, "Body")


def test_many_blank_lines_after_an_invalid_value_are_skipped():
    assert values(b"---\r\na: @b" + b"\r\n" * 5000 + b"c: d\r\n---\r\nBody") == {"a": "@b", "c": "d"}


def test_an_alias_is_never_expanded():
    assert values(b"---\na: &x [1]\nb: *x\n---\nBody") == {"a": ["1"], "b": "*x"}


@pytest.mark.parametrize("body", ["    make build\n    make test", "  - tea\n  - milk", "\tcode"])
def test_a_first_line_keeps_its_indent(body):
    assert Document.parse(render({"id": "a"}, f" \n\n{body}\n ")).body == body


@pytest.mark.parametrize(
    ("front", "line", "cause"),
    [
        ("a: " + "[" * 20_000 + "\n", 2, "nests"),
        ("a: " + "x" * limits.FRONT_MATTER_CHARS + "\n", 1, "characters"),
    ],
    ids=["deep", "long"],
)
def test_front_matter_past_a_limit_names_its_line(front, line, cause):
    with pytest.raises(DocumentError, match=cause) as caught:
        Document.parse(f"---\n{front}---\nBody".encode())
    assert caught.value.line == line


def test_front_matter_that_never_ends_stops_at_its_last_key_and_an_edit_closes_it():
    document = Document.parse(b"---\nid: a\ntags:\n  - x\n\nBody\nnote: not a key")
    assert (len(document.fields), document.body) == (2, "Body\nnote: not a key")
    assert "never ends" in document.yaml_fault.message
    assert document.edited({"b": "c"}, "New") == b"---\nid: a\ntags:\n  - x\nb: c\n---\n\nNew\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_edit_changes_only_its_own_bytes(encoding, newline):
    def file(updated, body):
        text = (
            f"---\n# café\nOwner:   sam\nUpdated: {updated}  # mine\nlist:\n  - é\nv: 1.10\n---\n\n{body}\n"
        )
        return text.replace("\n", newline).encode(encoding)

    edited = Document.parse(file("2020-01-01", "Old")).edited({"updated": "2026-01-01"}, "Neué\nTwo")
    assert edited == file("2026-01-01", "Neué\nTwo")


def test_text_that_the_old_encoding_cannot_hold_moves_the_file_to_utf8():
    assert Document.parse("café".encode("cp1252")).edited({}, "咖啡") == "咖啡\n".encode()


@pytest.mark.parametrize(
    ("front", "changes", "expected"),
    [
        ("a:\nb: 1\n", {"a": "x"}, "a: x\nb: 1\n"),
        ("a:\n  - x\n  - y\n# note\nb: 1\n", {"a": ["z"]}, "a: [z]\n# note\nb: 1\n"),
        ("a: |\n  x\n  y\nb: 1\n", {"a": None}, "b: 1\n"),
        ("  a: 1\n", {"b": True}, "  a: 1\n  b: true\n"),
        ("{a: 1, b: 2}\n", {"a": "x"}, "{a: x, b: 2}\n"),
    ],
)
def test_keys_are_set_and_removed_in_any_layout(front, changes, expected):
    assert Document.parse(f"---\n{front}---\nB".encode()).edited(changes) == f"---\n{expected}---\nB".encode()


def test_a_key_is_not_appended_to_a_braced_mapping():
    with pytest.raises(VaultError, match="one key on each line"):
        Document.parse(b"---\n{a: 1}\n---\nB").edited({"b": "2"})


@given(texts, st.lists(texts, max_size=3), texts, texts)
def test_any_value_round_trips_for_us_and_for_other_readers(first, items, second, body):
    data = Document.parse(render({"a": first, "b": items, "c": "x"}, body)).edited({"c": second})
    assert values(data) == {"a": first, "b": items, "c": second}
    assert yaml.safe_load(Document.parse(data).front) == {"a": first, "b": items, "c": second}


pieces = [
    "---\n",
    "...\n",
    "a: ",
    "- ",
    "[",
    "]",
    "{",
    '"',
    "\n",
    "\r\n",
    "  ",
    "#",
    "|",
    "? ",
    "é",
    "*",
    "\u2028",
    "\t",
]


@given(st.lists(st.sampled_from(pieces)).map("".join) | texts)
def test_any_text_is_either_refused_clearly_or_kept_whole(text):
    data = f"---\n{text}\n---\nBody".encode()
    try:
        document = Document.parse(data)
    except DocumentError:
        return
    assert document.edited({}) == data
