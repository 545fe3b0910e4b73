"""The preview of a purge, as styled text."""

from collections.abc import Iterator

import click

from vault_memory.api.render.table import listed
from vault_memory.base.text import plural
from vault_memory.maintenance.purge.preview import Preview


def confirmation_text(preview: Preview, list_all: bool) -> str:
    warnings = (click.style(warning, fg="yellow") for warning in preview.warnings)
    return "\n".join([*preview_lines(preview, list_all), *warnings])


def preview_lines(preview: Preview, list_all: bool) -> Iterator[str]:
    def indented(items: list[str]) -> Iterator[str]:
        return listed([f"  {item}" for item in items], list_all)

    for verb, paths in (("erases", preview.erased), ("redacts", preview.redacted)):
        if paths:
            yield f"This {verb} {plural(len(paths), 'file')}, in every version:"
            yield from indented(paths)
    yield f"It rewrites {plural(preview.commits, 'commit')}, and empties the reflog and the search index."
    if preview.proposals:
        yield f"It drops {plural(len(preview.proposals), 'proposal')}: {', '.join(preview.proposals)}"
    if preview.conversations:
        yield f"It clears the text from {plural(preview.conversations, 'stored conversation')}."
    if preview.remote:
        yield click.style(f"It then syncs, and replaces the history at {preview.remote}", fg="yellow")
    if preview.quoting:
        yield click.style("These files hold or once held the same text, and are not erased:", fg="yellow")
        yield from indented(preview.quoting)
    if preview.binary:
        yield click.style(
            "These files are binary, and may also hold it compressed or in a picture, where no search "
            "can see it. `vault-memory purge PATH` erases one:",
            fg="yellow",
        )
        yield from indented(preview.binary)
    if preview.sessions:
        yield click.style(
            "It came from these conversations. `vault-memory sessions forget ID` erases one:", fg="yellow"
        )
        yield from indented(preview.sessions)
