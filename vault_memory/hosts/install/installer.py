"""What each host's installer provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from vault_memory.api.client import Client
from vault_memory.api.doctor import Findings
from vault_memory.config.hosts import HostProfile
from vault_memory.hosts.install.edits import Change

Profile_co = TypeVar("Profile_co", bound=HostProfile, covariant=True)


@dataclass(frozen=True)
class Offer:
    """An optional step after installing, which needs the user's consent or `--yes`."""

    question: str
    accept: Callable[[], str]  # takes the step, and describes the outcome


@dataclass(frozen=True)
class Installer(ABC, Generic[Profile_co]):
    host: Profile_co
    client: Client

    @abstractmethod
    def changes(self) -> Sequence[Change]:
        """Describe the host's files as they should be, without changing anything."""

    @abstractmethod
    def check(self) -> Findings:
        """Run what is installed as the host would, for `doctor`."""

    def offers(self) -> Sequence[Offer]:
        return ()

    def after_install(self) -> Sequence[str]:
        """Do any work other than changing settings files, and return notes for the user."""
        return ()

    def after_uninstall(self) -> None:
        return
