"""The one exception that callers need to catch."""


class VaultError(Exception):
    """A refusal or a failure. The message names the cause and the way out.

    `details` holds data for a program, such as the candidates of an ambiguous match.
    Front ends add it to their result.
    """

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details
