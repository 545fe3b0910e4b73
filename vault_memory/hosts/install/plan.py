"""Making the changes that a host asks for, and taking them back.

What was changed is written on a receipt in the host's own folder, so that it is found whichever home
of ours is in use later.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from vault_memory.api.doctor import Findings
from vault_memory.base.errors import VaultError
from vault_memory.hosts.install.edits import Change, Draft, File, Item, Memo, Setting
from vault_memory.store import Store

_KINDS: dict[str, Callable[..., Change]] = {kind.__name__: kind for kind in (File, Setting, Item)}


@dataclass(frozen=True)
class Offer:
    """Something more to do after installing, if the user agrees. `--yes` agrees."""

    question: str
    accept: Callable[[], str]  # does it, and says what came of it


class Host(ABC):
    name: str  # as typed after `install`
    title: str  # as people write it
    directory: Path  # where the host keeps its settings

    @abstractmethod
    def changes(self, store: Store) -> Sequence[Change]:
        """Describe the files as they should be, changing nothing."""

    @abstractmethod
    def check(self, store: Store) -> Findings:
        """Run what is installed as the host would, for `doctor`."""

    def offers(self, store: Store) -> Sequence[Offer]:
        return ()

    def after_install(self, store: Store) -> Sequence[str]:
        """Finish what is not a change to a settings file, and say what the user should know."""
        return ()

    def after_uninstall(self, store: Store) -> Sequence[str]:
        return ()


@dataclass(frozen=True)
class Step:
    action: Literal["add", "remove", "keep"]  # keep: the user has changed it, so it is theirs now
    change: Change


class InstallPlan:
    """The way from what is installed to `wanted`. Uninstalling is wanting nothing."""

    def __init__(self, host: Host, wanted: Sequence[Change]) -> None:
        self.steps: list[Step] = []
        self._host, self._draft = host, Draft()
        draft, made = self._draft, receipt(host)
        draft.read(_receipt_path(host))  # read first is saved first, so nothing is changed without a record

        memo: Memo | None
        for change, memo in reversed(made):
            if change not in wanted:
                before = draft.read(change.path)
                change.take_back(draft, memo)
                if not any(_place(change) == _place(other) for other in wanted) and before is not None:
                    self.steps.append(Step("keep" if draft.read(change.path) == before else "remove", change))

        records = []
        for change in wanted:
            memo = next((memo for earlier, memo in made if _place(earlier) == _place(change)), None)
            if not change.holds(draft):
                found = change.make(draft)
                # An edited copy of what we wrote is nothing to go back to, but a value of the user's is.
                memo = found if memo is None or _is_plain(change) else memo
                self.steps.append(Step("add", change))
            records.append(_record(change, _found_in_place(change) if memo is None else memo))
        self._emptied = [change.path.parent for change, _ in made if isinstance(change, File)]
        self._receipt = json.dumps(records, indent=2).encode() if records else None

    def apply(self) -> None:
        if self._receipt:
            self._draft.write(_receipt_path(self._host), self._receipt)
        self._draft.save()
        if not self._receipt:
            _receipt_path(self._host).unlink(missing_ok=True)
        for folder in sorted(self._emptied, reverse=True):
            with suppress(OSError):  # it still holds something
                while folder.is_relative_to(self._host.directory) and folder != self._host.directory:
                    folder.rmdir()
                    folder = folder.parent


def receipt(host: Host) -> list[tuple[Change, Memo]]:
    """Give the changes that `install` made for `host`: none if it is not installed."""
    path = _receipt_path(host)
    if not path.exists():
        return []
    try:
        return [
            (_change(**record["change"]), dict(record["memo"])) for record in json.loads(path.read_bytes())
        ]
    except (ValueError, TypeError, KeyError) as error:
        raise VaultError(
            f"{path} is damaged. Delete it, then run `vault-memory install {host.name}` to write it again."
        ) from error


def _receipt_path(host: Host) -> Path:
    return host.directory / f".vault-memory-{host.name}.json"


def _place(change: Change) -> tuple[object, ...]:
    return change.path, getattr(change, "keys", ()), getattr(change, "mark", "")


def _found_in_place(change: Change) -> Memo:
    """Judge what was there without a receipt: a plain value is the user's own, and the rest is ours."""
    return {"before": change.value, "file_existed": True} if _is_plain(change) else {}


def _is_plain(change: Change) -> bool:
    return isinstance(change, Setting) and not isinstance(change.value, dict)


def _record(change: Change, memo: Memo) -> dict[str, Any]:
    return {
        "change": asdict(change) | {"kind": type(change).__name__, "path": str(change.path)},
        "memo": memo,
    }


def _change(kind: str, path: str, **fields: Any) -> Change:
    if "keys" in fields:
        fields["keys"] = tuple(fields["keys"])
    return _KINDS[kind](Path(path), **fields)
