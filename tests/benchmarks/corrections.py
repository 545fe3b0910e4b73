"""What is done with a user's messages when there is no model: saved at once, reviewed, or passed over.

    python -m tests.benchmarks.corrections [FILE]... [--show]

A file is a JSON list of {"text", "label"}. The labels are:

    rule        states a rule that stands alone
    correction  corrects the agent, but needs its context
    steering    directs the task at hand: "keep going", "no, just run the tests"
    other       anything else

The shares of all messages mean something only for a file of unselected real prompts. The default file
is model-written and model-labelled, and the phrases were fitted to it.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from vault_memory import is_correction
from vault_memory.config.settings import Config
from vault_memory.learning.corrections.verdict import judge

DATA = Path(__file__).parents[1] / "data"
LABELS = ("rule", "correction", "steering", "other")


@dataclass(frozen=True)
class Result:
    text: str
    label: str
    outcome: str  # "saved", "reviewed" or "passed over"
    rule: str | None


def judge_file(path: Path) -> list[Result]:
    results = []
    for case in json.loads(path.read_text(encoding="utf-8")):
        if case["label"] not in LABELS:
            raise SystemExit(f"{path}: the label {case['label']!r} is not one of {', '.join(LABELS)}")
        verdict = judge(case["text"], Config())
        outcome = "passed over" if verdict is None else "saved" if verdict.rule else "reviewed"
        results.append(Result(case["text"], case["label"], outcome, verdict and verdict.rule))
    return results


def share(hits: list[bool]) -> str:
    return f"{sum(hits):,} of {len(hits):,}" + (f" ({sum(hits) / len(hits):.1%})" if hits else "")


def report(results: list[Result]) -> None:
    print(f"{'':12}{'saved at once':26}{'reviewed':26}{'either':26}is_correction")
    for label in (*LABELS, "all"):
        group = [result for result in results if label in (result.label, "all")]
        columns = (
            [result.outcome == "saved" for result in group],
            [result.outcome == "reviewed" for result in group],
            [result.outcome != "passed over" for result in group],
            [is_correction(result.text) for result in group],
        )
        print(f"{label:12}" + "".join(f"{share(column):26}" for column in columns).rstrip())
    print("Rules among what is saved:", share([result.label == "rule" for result in results if result.rule]))


def is_mistake(result: Result) -> bool:
    if result.label == "correction":
        return result.outcome != "reviewed"
    return (result.label == "rule") != (result.outcome == "saved")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="*", default=[DATA / "rules.json"], metavar="FILE")
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    arguments = parser.parse_args()
    for path in arguments.files:
        print(path.name)
        results = judge_file(path)
        report(results)
        for result in filter(is_mistake, results if arguments.show else []):
            print(f"    {result.label}, {result.outcome}: {result.rule or result.text[:200]!r}")


if __name__ == "__main__":
    main()
