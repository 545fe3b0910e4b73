"""Each host's print mode: how to ask its model once, and under which account."""

from vault_memory.learning.model.print_modes.base import UnknownAccountError
from vault_memory.learning.model.print_modes.claude_code import ClaudeCodePrintMode
from vault_memory.learning.model.print_modes.codex import CodexPrintMode
from vault_memory.learning.model.print_modes.pi import PiPrintMode, SelesaiPrintMode

__all__ = ["PRINT_MODES", "UnknownAccountError"]

PRINT_MODES = {
    mode.host.name: mode
    for mode in (SelesaiPrintMode(), PiPrintMode(), ClaudeCodePrintMode(), CodexPrintMode())
}
