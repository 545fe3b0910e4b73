"""The network. Unlike local work it needs the user's real git settings, and it must never hang."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.base.errors import VaultError
from vault_memory.base.files import replace_file
from vault_memory.base.paths import expanded
from vault_memory.base.text import printable
from vault_memory.git import config_backup, durability, environment, failures
from vault_memory.git.blobs import STREAM_ATTACHMENTS
from vault_memory.git.repository import BRANCH, Repository
from vault_memory.scanner import redact

MERGED = "refs/vault-memory/merged"
"""The remote's tip as last merged or pushed. A plain `git fetch` moves the tracking ref, but not this."""

# Inherited from a hook or a script, these would point git at another repository.
_MISLEADING = re.compile(
    "GIT_(?:DIR|COMMON_DIR|.*WORK_TREE|INDEX_FILE|.*OBJECT_DIRECTOR.*|NAMESPACE|PREFIX|CONFIG"
    "|GRAFT_FILE|SHALLOW_FILE|QUARANTINE_PATH)"
)
# A password may hold any character, and a token may come as a query.
_CREDENTIALS = re.compile(r"(?<=://)(?!git@)(?:[^/:\s]*:.*|[^/\s]*)@|\?[\w-]+=[^\s']*")
_AT_BOTH_ENDS = (
    "core.fsync=objects,reference,derived-metadata",
    STREAM_ATTACHMENTS,
    "core.packedGitWindowSize=16m",
    "core.packedGitLimit=64m",
)
_NOISE = re.compile(r"\r|^.*core\.fsyncObjectFiles.*\n", re.MULTILINE)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_SSH_ADDRESS = re.compile(r"(?:git\+)?ssh(?:\+git)?://|[^/\\:]{2,}:(?!//|:)")


class RemoteError(VaultError):
    """The remote refused, or could not be reached."""


class RemoteTimeoutError(RemoteError):
    """The remote did not finish in time."""


@dataclass(frozen=True)
class Remote:
    """Where the vault's branch syncs to. It is kept in git's own settings, so plain git agrees."""

    name: str  # until it is saved, the URL itself
    url: str
    branch: str

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    @property
    def shown(self) -> str:
        return _harmless(self.url)


def configured(work_tree: Path) -> Remote | None:
    listing = environment.ask(work_tree, "--git-dir=.git", "config", "--local", "-z", "--list") or ""
    settings = dict(item.partition("\n")[::2] for item in listing.split("\0"))
    names = [found[1] for key in settings if (found := re.fullmatch(r"remote\.(.+)\.url", key))]
    branch = _current_branch(work_tree)
    name = settings.get(f"branch.{branch}.remote") or (names[0] if len(names) == 1 else "origin")
    if name not in names:
        return None
    theirs = settings.get(f"branch.{branch}.merge", BRANCH).removeprefix("refs/heads/")
    return Remote(name, settings[f"remote.{name}.url"], theirs)


def configure(repository: Repository, remote: Remote) -> None:
    branch, old = _current_branch(repository.work_tree), configured(repository.work_tree)
    settings = {
        f"branch.{branch}.remote": remote.name,
        f"branch.{branch}.merge": remote.ref,
        "push.default": "upstream",  # or plain `git push` would refuse a branch of another name
    }
    if not old or old.url != remote.url:
        settings[f"remote.{remote.name}.url"] = remote.url
        settings[f"remote.{remote.name}.fetch"] = f"+refs/heads/*:refs/remotes/{remote.name}/*"
    for key, value in settings.items():
        repository.run("config", "--local", "--replace-all", key, value)
    config_backup.save(repository)


def address(typed: str) -> str:
    """Make what someone typed mean the same from any folder."""
    url = typed.strip()
    if not url or url.startswith("-") or printable(url) != url or "\n" in url:
        raise VaultError("That is not a git remote. Give a URL, or the path of a bare repository.")
    return url if re.match(r"[^/\\]{2,}:", url) else str(expanded(url).resolve())


@dataclass(frozen=True)
class Network:
    repository: Repository
    seconds: float
    attended: bool = True  # whether a program that the user chose may ask for a password

    def refs(self, remote: Remote) -> tuple[set[str], str | None]:
        """Give the names of the remote's branches and tags, and its default branch."""
        listing = self._run(remote.url, "ls-remote", "--symref", remote.name)
        rows = [line.split("\t") for line in listing.splitlines()]
        default = next((to for to, name in rows if name == "HEAD" and to.startswith("ref: ")), None)
        refs = {name for _, name in rows if re.fullmatch(r"refs/(?:heads|tags)/[^^]+", name)}
        return refs, default and default.removeprefix("ref: refs/heads/")

    def fetch(self, remote: Remote, into: str | None = None) -> None:
        """Bring a ref, by default the tracking ref, level with the branch. If that is gone, so is the ref."""
        into = into or remote.tracking
        options = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--refmap="]
        options += ["--no-recurse-submodules", *_far_end(remote, "upload-pack")]
        try:
            self._run(remote.url, "fetch", *options, remote.name, f"+{remote.ref}:{into}")
        except RemoteError as error:
            if remote.ref not in str(error) or remote.ref in self.refs(remote)[0]:
                raise
            self.repository.run("update-ref", "-d", into)
        durability.flush(self.repository)

    def push(self, remote: Remote, commit: str, *, replacing: str | None = None) -> None:
        """Push a commit that has been scanned. `replacing` forces it, if the remote is still there."""
        lease = [f"--force-with-lease={remote.ref}:{replacing}"] if replacing else []
        options = ["--quiet", "--no-follow-tags", "--recurse-submodules=no", *lease]
        options += _far_end(remote, "receive-pack")
        self._run(remote.url, "push", *options, remote.name, f"{commit}:{remote.ref}")

    def _run(self, url: str, *arguments: str) -> str:
        settings = (
            f"core.hooksPath={self.repository.git_dir / 'hooks'}",
            "core.fsmonitor=false",
            "fetch.fsckObjects=true",
            *_AT_BOTH_ENDS,
            "core.fsyncObjectFiles=true",  # all that git before 2.36 understands
            # These end a git that outlives us on a dead connection.
            "http.lowSpeedLimit=1",
            f"http.lowSpeedTime={self.seconds + 1:.0f}",
        )
        command = [
            environment.executable(),
            *(part for item in settings for part in ("-c", item)),
            *arguments,
        ]
        # Files, because a lingering SSH master would keep a pipe open.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command,
                cwd=self.repository.work_tree,
                env=self._environment(url),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,  # without a terminal, SSH cannot prompt
            )
            try:
                process.wait(self.seconds)
            except subprocess.TimeoutExpired:
                raise RemoteTimeoutError(
                    f"{_harmless(url)} did not finish within {self.seconds:g} seconds. "
                    "Check the network or raise syncTimeoutMs, then try again."
                ) from None
            finally:
                _stop(process)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                said = _NOISE.sub("", errors.read().decode(errors="replace"))
                said = _harmless(said.strip())
                advice = failures.advice(said, _harmless(url))
                raise RemoteError(
                    f"git {arguments[0]} failed for {_harmless(url)}:\n{said[-1500:]}\n{advice}"
                )
            return os.fsdecode(output.read())

    def _environment(self, url: str) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not _MISLEADING.fullmatch(name)}
        ours = {"GIT_DIR": str(self.repository.git_dir), "VAULT_MEMORY_PUSH_SCANNED": "1"}
        ours["LANGUAGE"] = "en"  # failures are recognised by git's English messages
        if _SSH_ADDRESS.match(url) and sys.platform != "win32":
            askpass = self.repository.state.askpass
            if not askpass.exists() or askpass.read_bytes() != failures.ASKPASS:
                replace_file(askpass, failures.ASKPASS, 0o700)
            ours |= {"SSH_ASKPASS": str(askpass), "SSH_ASKPASS_REQUIRE": "force"}
        return inherited | _NO_PROMPTS | ours | ({} if self.attended else {"GIT_ASKPASS": ""})


def _far_end(remote: Remote, program: str) -> list[str]:
    """Give our settings to a remote that is a folder, since it shares our memory and our power cuts."""
    settings = " ".join(f"-c {setting}" for setting in _AT_BOTH_ENDS)
    return [f"--{program}=git {settings} {program}"] if Path(remote.url).is_absolute() else []


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End git and the helpers that it started, letting it remove its lock files first."""
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        for order in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, order)
                process.wait(1)
    process.wait()


def _current_branch(work_tree: Path) -> str:
    return environment.ask(work_tree, "--git-dir=.git", "branch", "--show-current") or BRANCH


def _harmless(text: str) -> str:
    """Leave out the credentials that an address may carry."""
    return printable(redact(_CREDENTIALS.sub("", text)))
