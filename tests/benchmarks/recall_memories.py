"""Recall of `memory_search`, by words and by meaning, beside plain FTS5.

    python -m tests.benchmarks.recall_memories [LOCOMO_FOLDER] [--semantic [MODEL]] [--by {category,file}]

Each fact becomes one extended entry, with its date and conversation. A fact is relevant to a question
when they share evidence, and questions with no relevant fact are left out.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.corpus import (
    CODING,
    Corpus,
    Outcome,
    Search,
    hit_at,
    load,
    load_sets,
    plain_fts5,
    recall_at,
)
from vault_memory import Vault
from vault_memory.base.paths import Home
from vault_memory.config.settings import Config
from vault_memory.memory.vectors import semantic
from vault_memory.store import Store

SIBLING = CODING.with_name("coding_sibling.json")


def memory_search(corpus: Corpus, home: Path, model: str | None = None) -> Search:
    vault = Vault.open(home=home, cwd=home)
    folder = home / "vault" / "memory" / "extended"
    folder.mkdir(parents=True, exist_ok=True)
    for fact in corpus.facts:
        session = f"session: {fact.session}\n" if fact.session else ""
        entry = f"---\nid: {fact.id}\ncreated: {fact.date.isoformat()}\n{session}---\n{fact.text}\n"
        (folder / f"{fact.id}.md").write_text(entry, encoding="utf-8")
    if model:
        (home / "config.toml").write_text(f"semanticSearch = true\nsemanticModel = '{model}'\n")
        semantic.embed_all(Store(Home(home)), fetch=True)
    return lambda question: [hit["id"] for hit in vault.call("memory_search", {"query": question})["hits"]]


def measure(corpora: list[Corpus], model: str | None, by: str | None) -> dict[tuple[str, str], list[Outcome]]:
    """The outcomes for each group of questions and each way to search."""
    rows = defaultdict(list)
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as folder:
            searches = {
                "plain FTS5": plain_fts5({fact.id: fact.text for fact in corpus.facts}),
                "words": memory_search(corpus, Path(folder, "words")),
            }
            if model:
                searches["words and meaning"] = memory_search(corpus, Path(folder, "meaning"), model)
            for question in corpus.questions:
                if relevant := corpus.relevant_facts(question):
                    groups = {None: [], "category": [question.category], "file": [corpus.name]}[by]
                    for way, search in searches.items():
                        outcome = Outcome(search(question.text), relevant)
                        for group in ("all", *groups):
                            rows[group, way].append(outcome)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("locomo", type=Path, nargs="?", help="folder of LoCoMo conversations")
    parser.add_argument(
        "--semantic", nargs="?", const=Config.semantic_model, metavar="MODEL", help="search by meaning too"
    )
    parser.add_argument("--by", choices=("category", "file"), help="also show each group of questions")
    arguments = parser.parse_args()
    print(f"{'':46}{'questions':>10}{'hit@1':>10}{'hit@5':>10}{'recall@10':>10}")
    for name, corpora in (load_sets(arguments.locomo) | {"Sibling": [load(SIBLING)]}).items():
        for (group, way), outcomes in measure(corpora, arguments.semantic, arguments.by).items():
            figures = hit_at(1, outcomes), hit_at(5, outcomes), recall_at(10, outcomes)
            print(f"{name:10}{group:16}{way:20}{len(outcomes):10}", *(f"{one:9.1f}" for one in figures))


if __name__ == "__main__":
    main()
