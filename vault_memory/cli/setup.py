"""Commands for setting up."""

import click
from click.shell_completion import get_completion_class

from vault_memory.cli.app import App, command
from vault_memory.text import printable


@command(examples=["vault-memory init", "VAULT_MEMORY_HOME=~/memory vault-memory init"])
def init(app: App) -> None:
    """Create the vault. Any other command would, too."""
    app.store.write(lambda _: None, hand_edits=False)
    home = app.store.home
    lines = [
        f"The vault is ready in {printable(str(home.vault))}",
        'Try: vault-memory add "Deploys go out on Tuesdays"',
    ]
    app.report({"home": str(home.root), "path": str(home.vault)}, lines)


@command(examples=['cd "$(vault-memory path)"', 'git -C "$(vault-memory path)" log --oneline'])
def path(app: App) -> None:
    """Print the folder that holds the Markdown files."""
    home = app.store.home
    app.report({"home": str(home.root), "path": str(home.vault)}, [str(home.vault)])


@command(
    examples=[
        "vault-memory completion bash >> ~/.bashrc",
        "vault-memory completion zsh >> ~/.zshrc",
        "vault-memory completion fish > ~/.config/fish/completions/vault-memory.fish",
    ]
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(app: App, shell: str) -> None:
    """Print the script that completes commands and ids in a shell."""
    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    script = completer(root, {}, "vault-memory", "_VAULT_MEMORY_COMPLETE").source()
    app.report({"script": script}, [script])
