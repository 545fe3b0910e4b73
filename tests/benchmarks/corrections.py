"""Precision and recall of `is_correction`, and how often it fires on ordinary conversation.

    python -m tests.benchmarks.corrections [LOCOMO_FOLDER] [--show]

The messages are model-written and model-labelled. The conversations have no labels: LoCoMo is chat between
friends, so whatever fires there is a false alarm, while the coding set holds some real corrections.
"""

import argparse
import json
from pathlib import Path

from tests.benchmarks.corpus import load_sets
from vault_memory import is_correction

DATA = Path(__file__).parents[1] / "data"


def measure(path: Path) -> tuple[float, float, list[str]]:
    """Precision, recall and the messages that were misjudged."""
    labels = {case["text"]: case["correction"] for case in json.loads(path.read_text(encoding="utf-8"))}
    flagged = set(filter(is_correction, labels))
    wanted = {text for text, label in labels.items() if label}
    return len(flagged & wanted) / len(flagged), len(flagged & wanted) / len(wanted), sorted(flagged ^ wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("locomo", type=Path, nargs="?", help="folder of LoCoMo conversations")
    parser.add_argument("--show", action="store_true", help="list the messages behind each figure")
    arguments = parser.parse_args()

    def report(line: str, messages: list[str]) -> None:
        print(line, *(messages if arguments.show else ()), sep="\n    ")

    for path in sorted(DATA.glob("corrections*.json")):
        precision, recall, misjudged = measure(path)
        report(f"{path.name}: precision {precision:.0%}, recall {recall:.0%}", misjudged)
    for name, corpora in load_sets(arguments.locomo).items():
        turns = [turn for corpus in corpora for session in corpus.sessions for turn in session.turns]
        texts = [turn.text for turn in turns if turn.role == "user"]
        if name.lower() == "locomo":
            texts = [text.partition(": ")[2] for text in texts]
        flagged = list(filter(is_correction, texts))
        report(f"{name}: fires on {len(flagged)} of {len(texts):,} user turns", flagged)


if __name__ == "__main__":
    main()
