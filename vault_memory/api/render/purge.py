"""The preview of a purge, as styled text."""

from collections.abc import Iterator

import click

from vault_memory.api.render.table import listed
from vault_memory.base.text import plural
from vault_memory.maintenance.purge.preview import Preview

_QUOTING = "These files hold or once held the same text, and are not erased:"
_BINARY = (
    "These files are binary, and may also hold it compressed or in a picture, where no search "
    "can see it. `vault-memory purge PATH` erases one:"
)
_FROM = "It came from these conversations. `vault-memory sessions forget ID` erases one:"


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
    for heading, items in ((_QUOTING, preview.quoting), (_BINARY, preview.binary), (_FROM, preview.sessions)):
        if items:
            yield click.style(heading, fg="yellow")
            yield from indented(items)
