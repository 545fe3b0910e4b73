"""The one rule for when dropping entries needs a person's word."""

from collections.abc import Collection, Iterable

from vault_memory.store.format import layout

_MANY = 10
_FEW = 2


def is_many(dropped: Collection[str], held: Iterable[str]) -> bool:
    """Tell whether losing these paths, of all that the vault `held`, is more than a little tidying.

    That is ten entries, or from three on, more than two thirds of them. Leave moves out of `dropped`.
    `held` is read only if the answer depends on it, so it may be a generator that runs git.
    """
    lost = count(dropped)
    return lost >= _MANY or (lost > _FEW and 3 * lost > 2 * count(held))


def count(paths: Iterable[str]) -> int:
    """Count notes and attachments. A skill is one, whatever its files, and settings are none."""
    return len({_unit(path) for path in paths if layout.belongs(path) and not layout.is_own_file(path)})


def _unit(path: str) -> str:
    if not layout.in_skills(path):
        return path
    return "/".join(path.split("/")[: 2 if path.startswith(f"{layout.SKILLS}/") else 4])
