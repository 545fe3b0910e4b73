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
class Installer(ABC, Generic[Profile_co]):
    host: Profile_co
    client: Client

    @abstractmethod
    def changes(self) -> Sequence[Change]:
        """Describe the host's files as they should be, without changing anything."""

    @abstractmethod
    def check(self) -> Findings:
        """Run what is installed as the host would, for `doctor`."""

    def after_install(self, agrees: Callable[[str], bool]) -> Sequence[str]:
        """Do any work other than changing settings files, and return notes for the user.

        `agrees` asks the user a question about an optional step.
        """
        return ()

    def after_uninstall(self) -> None:
        return
