"""`RULES_VERSION` is a constant. These tests keep it equal to a checksum of the rules' code."""

import ast
from hashlib import sha256
from pathlib import Path

import pytest

from vault_memory import scanner

PACKAGE = Path(scanner.__file__).parent
# These only call the rules, so they cannot change what is found in a text.
NOT_RULES = {"__init__.py", "hook.py", "commits.py", "tombstones.py"}
SOURCES = {
    file.relative_to(PACKAGE).as_posix(): file.read_text(encoding="utf-8") for file in PACKAGE.rglob("*.py")
}


def tokens(node):
    """Yield the structure, names and constants. Unlike `ast.dump`, they are alike in every Python."""
    if isinstance(node, list):
        for item in node:
            yield from tokens(item)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for _, value in ast.iter_fields(node):
            yield from tokens(value)
        yield "end"
    elif node is not None:
        yield ascii(node)


def checksum(sources):
    rules = [ast.parse(sources[name]) for name in sorted(sources) if Path(name).name not in NOT_RULES]
    return sha256(" ".join(tokens(rules)).encode()).hexdigest()[:16]


def test_the_rules_version_is_up_to_date():
    expected = checksum(SOURCES)
    assert expected == scanner.RULES_VERSION, f'Set RULES_VERSION = "{expected}" in scanner/__init__.py.'


@pytest.mark.parametrize(
    ("name", "old", "new", "changes"),
    [
        ("secrets/vendors.py", "AKIA", "AKIB", True),
        ("injection/phrases.py", "disregard", "discount", True),
        ("engine.py", "< 3", "< 4", True),
        ("secrets/vendors.py", "# Lengths are", "# The lengths are", False),
        ("engine.py", '"""Return', '"""Compute', False),
        ("hook.py", "return 1", "return 2", False),
    ],
)
def test_only_the_rules_code_changes_the_checksum(name, old, new, changes):
    assert old in SOURCES[name]
    edited = SOURCES | {name: SOURCES[name].replace(old, new)}
    assert (checksum(edited) != checksum(SOURCES)) == changes
