"""Measures how well `session_search` finds the turns that answer a question, beside plain FTS5.

    python -m tests.benchmarks.recall_turns [FOLDER ...] [--by-category]

Each conversation becomes a Pi transcript in an empty home folder, with one message for each turn.
recall@k is the mean share of a question's evidence turns among the first k hits.
A folder is one more set, such as LoCoMo or BEAM, with a file like tests/data/coding.json for each corpus.
"""

import argparse
import json
import os
import random
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.benchmarks.corpus import CODING, Corpus, Outcome, Session, Turn, load, plain_fts5, recall_at
from vault_memory import Vault


def with_long_replies(corpus: Corpus) -> Corpus:
    """End each conversation with five replies of 40 random sentences of the corpus, which answer nothing."""
    rng = random.Random(0)
    texts = (turn.text for session in corpus.sessions for turn in session.turns)
    sentences = [sentence for text in texts for sentence in re.split(r"(?<=[.!?])\s+", text)]

    def padding(session: Session) -> list[Turn]:
        texts = [text for _ in range(5) for text in ("go on", " ".join(rng.sample(sentences, 40)))]
        return [Turn(f"{session.id}+{n}", ("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]

    return replace(corpus, sessions=[replace(s, turns=s.turns + padding(s)) for s in corpus.sessions])


def in_bursts(corpus: Corpus) -> Corpus:
    """Send each sentence as a message of its own. Of a turn that is evidence, the longest sentence is."""
    longest: dict[str, str] = {}

    def burst(turn: Turn) -> list[Turn]:
        sentences = re.split(r"(?<=[.!?])\s+", turn.text)
        messages = [Turn(f"{turn.id}.{n}", turn.role, text) for n, text in enumerate(sentences)]
        longest[turn.id] = max(messages, key=lambda message: len(message.text)).id
        return messages

    sessions = [replace(s, turns=[m for turn in s.turns for m in burst(turn)]) for s in corpus.sessions]
    questions = [replace(q, evidence=frozenset(map(longest.get, q.evidence))) for q in corpus.questions]
    return replace(corpus, sessions=sessions, questions=questions)


def built_in_sets() -> dict[str, list[Corpus]]:
    coding = load(CODING)
    return {"Coding": [coding], "Long replies": [with_long_replies(coding)], "Bursts": [in_bursts(coding)]}


def load_folder(folder: Path) -> list[Corpus]:
    return [load(path) for path in sorted(folder.glob("*.json"))]


def write_transcript(folder: Path, session: Session) -> None:
    timestamp = session.date.isoformat()
    records = [{"type": "session", "version": 3, "id": session.id, "timestamp": timestamp, "cwd": "/work"}]
    for turn in session.turns:
        message = {"role": turn.role, "content": [{"type": "text", "text": turn.text}]}
        records.append({"type": "message", "id": turn.id, "timestamp": timestamp, "message": message})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{session.id}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def ours(corpus: Corpus) -> list[Outcome]:
    turn_at = {(s.id, line): turn.id for s in corpus.sessions for line, turn in enumerate(s.turns, 2)}
    with TemporaryDirectory() as home:
        environment = {"HOME": home, "USERPROFILE": home, "PATH": os.environ["PATH"]}
        with patch.dict(os.environ, environment, clear=True):
            for session in corpus.sessions:
                write_transcript(Path(home, ".pi", "agent", "sessions", "--work--"), session)
            vault = Vault.open(cwd=home)
            results = [vault.call("session_search", {"query": q.text})["hits"] for q in corpus.questions]
    return [
        Outcome([turn_at[hit["session"], hit["line"]] for hit in hits], question.evidence)
        for question, hits in zip(corpus.questions, results, strict=True)
    ]


def baseline(corpus: Corpus) -> list[Outcome]:
    search = plain_fts5({turn.id: turn.text for session in corpus.sessions for turn in session.turns})
    return [Outcome(search(question.text), question.evidence) for question in corpus.questions]


def report(name: str, rows: list[tuple[Outcome, Outcome]]) -> None:
    figures = [f"{recall_at(5, side):5.1f} / {recall_at(10, side):4.1f}" for side in zip(*rows, strict=True)]
    print(f"{name:<16}{len(rows):>9}  {figures[0]:>14}  {figures[1]:>14}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, help="a folder of labelled conversations")
    parser.add_argument("--by-category", action="store_true")
    options = parser.parse_args()
    print(f"{'recall@5 / @10':<16}{'questions':>9}  {'session_search':>14}  {'plain FTS5':>14}")
    sets = {folder.name: load_folder(folder) for folder in options.folders} | built_in_sets()
    for name, corpora in sets.items():
        rows = [row for corpus in corpora for row in zip(ours(corpus), baseline(corpus), strict=True)]
        report(name, rows)
        categories = [question.category for corpus in corpora for question in corpus.questions]
        for wanted in sorted(set(categories)) if options.by_category else ():
            report(f"  {wanted}", [row for row, kind in zip(rows, categories, strict=True) if kind == wanted])


if __name__ == "__main__":
    main()
