"""The command that teaches the system."""

import click

from vault_memory.base import resources
from vault_memory.cli.app import App, command


@command(examples=["vault-memory guide"])
def guide(app: App) -> None:
    """Explain how memory works, in one page."""
    text = resources.template("guide.md").strip()
    lines = (click.style(line, bold=line.startswith("#")) for line in text.split("\n"))
    app.report({"guide": text}, lines)
