"""What `memoryMode = "recall"` adds to a prompt, beside always adding the five best hits.

    python -m tests.benchmarks.recall_prompts [LOCOMO_FOLDER]

For questions about the vault it gives the share that get a relevant memory. For unrelated prompts it
gives the share that get anything at all. LoCoMo's questions are also put to the coding vault, as
unrelated prompts that people wrote.
"""

import argparse
import json
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import fmean

from tests.benchmarks.corpus import CODING, Corpus, Search, load_sets
from tests.benchmarks.recall_memories import memory_search
from vault_memory.base.paths import Home
from vault_memory.memory.context import assembly
from vault_memory.store import Store
from vault_memory.store.caller import Caller

UNRELATED = json.loads(CODING.with_name("unrelated_prompts.json").read_text(encoding="utf-8"))


def ways(corpus: Corpus, home: Path) -> dict[str, Search]:
    search = memory_search(corpus, home)
    (home / "config.toml").write_text('memoryMode = "recall"\n')
    store, caller = Store(Home(home)), Caller(actor="benchmark", cwd=home, global_only=True)
    return {
        "recall": lambda prompt: assembly.recall(store, caller, prompt).ids,
        "top five": lambda prompt: search(prompt)[:5],
    }


def report(name: str, found: dict[str, Search], prompts: Sequence[tuple[str, Collection[str]]]) -> None:
    for way, search in found.items():
        added = [(search(prompt), relevant) for prompt, relevant in prompts]
        anything = 100 * fmean(bool(ids) for ids, _ in added)
        useful = 100 * fmean(any(one in relevant for one in ids) for ids, relevant in added)
        mean = fmean(len(ids) for ids, _ in added)
        print(f"{f'{name}, {way}':36}{len(added):10}{anything:10.1f}{useful:10.1f}{mean:10.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("locomo", type=Path, nargs="?", help="folder of LoCoMo conversations")
    sets = load_sets(parser.parse_args().locomo)
    (coding,) = sets["Coding"]
    print(f"{'':36}{'prompts':>10}{'anything':>10}{'relevant':>10}{'memories':>10}")
    with tempfile.TemporaryDirectory() as home:
        found = ways(coding, Path(home))
        asked = [(question.text, coding.relevant_facts(question)) for question in coding.questions]
        report("Coding questions", found, [(text, relevant) for text, relevant in asked if relevant])
        for part in ("tuning", "held_out"):
            report(f"Unrelated {part}", found, [(prompt, ()) for prompt in UNRELATED[part]])
        if others := [(q.text, ()) for corpus in sets.get("LoCoMo", []) for q in corpus.questions]:
            report("LoCoMo questions", found, others)


if __name__ == "__main__":
    main()
