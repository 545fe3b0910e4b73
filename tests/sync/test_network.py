"""Sync over real smart HTTP on loopback, with a password, a stalled server and kill -9."""

import base64
import os
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import COMMAND, configure, git, write
from tests.sync.machines import Machine, bare, sync_all

LOGIN = "owner", "open" + "-sesame"


class Backend(BaseHTTPRequestHandler):
    """Hands each request to `git http-backend`."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (
            self.headers.get("Authorization")
            != "Basic " + base64.b64encode(":".join(LOGIN).encode()).decode()
        ):
            self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "REMOTE_USER": LOGIN[0],
            "PATH_INFO": path,
            "QUERY_STRING": query,
        }
        self.stall_at(f"before {path.rpartition('/')[2]}")
        if self.server.stalled.is_set() and self.server.stall:
            return
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | request, capture_output=True
        )
        self.stall_at(f"after {path.rpartition('/')[2]}")
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    do_POST = do_GET  # noqa: N815

    def stall_at(self, point):
        if self.server.stall == point:
            self.server.stalled.set()
            self.server.released.wait(60)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as http:
        http.root, http.stall, http.stalled, http.released = (
            tmp_path,
            None,
            threading.Event(),
            threading.Event(),
        )
        http.url = f"http://127.0.0.1:{http.server_port}/{bare(tmp_path).name}"
        threading.Thread(target=http.serve_forever, args=(0.05,), daemon=True).start()
        yield http
        http.released.set()
        http.shutdown()


@pytest.fixture
def diverged(server, tmp_path, user_home):
    """Two machines with the user's own credential helper, each holding a fact that the other lacks."""
    store = write(
        user_home, "logins", server.url.replace("//", "//{}:{}@".format(*LOGIN)).removesuffix("/remote.git")
    )
    write(user_home, ".gitconfig", f"[credential]\nhelper = store --file {store}\n")
    laptop, desktop = (Machine(tmp_path / name, server.url) for name in "ab")
    sync_all(laptop, desktop)
    laptop.vault.add("Laptop fact")
    laptop.sync()
    desktop.vault.add("Desktop fact")
    return laptop, desktop


def recovers(laptop, desktop):
    desktop.vault.add("After the kill")
    sync_all(desktop, laptop)
    assert laptop.texts() == desktop.texts() == ["After the kill", "Desktop fact", "Laptop fact"]
    assert desktop.git("status", "--porcelain") == ""
    assert "Hand edit" not in desktop.git("log", "--format=%s")
    git(desktop.path, "fsck", "--no-dangling")


@pytest.mark.parametrize(
    "point", ["after git-upload-pack", "before git-receive-pack", "after git-receive-pack"]
)
def test_a_sync_killed_on_the_network_loses_nothing_and_never_blocked_writes(server, diverged, point):
    laptop, desktop = diverged
    server.stall = point
    with subprocess.Popen([*COMMAND, "sync"], env=os.environ | desktop.env) as process:
        assert server.stalled.wait(60)
        desktop.vault.remove(desktop.vault.add("Written meanwhile").entry.id)
        process.kill()
    server.stall = None
    server.released.set()
    recovers(laptop, desktop)


@pytest.mark.parametrize("moment", ["prepared", "committed"])
def test_a_sync_killed_as_the_merge_lands_is_settled_by_the_next_write(diverged, tmp_path, moment):
    laptop, desktop = diverged
    script = f"""#!/bin/sh
        [ "$1" = {moment} ] && grep -q ' refs/heads/main$' || exit 0
        rm "$0"
        kill -9 "$(cat {tmp_path}/pid)" $PPID
    """
    write(desktop.path, ".git/hooks/reference-transaction", script).chmod(0o700)
    command = ["sh", "-c", f'echo $$ > {tmp_path}/pid; exec "$0" sync', *COMMAND]
    assert subprocess.run(command, env=os.environ | desktop.env).returncode == -9
    recovers(laptop, desktop)


def test_a_silent_server_times_out_and_hand_edits_are_still_committed(server, diverged):
    desktop, server.stall = diverged[1], "before refs"
    configure(desktop.home, "syncTimeoutMs = 1000\n")
    desktop.write("memory/hand.md", "By hand")
    assert "syncTimeoutMs" in desktop.json("sync")["error"]
    assert desktop.git("status", "--porcelain") == ""


def test_a_missing_password_is_an_error_and_a_given_one_is_never_shown(server, tmp_path):
    laptop = Machine(tmp_path / "a", server.url)
    assert "without asking for a password" in laptop.json("sync", "--remote", server.url)["error"]
    for password, code in ((LOGIN[1] + "x", 1), (LOGIN[1], 0)):
        done = laptop.cli("sync", "--remote", server.url.replace("//", f"//owner:{password}@"))
        assert done.returncode == code
        assert password not in done.stdout + done.stderr
