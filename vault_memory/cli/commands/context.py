"""The command that shows what a host injects."""

import click

from vault_memory.base.text import printable
from vault_memory.cli import options
from vault_memory.cli.app import App, command, text_argument
from vault_memory.memory import context as contexts


@command(
    examples=[
        "vault-memory context",
        "vault-memory context --budget 10000",
        'vault-memory context --prompt "why does the checkout test fail?"',
    ]
)
@click.option("--prompt", metavar="TEXT", help="The prompt to recall for; - for standard input.")
@click.option("--budget", type=click.IntRange(min=0), metavar="CHARS", help="A host's own limit.")
@options.project_override
def context(app: App, prompt: str | None, budget: int | None, project: str | None) -> None:
    """Print exactly the text that a host gives the model."""
    config = app.store.config
    built = contexts.build(app.store, app.caller(project), prompt=text_argument(prompt or ""), budget=budget)
    warnings = [*config.warnings, *built.warnings]
    if prompt and not contexts.recalls(config):
        warnings.append("A prompt adds memories only after `vault-memory config set memoryMode recall`.")
    result = {
        "mode": config.memory_mode,
        "text": built.text,
        "chars": len(built.text),
        "ids": list(built.ids),
        "left_out": built.left_out,
        "warnings": warnings,
    }
    app.report(result, [printable(built.text)] if built.text else [])
