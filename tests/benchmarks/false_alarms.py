"""Measure the scanner on real notes: how many it flags, and how many secrets planted in them it catches.

Usage: python -m tests.benchmarks.false_alarms [--most N] [--plant N] [--show] CORPUS ...

A corpus is a folder of Markdown notes, or a JSON list of objects that have a `text`.
"""

import argparse
import json
import random
from pathlib import Path

from tests.data.secret_cases import cases
from tests.scanner import notes
from vault_memory.scanner import redact, scan

SUFFIXES = (".md", ".mdc", ".mdx", ".md.erb", ".cursorrules")


def read_corpus(path, most=None):
    """Give each distinct text with its name, or a seeded sample of `most` of them."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.name.endswith(SUFFIXES) and file.is_file())
        named = {file.read_text(encoding="utf-8-sig", errors="replace"): str(file) for file in files}
    else:
        named = {note["text"]: note.get("title", "") for note in json.loads(path.read_text(encoding="utf-8"))}
    pairs = list(named.items())
    return dict(random.Random(0).sample(pairs, most) if most and len(pairs) > most else pairs)


def planted(texts, count):
    """Yield a note with a model-labelled secret put between two of its lines, and that secret."""
    rng = random.Random(0)
    secrets = [(case["text"], case["secret"]) for case in cases(0) if case["secret"]]
    secrets += [notes.fill(line) for name in ("secrets", "hard") for line in notes.templates(name)]
    for sentence, secret in rng.choices(secrets, k=count):
        lines = rng.choice(texts).split("\n")
        at = rng.randrange(len(lines) + 1)
        yield "\n".join([*lines[max(0, at - 40) : at], sentence, *lines[at : at + 40]]), secret


def caught(texts, count):
    """Count the planted secrets that redaction removes."""
    return sum(secret not in redact(text) for text, secret in planted(texts, count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, help="notes to sample from each corpus")
    parser.add_argument("--plant", type=int, default=500, help="secrets to plant in each corpus")
    parser.add_argument("--show", action="store_true", help="list each finding's place and rule")
    parser.add_argument("corpora", nargs="+", type=Path)
    arguments = parser.parse_args()
    rows = []
    for path in arguments.corpora:
        corpus = read_corpus(path, arguments.most)
        flagged = {text: findings for text in corpus if (findings := scan(text))}
        clean = [text for text in corpus if text not in flagged]
        rows.append((len(flagged), len(corpus), caught(clean, arguments.plant), arguments.plant))
        report(path.name, *rows[-1])
        for text, findings in flagged.items() if arguments.show else ():
            print(*(f"  {corpus[text]}:{found.line}: {found.rule}" for found in findings), sep="\n")
    report("all", *map(sum, zip(*rows, strict=True)))


def report(name, flagged, total, found, plants):
    print(f"{name:44} flagged {flagged:3} of {total:5} ({flagged / total:5.2%}), caught {found} of {plants}")


if __name__ == "__main__":
    main()
