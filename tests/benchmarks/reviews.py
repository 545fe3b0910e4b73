"""What background reviews send and keep, on real transcripts and with any model's answers.

    python -m tests.benchmarks.reviews FOLDER TRANSCRIPT...

Each prompt is written to FOLDER/NAME.prompt.txt. Put a model's reply to it in FOLDER/NAME.answer.txt, and
run again: the replies go through the real checks, and what was saved, proposed and dropped is listed, also
in FOLDER/results.json. Each conversation is reviewed whole, in an empty vault of its own.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from vault_memory.base.job_queue import Job
from vault_memory.base.paths import Home
from vault_memory.conversations.transcripts import jsonl, reader
from vault_memory.learning import proposals
from vault_memory.learning.learner import Learner
from vault_memory.learning.model import ModelReply
from vault_memory.learning.model.client import ModelClient
from vault_memory.learning.model.routes import Route
from vault_memory.learning.review import run
from vault_memory.store import Store
from vault_memory.store.read.catalog import EVERYTHING


def review(transcript: Path, folder: Path, home: Path, prompts: list[str]) -> Iterator[dict[str, str]]:
    with jsonl.opened(str(transcript)) as file:
        opening = reader.opening(file, str(transcript))
    if opening is None:
        return
    header, store, earlier = opening.header, Store(Home(home)), len(prompts)
    store.prepare()

    def ask(prompt: str, _seconds: float) -> ModelReply:
        prompts.append(prompt)
        name = f"{transcript.stem}-{len(prompts) - earlier}"
        (folder / f"{name}.prompt.txt").write_text(prompt, "utf-8")
        answer = folder / f"{name}.answer.txt"
        return ModelReply(answer.read_text("utf-8") if answer.exists() else '{"operations": []}')

    project = Path(header.cwd).name or "project"
    where = {"cwd": str(home), "project": project, "transcript": str(transcript)}
    learner = Learner.of(store, Job(kind="flush", host=header.host, session=header.session, **where))
    quotes = {}
    for found in run.findings(learner, ModelClient(store.home, store.config, [Route("files", "files", ask)])):
        run.apply(learner, found)
        quotes |= {one.text: f"{one.support.role}: {one.support.quote}" for one in found.supported}
        yield from ({"outcome": "dropped", "text": text, "why": why} for text, why in found.dropped)
        yield from ({"outcome": "dropped", "text": "", "why": why} for why in found.faults)
    for entry in store.read(lambda view: view.catalog.entries(EVERYTHING)):
        yield {"outcome": "saved", "text": entry.text, "why": f"{entry.target}; {quotes.get(entry.text)}"}
    for change in (change for proposal in proposals.waiting(store) for change in proposal.changes):
        yield {"outcome": "proposed", "text": change.text or "", "why": f"{change.kind}; {change.reason}"}


def make_up(prompts: list[str]) -> Counter[str]:
    """Count the prompts' bytes by the role of their lines."""
    sizes = Counter[str]()
    for line in (line for prompt in prompts for line in prompt.split("\n")):
        role = json.loads(line)["role"] if line.startswith('{"role"') else "instructions and memories"
        sizes[role] += len(line.encode()) + 1
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    prompts, results = list[str](), []
    for transcript in options.transcripts:
        with tempfile.TemporaryDirectory() as home:
            for result in review(transcript, options.folder, Path(home), prompts):
                results.append({"transcript": transcript.stem, **result})
                print("{outcome:9}{transcript}\n  {text}\n  ({why})".format_map(results[-1]))
    (options.folder / "results.json").write_text(json.dumps(results, indent=1, ensure_ascii=False), "utf-8")
    sizes, answers = make_up(prompts), len([*options.folder.glob("*.answer.txt")])
    print(f"{len(prompts)} prompts of {sizes.total():,} bytes in all, and {answers} answers")
    print(*(f"{size:11,} {size / sizes.total():4.0%} {role}" for role, size in sizes.most_common()), sep="\n")
    print(dict(Counter(result["outcome"] for result in results)))


if __name__ == "__main__":
    main()
