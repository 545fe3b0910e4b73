"""The one exception that callers need to catch."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class VaultError(Exception):
    """A refusal or a failure. The message names the cause and the way out.

    `details` holds data for a program, such as the candidates of an ambiguous match.
    Front ends add it to their result.
    """

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details

    @classmethod
    def unexpected(cls, error: Exception) -> "VaultError":
        return cls(
            f"Unexpected {type(error).__name__}: {str(error).rstrip('.')}. Run `vault-memory doctor`. "
            "With VAULT_MEMORY_DEBUG=1 a command shows the traceback for a bug report."
        )


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    """Turn a full disk, a missing permission and the like into a `VaultError`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f" at {error.filename}" if error.filename else ""
        raise VaultError(
            f"{error.strerror or error}{where}. Check free space and permissions, then try again."
        ) from error


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """Give " Did you mean X?" for a near miss, and otherwise nothing."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(typed[:100].lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""
