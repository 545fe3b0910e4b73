"""`VaultError`, the base of every error that callers need to catch, and its common subclasses."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_REMEDIES = {
    errno.ENOSPC: "Free some space on that disk, then try again.",
    errno.EDQUOT: "Free some space within your quota, then try again.",
    errno.EFBIG: "That disk, or `ulimit -f`, allows no file so large.",
    errno.EACCES: "Check its owner and permissions, then try again.",
    errno.EPERM: "Check its owner and permissions, then try again.",
    errno.EROFS: "Make that disk writable, or set VAULT_MEMORY_HOME to a folder on another.",
    errno.ENOENT: "Check the path. If it is part of the vault, run `vault-memory doctor`.",
    errno.ENAMETOOLONG: "Use a shorter name.",
    errno.EILSEQ: "That disk does not allow this name. Use another.",
    errno.ENOTDIR: "A file is where a folder is needed. Move or rename that file.",
    errno.EEXIST: "Something of that name is in the way. Move or rename it.",
    errno.EISDIR: "A folder is where a file is needed. Name a file, or move that folder.",
    errno.ELOOP: "A symbolic link is in the way, or leads to itself. Remove that link.",
    errno.EMFILE: "Raise `ulimit -n`, then try again.",
    errno.ENFILE: "Close some programs, then try again.",
    errno.ENOMEM: "Close some programs, then try again.",
    errno.EIO: "The disk failed. Check that it is connected, then run `vault-memory doctor`.",
}
_REINSTALLED = (
    "vault-memory was removed, moved or upgraded while this process ran. "
    "Install it again if it is gone, then restart the host or the command."
)


class VaultError(Exception):
    """A refusal or a failure. The message names the cause and what to do.

    `details` holds data for a program, such as the candidates of an ambiguous match.
    Front ends add it to their result.
    """

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details

    @classmethod
    def unexpected(cls, error: Exception) -> "VaultError":
        if _installation_is_gone():
            return cls(_REINSTALLED)
        if isinstance(error, ImportError):
            return cls(
                f"Part of vault-memory cannot be loaded: {str(error).rstrip('.')}. After an upgrade, restart "
                "the host or the command. Otherwise install vault-memory again."
            )
        return cls(
            f"Unexpected {type(error).__name__}: {str(error).rstrip('.')}. Run `vault-memory doctor`. "
            "With VAULT_MEMORY_DEBUG=1 a command shows the traceback for a bug report."
        )


class UsageError(VaultError):
    """The arguments of an operation do not go together. The shell exits with code 2."""


class ListingError(VaultError):
    """A refusal that concerns several things. Front ends list `matches` below the message."""

    def __init__(self, message: str, matches: list[str], **details: object) -> None:
        super().__init__(message, matches=matches, **details)
        self.matches = matches


class AmbiguousError(ListingError):
    """Several things match where one was meant."""


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    """Turn a full disk, a missing permission and the like into a `VaultError`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno == errno.ENOENT:
            require_installation()
        where = f" at {str(error.filename)[:300]}" if error.filename else ""
        raise VaultError(f"{error.strerror or error}{where}. {_remedy(error)}") from error


def require_installation() -> None:
    """Raise if our own files have been removed, which is then the real cause of a failure."""
    if _installation_is_gone():
        raise VaultError(_REINSTALLED)


def _remedy(error: OSError) -> str:
    if error.errno == errno.EINVAL and error.filename:  # a forbidden character, on FAT or Windows
        return _REMEDIES[errno.EILSEQ]
    return _REMEDIES.get(error.errno or 0, "Try again, and run `vault-memory doctor` if it recurs.")


def _installation_is_gone() -> bool:
    return not all(map(os.path.exists, (__file__, sys.executable)))


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """Return " Did you mean X?" for a near miss, and otherwise an empty string."""
    from difflib import get_close_matches  # only a mistake pays for this import

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(typed[:100].lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""
