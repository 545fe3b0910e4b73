"""Sync over real SSH on loopback. The server, the client and the agent all have files of their own."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import write
from tests.sync.disks import SEARCH_PATH
from tests.sync.machines import Machine, bare, sync_all
from vault_memory import VaultError

PASSPHRASE = "open" + "-sesame"


def new_key(file, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", file], check=True)
    return file.with_suffix(".pub").read_text()


def wait_until_up(process, is_up):
    deadline = time.monotonic() + 60
    while not is_up():
        assert process.poll() is None, "it ended as it started"
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Return the server's port, and the folder of its keys."""
    sshd = shutil.which("sshd", path=SEARCH_PATH)
    if not (sshd and shutil.which("ssh")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("OpenSSH is not installed")
    keys = tmp_path_factory.mktemp("ssh")
    for name in ("host", "stranger"):
        new_key(keys / name)
    write(keys, "authorized", new_key(keys / "plain") + new_key(keys / "locked", PASSPHRASE))
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    settings = f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {keys}/host
        AuthorizedKeysFile {keys}/authorized
        PidFile none
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        PermitUserRC no
        SetEnv HOME={keys} PATH={Path(shutil.which("git")).parent}:/usr/bin:/bin
    """
    with suppress(OSError):  # Debian's sshd needs this folder when it runs as root
        Path("/run/sshd").mkdir(exist_ok=True)
    with subprocess.Popen([sshd, "-D", "-e", "-f", write(keys, "sshd_config", settings)]) as process:
        try:
            wait_until_up(process, lambda: listens(port))
            yield port, keys
        finally:
            process.terminate()


@pytest.fixture
def connect(server, tmp_path, monkeypatch):
    """Set the client's key and the key that it expects of the host, and return the remote's address."""
    port, keys = server
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    # SSH finds the home folder without $HOME, so each of its files is named.
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F {tmp_path}/ssh_config")
    url = f"ssh://{getpass.getuser()}@127.0.0.1:{port}{bare(tmp_path)}"

    def configure(key="plain", host="host"):
        known = f"[127.0.0.1]:{port} {(keys / f'{host}.pub').read_text()}" if host else ""
        settings = f"""
            IdentityFile {keys / key}
            IdentitiesOnly yes
            UserKnownHostsFile {write(tmp_path, "known_hosts", known)}
            GlobalKnownHostsFile {os.devnull}
        """
        write(tmp_path, "ssh_config", settings)
        return url

    return configure


def test_two_machines_sync_over_ssh(connect, tmp_path):
    laptop, desktop = (Machine(tmp_path / name, connect()) for name in "ab")
    laptop.vault.add("Laptop fact")
    desktop.vault.add("Desktop fact")
    sync_all(laptop, desktop, laptop)
    assert laptop.texts() == desktop.texts() == ["Desktop fact", "Laptop fact"]


@pytest.mark.parametrize(
    ("client", "cause", "way_out"),
    [
        ({"host": None}, "host key is unknown", "git ls-remote ssh://"),
        ({"host": "stranger"}, "host key has changed", "ssh-keygen -R '[127.0.0.1]:"),
        ({"key": "locked"}, "locked with a passphrase", "ssh-add /"),
        ({"key": "stranger"}, "refused this machine's SSH key", "Add your public key"),
    ],
)
def test_each_failure_is_named_with_its_remedy(connect, tmp_path, client, cause, way_out):
    laptop = Machine(tmp_path / "a", connect(**client))
    known = (tmp_path / "known_hosts").read_text()
    with pytest.raises(VaultError) as error:
        laptop.sync()
    advice = str(error.value).splitlines()[-1]
    assert cause in advice
    assert way_out in advice
    assert (tmp_path / "known_hosts").read_text() == known


def test_a_locked_key_works_once_an_agent_holds_it(connect, server, tmp_path, monkeypatch):
    laptop = Machine(tmp_path / "a", connect(key="locked"))
    askpass = write(tmp_path, "askpass", f"#!/bin/sh\necho {PASSPHRASE}\n")
    askpass.chmod(0o700)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        address = Path(folder, "agent")
        monkeypatch.setenv("SSH_AUTH_SOCK", str(address))
        with subprocess.Popen(["ssh-agent", "-D", "-a", address], stdout=subprocess.DEVNULL) as agent:
            try:
                wait_until_up(agent, address.exists)
                asking = {"SSH_ASKPASS": str(askpass), "SSH_ASKPASS_REQUIRE": "force"}
                subprocess.run(["ssh-add", "-q", server[1] / "locked"], env=os.environ | asking, check=True)
                assert laptop.sync().commit == laptop.head()
            finally:
                agent.terminate()
