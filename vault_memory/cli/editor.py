"""Opening a file in the user's editor."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from vault_memory.base import process
from vault_memory.base.errors import VaultError


def open_in_editor(path: Path) -> None:
    """Wait while the user edits `path`. No shell sees the name, so any name is safe."""
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not chosen and not sys.stdin.isatty():
        raise VaultError(f"There is no terminal for an editor. Set EDITOR, or change {path} yourself.")
    editor = chosen or next(filter(shutil.which, ("editor", "nano", "vi", "notepad")), "vi")
    try:
        words = process.split_command(editor) or ["vi"]
        code = subprocess.run([*words, str(path)], check=False).returncode
    except (OSError, ValueError) as error:
        raise VaultError(
            f"Cannot start the editor {editor!r}. Set EDITOR, or open {path} yourself."
        ) from error
    if code:
        raise VaultError(f"The editor stopped with code {code}. Whatever you saved is in {path}.")
