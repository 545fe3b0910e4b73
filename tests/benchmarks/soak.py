"""Runs 8 writers beside an editor and a searcher, then checks that nothing acknowledged is lost.

python -m tests.benchmarks.soak [--minutes N]
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count, takewhile

from tests.benchmarks import workload
from tests.support import cli_json, git, write
from vault_memory import Vault


def until(deadline):
    return takewhile(lambda _: time.time() < deadline, count())


def writer(name, deadline):
    """Add to the core tier, so that it overflows all the time. Replace or remove some."""
    vault, expected = Vault.open(), {}
    for number in until(deadline):
        entry = vault.add(f"Writer {name} noted fact {number} about the build").entry
        expected[entry.id] = entry.text
        if number % 5 == 1:
            expected[entry.id] = vault.replace(entry.id, entry.text.replace("noted", "fixed")).entry.text
        elif number % 5 == 2:
            del expected[vault.remove(entry.id).entry.id]
    return number + 1, expected


def editor(deadline):
    """Save in place and by renaming, as editors do. Each save must show in the very next search."""
    vault, expected = Vault.open(), {}
    for number in until(deadline):
        name = f"hand{number % 20}"
        expected[name] = f"Edited by hand, save {number}"
        path, content = (
            f"user/notes/{name}.md",
            f"---\nid: {name}\ncreated: 2026-01-01\n---\n{expected[name]}",
        )
        write(vault.path, path + "~" * (number % 2), content).replace(vault.path / path)
        assert vault.search(f'"save {number}"')[0].entry.text == expected[name]
        time.sleep(0.3)
    return number + 1, expected


def searcher(deadline):
    vault = Vault.open()
    for number in until(deadline):
        assert vault.search("anchor")[0].entry.text == "The anchor is always there", number
        time.sleep(0.05)
    return number + 1, {}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    deadline = time.time() + parser.parse_args().minutes * 60
    with workload.empty_home() as scratch, ProcessPoolExecutor(10) as pool:
        vault = Vault.open(cwd=scratch)
        anchor = vault.add("The anchor is always there").entry
        jobs = [pool.submit(writer, name, deadline) for name in range(8)]
        jobs += [pool.submit(editor, deadline), pool.submit(searcher, deadline)]
        counts, texts = zip(*(job.result() for job in jobs), strict=True)

        assert cli_json("commit")["success"]
        expected = {anchor.id: anchor.text} | {name: text for part in texts for name, text in part.items()}
        assert {entry.id: entry.text for entry in vault.entries()} == expected
        assert git(vault.path, "status", "--porcelain") == ""
        git(vault.path, "fsck", "--strict")
        print(
            f"{sum(counts[:8]):,} adds, {counts[8]:,} saves and {counts[9]:,} searches made "
            f"{int(git(vault.path, 'rev-list', '--count', 'HEAD')):,} commits. Nothing failed or was lost."
        )


if __name__ == "__main__":
    main()
