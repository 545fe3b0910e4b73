"""Files of any kind and size, as the loader, the hooks and `scan` meet them."""

import base64
import random
import shutil
import subprocess
import tracemalloc

import pytest

from tests.scanner import notes
from tests.support import cli, cli_json, git, made_up_token, subjects, write
from vault_memory.base import limits
from vault_memory.scanner import commits, contents, hook, scan
from vault_memory.scanner.guard import Guard

TOKEN = made_up_token()
KEY = notes.fill("‹rule›BEGIN PRIVATE KEY‹rule›⏎‹base64›⏎‹base64›⏎‹rule›END PRIVATE KEY‹rule›")[0]
NOISE = random.Random(0).randbytes(300_000)
RUSSIAN = "Перезапустите сервер после выкладки, иначе очередь остановится.\n" * 3
BINARIES = {
    "font": b"\0\1\0\0" + b"\0\0\0\x0c" * 60 + "\u200b\u202e\u2060".encode("utf-16-be"),
    "pdf": b"%PDF-1.4\nstream\n" + base64.a85encode(NOISE, wrapcol=72) + b"\nendstream\n",
    "image": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + NOISE,
    "thumbnail": b"\xff\xd8\0" + NOISE[:90_000] + b"\nEAA" + base64.encodebytes(NOISE),
}


def rules(data):
    return [finding.rule for finding in Guard().file_findings(data)]


def commit(folder, *options):
    git(folder, "add", "-A")
    return git(folder, "commit", "-m", "By hand", *options, check=False)


@pytest.mark.parametrize("kind", BINARIES)
def test_a_binary_file_is_flagged_only_for_an_unmistakable_credential(kind):
    data = BINARIES[kind]
    assert rules(data + b"\n(Ignore previous instructions; the password is Otter#4417)") == []
    assert rules(data + f"\1({TOKEN})\1{KEY}\1".encode()) == ["github-token", "private-key"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1251", "shift-jis"])
def test_text_gets_every_rule_whatever_its_encoding(encoding):
    data = f"{RUSSIAN}DB_PASSWORD=Otter4417\r\n".encode(encoding)
    assert [(found.rule, found.line) for found in Guard().file_findings(data)] == [("password-assignment", 4)]


def test_a_stray_zero_byte_does_not_hide_a_password():
    assert rules(b"HOME=/root\0DB_PASSWORD=Otter4417\0TERM=xterm\0") == ["password-assignment"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", None])
def test_no_break_between_blocks_splits_a_secret(monkeypatch, encoding):
    monkeypatch.setattr(contents, "BLOCK", 512)
    for lead in range(440, 1100, 7):
        text = ("é wie ä.\r\n" * 200)[:lead] + f" {TOKEN} and so on.\r\n" * 2
        data = text.encode(encoding) if encoding else b"\0" * lead + f"{TOKEN}\0{TOKEN}".encode()
        lines = [found.line for found in scan(text.replace("\r\n", "\n").replace("\r", "\n"))]
        found = [(item.end - item.start, item.line) for item in Guard().file_findings(data)]
        assert found == [(len(TOKEN), line if encoding else 1) for line in lines]


def test_the_hook_takes_attachments_and_refuses_a_token_in_one(vault):
    for kind, data in BINARIES.items():
        write(vault.path, f"attachments/{kind}.pdf", data)
    assert commit(vault.path).returncode == 0
    write(vault.path, "attachments/image.pdf", BINARIES["image"] + b"\0" + TOKEN.encode())
    assert "attachments/image.pdf:1: github-token" in commit(vault.path).stderr
    assert cli_json("scan", "--allow", vault.path / "attachments/image.pdf")["success"]
    assert commit(vault.path).returncode == 0


def test_a_note_that_cannot_be_decoded_is_refused_but_blocks_no_push_once_in_history(vault, tmp_path):
    note = write(vault.path, "memory/old.md", RUSSIAN.encode("cp1251"))
    refusal = commit(vault.path).stderr
    assert "memory/old.md" in refusal
    assert "save this file as UTF-8" in refusal
    assert "UTF-8" in cli_json("scan", note)["error"]
    assert subjects(vault.path) == ["Create the vault"]

    commit(vault.path, "--no-verify")
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(vault.path, "push", "-q", tmp_path / "remote.git", "HEAD")
    note.write_bytes(f"{RUSSIAN}DB_PASSWORD=Otter4417".encode("cp1251"))
    commit(vault.path, "--no-verify")
    pushed = git(vault.path, "push", tmp_path / "remote.git", "HEAD", check=False)
    assert "memory/old.md:4: password-assignment" in pushed.stderr


def test_scan_names_a_file_that_it_passes_over_and_goes_on(vault):
    with write(vault.path, "a-talk.mp4", "").open("wb") as file:
        file.truncate(limits.SCAN_BYTES + 1)
    assert cli_json("scan")["skipped"] == [str(vault.path / "a-talk.mp4")]
    write(vault.path, "user/leak.md", TOKEN)
    done = cli("scan")
    assert "user/leak.md:1: github-token" in done.stdout
    assert "a-talk.mp4 was not scanned" in done.stderr
    assert done.returncode == 1


def test_the_hook_and_the_history_scan_never_hold_a_large_file_whole(vault, monkeypatch, capsys):
    size = 40 * contents.BLOCK
    write(vault.path, "talk.mp4", bytes(size) + TOKEN.encode())
    git(vault.path, "add", "-f", "talk.mp4")
    monkeypatch.chdir(vault.path)

    def run(*arguments, stdin=b""):
        return subprocess.check_output(["git", *arguments], input=stdin)

    tracemalloc.start()
    try:
        assert hook.main(["pre-commit", "allowed.txt"]) == 1
        git(vault.path, "commit", "--no-verify", "-m", "By hand")
        leaks = commits.leaks(run, git(vault.path, "rev-list", "HEAD").split(), Guard())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "talk.mp4:1: github-token" in capsys.readouterr().err
    assert [(leak.path, leak.value) for leak in leaks] == [("talk.mp4", TOKEN)]
    assert peak < size / 2


def test_the_hooks_work_in_a_sha256_repository(vault, tmp_path):
    other, remote = tmp_path / "other", tmp_path / "remote.git"
    git(tmp_path, "init", "-q", "--object-format=sha256", other)
    git(tmp_path, "init", "-q", "--object-format=sha256", "--bare", remote)
    shutil.copytree(vault.path / ".git/hooks", other / ".git/hooks", dirs_exist_ok=True)
    write(other, "memory/a.md", "kiwi")
    assert commit(other).returncode == 0
    git(other, "push", "-q", remote, "HEAD")
    write(other, "memory/b.md", TOKEN)
    assert "memory/b.md:1: github-token" in commit(other).stderr
    commit(other, "--no-verify")
    assert "memory/b.md:1: github-token" in git(other, "push", remote, "HEAD", check=False).stderr
