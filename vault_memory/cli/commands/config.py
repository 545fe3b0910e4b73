"""Commands that read and change settings."""

import json

import click

from vault_memory.base.text import printable
from vault_memory.cli import terminal
from vault_memory.cli.app import App, command, command_group
from vault_memory.cli.editor import open_in_editor
from vault_memory.config import SETTINGS, Config, SettingSpec, setting_named
from vault_memory.config.edit import set_value, unset_value
from vault_memory.scanner import redact

_key = click.argument(
    "key",
    shell_complete=lambda _c, _p, typed: [
        setting.key for setting in SETTINGS if setting.key.startswith(typed)
    ],
)


@command_group(
    "config",
    examples=[
        "vault-memory config",
        "vault-memory config set memoryCharLimit 8000",
        "vault-memory config get memoryOverflowStrategy",
    ],
)
def config(app: App) -> None:
    """Show or change this machine's settings."""
    current, path = app.store.config, app.store.home.config
    values = {setting.key: _value(current, setting) for setting in SETTINGS}
    changed = {setting.key for setting in SETTINGS if values[setting.key] != _value(Config(), setting)}
    lines = (click.style(_line(key, value), bold=key in changed) for key, value in values.items())
    result = {"path": str(path), "settings": values, "warnings": list(current.warnings)}
    app.report(result, [terminal.dim(f"# {path}"), *lines])


@command(group=config, examples=["vault-memory config get memoryCharLimit"])
@_key
def get(app: App, key: str) -> None:
    """Print one setting's value."""
    _report(app, setting_named(key), bare=True)


@command(
    "set", group=config, free_text=True, examples=["vault-memory config set memoryOverflowStrategy reject"]
)
@_key
@click.argument("value")
def set_setting(app: App, key: str, value: str) -> None:
    """Change one setting, keeping the file's comments."""
    app.store.guard.check(value, "the value")
    set_value(app.store.home.config, setting_named(key), value)
    _report(app, setting_named(key))


@command(group=config, examples=["vault-memory config unset memoryCharLimit"])
@_key
def unset(app: App, key: str) -> None:
    """Put one setting back to its default."""
    unset_value(app.store.home.config, setting_named(key))
    _report(app, setting_named(key))


@command(group=config, examples=["vault-memory config edit"])
def edit(app: App) -> None:
    """Open config.toml in your editor, then check it."""
    open_in_editor(app.store.home.config)
    app.report({"path": str(app.store.home.config), "warnings": list(app.store.config.warnings)})


def _report(app: App, setting: SettingSpec, *, bare: bool = False) -> None:
    current = app.store.config
    value = _value(current, setting)
    line = (
        printable(value if isinstance(value, str) else json.dumps(value))
        if bare
        else _line(setting.key, value)
    )
    app.report({"key": setting.key, "value": value, "warnings": list(current.warnings)}, [line])


def _value(current: Config, setting: SettingSpec) -> object:
    value = getattr(current, setting.attribute)
    if isinstance(value, tuple):
        return [redact(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def _line(key: str, value: object) -> str:
    return (
        f"# {key} is not set"
        if value is None
        else printable(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    )
