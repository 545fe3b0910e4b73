"""The files that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"
HOOKS = _ROOT / "hooks"
IMPORT_ROOT = _PACKAGE.parent


def template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
