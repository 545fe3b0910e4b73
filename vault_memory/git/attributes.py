"""Keeping git from converting the vault's files."""

from vault_memory.base.files import replace_file
from vault_memory.git.repository import Repository

_NO_CONVERSION = b"* -text -ident !working-tree-encoding"


def keep_bytes(repository: Repository) -> None:
    """Outrank any .gitattributes that arrives. It could make commits differ from the files on disk."""
    file = repository.git_dir / "info" / "attributes"
    own = file.read_bytes() if file.exists() else b""
    if _NO_CONVERSION not in own:
        replace_file(file, _NO_CONVERSION + b"\n" + own)
