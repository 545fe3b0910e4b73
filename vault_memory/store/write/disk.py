"""Finding out which names the vault's disk can hold. File systems differ too much for rules, so try them."""

import errno
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from vault_memory.base.files import remove_tree
from vault_memory.git.repository import Repository

_PORTABLE = re.compile(r"(?:[\w. -]{0,99}\w(?:/|\Z)){1,6}", re.ASCII)
_BAD_NAME = "this disk does not allow a character in its name"
# Drivers disagree on how to refuse a name. Any other error, such as a full disk, is not the name's fault.
_REFUSALS = {errno.EINVAL, errno.EILSEQ, errno.ENOENT, errno.EPERM, errno.ENOSYS, errno.ENOTSUP, errno.EACCES}


def confuses(repository: Repository, one: str, other: str) -> bool:
    """Return whether the disk treats two names as the same."""
    with _scratch(repository) as folder:
        return not _refusal(folder / one, None) and os.path.lexists(folder / other)


def refusals(repository: Repository, paths: Mapping[str, bytes | None]) -> dict[str, str]:
    """Map each path that cannot be created to the reason. `paths` maps a link to its target, else to None."""
    unusual = [path for path, target in paths.items() if target is not None or not _PORTABLE.fullmatch(path)]
    if not unusual:
        return {}
    with _scratch(repository) as folder:
        return {path: reason for path in unusual if (reason := _refusal(folder / path, paths[path]))}


def _refusal(place: Path, target: bytes | None) -> str | None:
    if target is not None and (not target or b"\0" in target):
        return "it is a link with no valid target"
    reason = _BAD_NAME
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(b"")
        if target is not None:
            reason = "this disk cannot hold that link"
            link = place.with_name(os.urandom(8).hex())
            link.symlink_to(os.fsdecode(target))
    except (FileExistsError, IsADirectoryError, NotADirectoryError):
        return None  # an earlier trial used this name in another case
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            return "its name is too long for this disk" if reason == _BAD_NAME else reason
        if error.errno not in _REFUSALS:
            raise
        return reason
    return None


@contextmanager
def _scratch(repository: Repository) -> Iterator[Path]:
    """Yield an empty folder whose path is at least as long as the journal's. Hold the write lock."""
    folder = repository.state.name_probe
    remove_tree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        remove_tree(folder)
