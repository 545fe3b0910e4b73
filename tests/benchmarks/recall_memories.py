"""Recall of `memory_search`, beside plain FTS5.

    python -m tests.benchmarks.recall_memories [LOCOMO_FOLDER] [--by-category] [--semantic]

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
from vault_memory import Vault, semantic
from vault_memory.paths import Home
from vault_memory.store import Store

SIBLING = CODING.with_name("coding_sibling.json")


def memory_search(corpus: Corpus, home: Path, *, by_meaning: bool = False) -> Search:
    vault = Vault.open(home=home, cwd=home)
    folder = home / "vault" / "memory" / "extended"
    folder.mkdir(parents=True, exist_ok=True)
    for fact in corpus.facts:
        session = f"session: {fact.session}\n" if fact.session else ""
        entry = f"---\nid: {fact.id}\ncreated: {fact.date.isoformat()}\n{session}---\n{fact.text}\n"
        (folder / f"{fact.id}.md").write_text(entry, encoding="utf-8")
    if by_meaning:
        (home / "config.toml").write_text("semanticSearch = true\n")
        semantic.prepare(Store(Home(home)))
    return lambda question: [hit["id"] for hit in vault.call("memory_search", {"query": question})["hits"]]


def measure(
    name: str, corpora: list[Corpus], *, by_category: bool, by_meaning: bool
) -> dict[str, list[Outcome]]:
    rows = defaultdict(list)
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as home:
            ours = memory_search(corpus, Path(home), by_meaning=by_meaning)
            baseline = plain_fts5({fact.id: fact.text for fact in corpus.facts})
            for question in corpus.questions:
                if relevant := corpus.relevant_facts(question):
                    outcome = Outcome(ours(question.text), relevant)
                    rows[f"{name}, plain FTS5"].append(Outcome(baseline(question.text), relevant))
                    rows[f"{name}, vault-memory"].append(outcome)
                    if by_category:
                        rows[f"  {question.category}"].append(outcome)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("locomo", type=Path, nargs="?", help="folder of LoCoMo conversations")
    parser.add_argument("--by-category", action="store_true", help="also show each kind of question")
    parser.add_argument("--semantic", action="store_true", help="search by meaning too")
    arguments = parser.parse_args()
    print(f"{'':24}{'questions':>10}{'hit@1':>10}{'hit@5':>10}{'recall@10':>10}")
    sets = load_sets(arguments.locomo) | {"Sibling": [load(SIBLING)]}
    for name, corpora in sets.items():
        rows = measure(name, corpora, by_category=arguments.by_category, by_meaning=arguments.semantic)
        for label, outcomes in rows.items():
            figures = hit_at(1, outcomes), hit_at(5, outcomes), recall_at(10, outcomes)
            print(f"{label:24}{len(outcomes):10}", *(f"{figure:10.1f}" for figure in figures), sep="")


if __name__ == "__main__":
    main()
