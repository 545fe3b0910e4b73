"""What identifies the repository that someone is working in."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vault_memory.git.direct import parse_config, query

_URL = re.compile(
    r"[a-z][\w+.-]*://(?:.*@)?(?P<host>\[[^]]*]|[^/:]+)(?::\d*)?/(?P<path>[^?#]*)", re.IGNORECASE
)
_SCP = re.compile(r"(?:.*@)?(?P<host>[^/:]{2,}):(?!//)(?P<path>.*)")
# The parts that GitHub, Azure DevOps and Bitbucket Server put in only the SSH or only the HTTPS address.
_TRANSPORT_PARTS = re.compile(r"^ssh\.([^/]+)(?:/v3(?=/))?|^([^/]+)/scm(?=/.+/)|/_git(?=/)")
_LOCAL_HOPS = 3


@dataclass(frozen=True)
class Checkout:
    root: Path  # the main work tree, also when asked from a linked one
    remote: str | None  # normalised
    cloned_from: str | None  # the name of the local folder that it was cloned from

    @cached_property
    def root_commit(self) -> str | None:
        """The first commit. Finding it walks the history, so it is asked for last."""
        return query(self.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or None


def checkout_at(folder: Path) -> Checkout | None:
    places = query(folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    if not places or places.count("\n") != 1:
        return None
    top, common = map(Path, places.split("\n"))
    root = common.parent if common.name == ".git" else top

    # A clone of a local folder has that folder's remote.
    source = root
    for _ in range(_LOCAL_HOPS):
        url = _main_remote(source)
        if url is None or normalised(url):
            break
        source = (source / url.removeprefix("file://")).resolve()
    cloned_from = (source.parent if source.name == ".git" else source).name.removesuffix(".git")
    return Checkout(root, normalised(url) if url else None, None if source == root else cloned_from)


def normalised(url: str) -> str | None:
    """Reduce the SSH and HTTPS forms of a remote to `host/path`. Return None for a local path."""
    found = _URL.match(url) or _SCP.match(url)
    if not found or url.startswith("file:"):
        return None
    remote = f"{found['host']}/{found['path'].strip('/').removesuffix('.git')}".lower()
    return _TRANSPORT_PARTS.sub(lambda part: part[1] or part[2] or "", remote)


def _main_remote(folder: Path) -> str | None:
    listing = query(folder, "config", "--local", "-z", "--get-regexp", r"^remote\..*\.url$")
    urls = dict(reversed(parse_config(listing)))  # git fetches from a remote's first URL
    return urls.get("remote.origin.url") or urls.get("remote.upstream.url") or urls.get(min(urls, default=""))
