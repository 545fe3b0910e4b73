"""A pi-hermes-memory directory, in any of its layouts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vault_memory.base import limits
from vault_memory.importers.hermes import database, entries, settings, skills
from vault_memory.importers.hermes.database import Database
from vault_memory.importers.hermes.layout import CONFIG, STANDING, Layout, directories_with_data
from vault_memory.importers.items import ImportBatch, RuleItem
from vault_memory.importers.source_folder import Source
from vault_memory.store import Store
from vault_memory.store.format import standing_file


@contextmanager
def opened(directory: Path | None, store: Store) -> Iterator[tuple[ImportBatch, list[Database]]]:
    """Give what goes in the vault, and copies of the databases, which also hold conversations."""
    layout = Layout.locate(directory, store.home)
    agent = Source(layout.agent, ImportBatch("pi-hermes-memory"))
    haul = agent.haul
    if directory is None:
        haul.warnings += (
            f"{other} holds memories too. Import them with `vault-memory import hermes {other}`."
            for other in directories_with_data(store.home)
            if other != layout.agent
        )
    if layout.config is None:
        haul.skip(CONFIG, "it is not a JSON object, so the defaults applied")
    haul.settings += settings.read(layout.config or {}, haul)

    with database.copies(agent, layout.global_roots) as databases:
        found = entries.Collection(haul)
        for path, target, project in layout.entry_files(agent):
            if (data := agent.read(path, limits.SCAN_BYTES)) is not None:
                found.add_file(agent, path, data, target, project)
        for copy in databases:
            for row in copy.memories():
                found.add_row(row)
        haul.items += found.memories()
        for root in layout.global_roots:
            haul.items += _rules(agent, root / STANDING)
            haul.items += skills.read(agent, root / "skills", None)
        for folder, project in layout.project_folders(agent):
            haul.items += skills.read(agent, folder / "skills", project)
        layout.report_strays(agent)
        yield haul, databases


def _rules(agent: Source, path: Path) -> Iterator[RuleItem]:
    for line, rule in standing_file.located(agent.read_text(path)):
        yield RuleItem(f"{agent.label(path)}:{line + 1}", rule)
