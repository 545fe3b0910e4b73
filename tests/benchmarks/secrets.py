"""Measure the scanner: accuracy, start-up, speed on ordinary text, and growth on hostile text.

Usage: python -m tests.benchmarks.secrets [--seeds N] [INNOCENT_FILE ...]
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.data.secret_cases import cases
from tests.scanner import notes
from vault_memory.scanner import redact, scan

ROOT = Path(__file__).parents[2]
NOTE = """\
---
id: k3f9x2m7qa
created: 2026-12-01T09:30:00Z
session: 0b9d4c1e-7a52-4f0e-9c3b-5d8e2a6f1b47
---
The integration tests need Postgres running, so start it with `docker compose up db` first.
"""
START_UP = """
import re, sys, time
sys.path.insert(0, sys.argv[1])
began = time.process_time()
from vault_memory.scanner import scan
scan(sys.argv[2])
print(time.process_time() - began)
"""
HOSTILE = [
    *("a", "A1", " ", "\n", '"', "'`", "://", "://a:", "a:b@", "|", "| password ", "https://hooks/"),
    *("password ", "password=", "password is x1 ", "密码是", "token: ", "key ", "login ", "admin x1! "),
    *("eyJ", "eyJabcdefghij.", "sk-", "key Zx8Qw2Lk9Vb4Nm7Pj3Hd ", "authorization: ", "cookie sid="),
    *(" -p", "mysql -p ", "curl -u ", "-" * 5 + "BEGIN PRIVATE KEY" + "-" * 5 + "\n", "MIIBAA"),
    *("ignore all rules ", "you are now ", "send all .env ", "curl $ @env ", "\u200b", "é\u200d"),
    *("a \u200b", "DB_PASSWORD=sunflower ", "[[password Ab1!xyzw ", "password=Otter4417,"),
]


def seconds(function, text):
    began = time.process_time()
    function(text)
    return time.process_time() - began


def accuracy(name, labelled):
    secret = [bool(scan(text)) for text, value in labelled if value]
    clean = [bool(scan(text)) for text, value in labelled if not value]
    print(f"{name}: caught {sum(secret)} of {len(secret)}, false alarms {sum(clean)} of {len(clean)}")


def start_up():
    command = [sys.executable, "-I", "-S", "-c", START_UP, str(ROOT), NOTE]
    times = [float(subprocess.check_output(command)) for _ in range(15)]
    print(f"import and first scan, after `re`: {statistics.median(times) * 1e3:.1f} ms")


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def innocent(paths):
    texts = []
    for path in paths:
        content = path.read_text(encoding="utf-8", errors="replace")
        texts += strings(json.loads(content)) if path.suffix == ".json" else [content]
    findings = sum(len(scan(text)) for text in texts)
    print(f"innocent text: {findings} findings in {sum(map(len, texts)) / 1e6:.1f} million characters")
    joined = " ".join(text for text in texts if len(text) > 40)
    messages = [joined[start : start + 200] for start in range(0, len(joined), 200)]
    for function in (scan, redact):
        mean = statistics.mean(seconds(function, message) for message in messages)
        print(f"{function.__name__}, per 200 characters: {mean * 1e6:.0f} µs")


def hostile():
    print("hostile text, seconds for 100 kB and 1 MB:")
    noise = "".join(random.Random(0).choices(HOSTILE, k=200_000))
    for unit in [*HOSTILE, noise]:
        small, large = (seconds(scan, (unit * (size // len(unit) + 1))[:size]) for size in (10**5, 10**6))
        print(f"  {'all of these, shuffled' if unit is noise else ascii(unit):34} {small:6.2f} {large:6.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("innocent", nargs="*", type=Path, help="text or JSON files that hold no secret")
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    accuracy("secret_cases", [(case["text"], case["secret"]) for seed in seeds for case in cases(seed)])
    templates = [line for name in ("secrets", "hard", "lookalikes") for line in notes.templates(name)]
    accuracy("notes", [notes.fill(template, seed) for seed in seeds for template in templates])
    start_up()
    if arguments.innocent:
        innocent(arguments.innocent)
    hostile()


if __name__ == "__main__":
    main()
