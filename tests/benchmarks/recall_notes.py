"""Recall of `memory_search` on real notes, beside plain FTS5.

    python -m tests.benchmarks.recall_notes NOTES.json...

A file is a list of notes, each with a `title`, a `text` and a `date`. Each note becomes an extended entry
without its title, and a sample of the titles are the queries.
"""

import argparse
import json
import random
from datetime import UTC, datetime
from pathlib import Path

from tests.benchmarks.corpus import Corpus, Fact, Question, hit_at
from tests.benchmarks.recall_memories import measure

QUERIES = 250


def load(path: Path) -> Corpus:
    notes = {f"n{place}": note for place, note in enumerate(json.loads(path.read_text(encoding="utf-8")))}
    facts = [
        Fact(
            id_,
            note["text"],
            datetime.fromisoformat(note["date"]).replace(tzinfo=UTC),
            None,
            frozenset([id_]),
        )
        for id_, note in notes.items()
    ]
    asked = random.Random(1).sample(list(notes), min(QUERIES, len(notes)))
    return Corpus(
        path.stem, [], facts, [Question(notes[id_]["title"], "", frozenset([id_])) for id_ in asked]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    print(f"{'':32}{'queries':>10}{'hit@1':>10}{'hit@5':>10}")
    for corpus in map(load, parser.parse_args().files):
        for (_, way), outcomes in measure([corpus], None, None).items():
            figures = (f"{hit_at(k, outcomes):9.1f}" for k in (1, 5))
            print(f"{corpus.name:20}{way:12}{len(outcomes):10}", *figures)


if __name__ == "__main__":
    main()
