"""Files read alike in every encoding that we take, and the others are withheld."""

import pytest

from tests.support import cli_json, git, write
from vault_memory import VaultError
from vault_memory.base.text import BOM, NotTextError, decode, is_binary, legible

WESTERN = ["Le café est fermé à Noël.\n", "Größe: 20 m², Preis 5 €\n", "naïve — “quoted”\n", "Zoë"]
OTHER = ["ok", "🎉", "x = {a: [1, 2]};\n", "| `⌘`+`9` | ← |\n", "服务器每周五重启。\n", "Привет, мир\n"]


@pytest.mark.parametrize("text", WESTERN + OTHER)
def test_unicode_reads_in_every_form(text):
    assert decode(text.encode()) == text
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        data = (BOM + text).encode(encoding)
        assert (decode(data), is_binary(data)) == (text, False), encoding


@pytest.mark.parametrize("text", WESTERN)
def test_windows_1252_reads(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["café", "für\n", WESTERN[0]])
def test_a_short_text_without_a_byte_order_mark_is_not_taken_for_another(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Сервер перезапускается по пятницам.\n", "cp1251"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy.\n", "cp1250"),
        ("サーバーは金曜日に再起動します。\n", "shift_jis"),
    ],
)
def test_another_encoding_is_withheld_and_stops_nothing_else(vault, text, encoding):
    data = text.encode(encoding)
    with pytest.raises(NotTextError):
        decode(data)
    assert "\ufffd" in legible(data)
    for path in ("memory/a.md", ".vaultignore", "projects/acme/project.toml"):
        write(vault.path, path, data)
    assert vault.add("lime").commit
    assert [entry.text for entry in vault.entries()] == ["lime"]
    problems = cli_json("status")["problems"]
    assert ["Save this file as UTF-8" in problem["message"] for problem in problems] == [True] * 3
    assert "memory/a.md" not in git(vault.path, "ls-files").splitlines()


@pytest.mark.parametrize("data", [b"%PDF-1.4\n%plain", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0"])
def test_binary_files_are_told_from_text(data):
    assert is_binary(data)


STRAY = (
    "---\nid: a\ntitle: Größe\n---\nThe kiwi shelf by the door is too narrow for the boxes ".encode()
    + b"\x97 all.\n"
)


def test_status_names_what_is_read_as_windows_1252(vault):
    write(vault.path, "memory/a.md", STRAY)
    [problem] = cli_json("status")["problems"]
    assert (problem["path"], problem["rule"], problem["withheld"]) == ("memory/a.md", "windows-1252", False)
    assert "warnings" not in vault.call("memory_search", {"query": "kiwi"})


def test_an_edit_that_removes_a_stray_byte_repairs_the_file(vault):
    write(vault.path, "memory/a.md", STRAY)
    vault.replace("a", "The kiwi shelf is wide.")
    assert vault.get("a").title == "Größe"


def test_no_tool_converts_text_that_may_have_been_misread(vault):
    rules = "- Write Größe in every heading of the manual\n- Be brief ".encode() + b"\x97 always\n"
    note, standing = write(vault.path, "memory/a.md", STRAY), write(vault.path, "STANDING.md", rules)
    with pytest.raises(VaultError, match="Save the file as UTF-8"):
        vault.replace("a", "The kiwi shelf → wide.")
    assert "Save the file as UTF-8" in cli_json("pin", "数据库 first")["error"]
    assert cli_json("pin", "Use tabs")["success"]
    assert (note.read_bytes(), standing.read_bytes()) == (STRAY, rules + b"- Use tabs\n")


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("markdown", {"bad.md": STRAY, "good.md": "Größe".encode()}),
        ("hermes", {"pi-hermes-memory/USER.md": "Größe\n§\n".encode() + STRAY[-60:] + "§\nLast".encode()}),
    ],
)
def test_an_import_names_what_it_read_as_windows_1252(home, tmp_path, tool, files):
    for name, data in files.items():
        write(tmp_path / "source", name, data)
    imported = cli_json("import", tool, tmp_path / "source")["imported"]
    [remarked] = [item for item in imported if item["remark"]]
    assert remarked["source"] in ("bad.md", "pi-hermes-memory/USER.md:3")
    assert "Windows-1252" in remarked["remark"]
