"""The form of our commit messages: a subject for people, and trailers for programs."""

from dataclasses import dataclass

from vault_memory.base import limits
from vault_memory.base.text import one_line

SUBJECT_WIDTH = 72


@dataclass(frozen=True, kw_only=True)
class CommitMessage:
    subject: str
    action: str
    actor: str
    session: str | None = None
    machine: str | None = None  # the repository fills it in
    ids: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    trailers: tuple[str, ...] = ()  # more lines of the form `Key: value`, which are never shortened

    def __str__(self) -> str:
        """Keep each part to its own line, so that no text can pose as a trailer."""
        usual = [
            ("Action", self.action),
            *(("Id", entry_id) for entry_id in self.ids),
            ("Actor", self.actor),
            ("Session", self.session),
            ("Machine", self.machine),
        ]
        trailers = [f"{key}: {one_line(value, limits.LABEL_CHARS)}" for key, value in usual if value]
        paragraphs = (
            one_line(self.subject, SUBJECT_WIDTH),
            "\n".join(f"- {one_line(detail, 400)}" for detail in self.details),
            "\n".join([*trailers, *(trailer.replace("\n", " ") for trailer in self.trailers)]),
        )
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    @property
    def identity(self) -> dict[str, str]:
        """The environment variables that make `git log` and `git blame` name the actor."""
        name = "".join(c for c in one_line(self.actor, 60) if c.isalnum() or c in " -_.").strip(" .")
        return {
            "GIT_AUTHOR_NAME": name or "vault-memory",
            "GIT_AUTHOR_EMAIL": "vault-memory@localhost",
            "GIT_COMMITTER_NAME": "vault-memory",
            "GIT_COMMITTER_EMAIL": "vault-memory@localhost",
        }
