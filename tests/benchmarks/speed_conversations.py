"""Times indexing and searching conversations, each beside plain FTS5 on the same disk.

python -m tests.benchmarks.speed_conversations [--sizes N ...]
"""

import argparse
import re
import sqlite3
import time
from datetime import timedelta

from tests.benchmarks import workload
from tests.benchmarks.corpus import Session, Turn
from tests.benchmarks.recall_turns import write_transcript
from tests.benchmarks.workload import Prose, compare, p95
from tests.support import COMMAND
from vault_memory import Vault

TURNS = 100
QUESTIONS = 60


def measure(size, home):
    prose, plain, inserting = Prose(), sqlite3.connect(home / "plain.db"), 0.0
    plain.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
    for number in range(size // TURNS):
        turns = [
            Turn(
                f"{number}-{turn}", ("user", "assistant")[turn % 2], prose.sentence(prose.rng.randint(5, 70))
            )
            for turn in range(TURNS)
        ]
        session = Session(f"s{number}", workload.START + timedelta(hours=number), turns)
        write_transcript(home / ".pi/agent/sessions/--work--", session)
        started = time.perf_counter()
        plain.executemany("INSERT INTO texts VALUES (?)", [(turn.text,) for turn in turns])
        inserting += (time.perf_counter() - started) * 1000
    inserting += workload.milliseconds(plain.commit)

    vault, started = Vault.open(cwd=home), time.perf_counter()
    peak = workload.peak_megabytes(*COMMAND, "sessions", "index")
    indexing = (time.perf_counter() - started) * 1000
    print(
        f"{size:,} messages: indexing peaks at {peak:.0f} MB; "
        f"{workload.megabytes_in(home / 'memory/data'):.0f} MB on disk"
    )
    compare("indexing", indexing, inserting, "bare inserts")

    questions = [prose.question() for _ in range(QUESTIONS)]
    ours, theirs = iter(questions), iter(questions)

    def search():
        assert vault.call("session_search", {"query": next(ours)})["hits"]

    def baseline():
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", next(theirs)))
        plain.execute("SELECT text FROM texts(?) ORDER BY rank LIMIT 10", (match,)).fetchall()

    compare("session_search, p95", *map(p95, workload.in_turns(QUESTIONS, search, baseline)), "plain FTS5")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    for size in parser.parse_args().sizes:
        with workload.empty_home() as home:
            measure(size, home)


if __name__ == "__main__":
    main()
