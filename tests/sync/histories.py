"""Random histories on three clones of one remote, and what must hold at the end of each.

Every line names the entry that it was written into, and carries a token of its own.
"""

import random
import re
from collections import defaultdict
from pathlib import Path

from tests.support import git, write
from vault_memory.base.paths import Home
from vault_memory.git.direct import blob_id
from vault_memory.git.objects import FILE, Blob
from vault_memory.store import Store
from vault_memory.sync.merge.trees import merge
from vault_memory.sync.run import sync

LINE = re.compile(r"Entry (\d+) says that the build needs step (\d+)\.")
FOLDERS = ("memory", "user", "failures", "memory/extended/2026-01", "memory/extended/2026-02")
OWNERS = ("north", "south")


class RealClone:
    """A home of its own, edited on disk, and synced through git by the product."""

    def __init__(self, root, remote):
        self.store, self.remote = Store(Home(root)), remote
        self.store.prepare()

    @classmethod
    def three(cls, folder):
        git(folder, "init", "--quiet", "--bare", "remote.git")
        return [cls(folder / name, str(folder / "remote.git")) for name in "abc"]

    def files(self):
        return {path: self.store.tree.read(path).decode() for path, _ in sorted(self.store.tree.walk())}

    def put(self, path, text):
        vault = self.store.vault.root
        (vault / path).unlink() if text is None else write(vault, path, text)

    def sync(self):
        self.head = sync(self.store, "test", self.remote).commit


class MemoryBlobs(dict):
    def read(self, blob):
        return self[blob.id]

    def store(self, data, mode=FILE):
        self[blob_id(data)] = data
        return Blob(blob_id(data), mode)


class ModelClone:
    """The product's merge with dictionaries in place of git, which is hundreds of times faster."""

    def __init__(self, remote, blobs):
        self.remote, self.blobs, self.base, self.head = remote, blobs, {}, {}

    @classmethod
    def three(cls, _folder):
        remote, blobs = [{}], MemoryBlobs()
        return [cls(remote, blobs) for _ in "abc"]

    def files(self):
        return {path: self.blobs.read(blob).decode() for path, blob in sorted(self.head.items())}

    def put(self, path, text):
        self.head = {other: blob for other, blob in self.head.items() if other != path}
        if text is not None:
            self.head[path] = self.blobs.store(text.encode())

    def sync(self):
        merged = merge(self.base, self.head, self.remote[0], self.blobs, {})
        assert merged == merge(self.base, self.remote[0], self.head, self.blobs, {}), (
            "the sides' order matters"
        )
        assert not merged.conflicts
        self.base = self.head = self.remote[0] = merged.tree


class History:
    def __init__(self, seed, clones):
        self.random, self.clones = random.Random(seed), clones
        self.tokens = 0
        self.written, self.removed = defaultdict(set), set()
        self.ids, self.owners, self.flagged = {}, {}, set()

    def run(self, rounds):
        self.diverge(rounds)
        self.converge()
        self.check()

    def diverge(self, rounds):
        first = self.clones[0]
        for _ in range(3):
            self.add(first)
        # One clone may start late, with a history of its own.
        for clone in self.clones[: self.random.choice((2, 3, 3))]:
            clone.sync()
        steps = (
            self.add,
            self.add_to_project,
            self.edit,
            self.edit,
            self.edit,
            self.tag,
            self.move,
            self.delete,
        )
        for _ in range(rounds):
            for clone in self.clones:
                for step in self.random.choices(steps, k=self.random.randrange(4)):
                    step(clone)
            self.sync(self.random.choice(self.clones))

    def converge(self):
        for clone in (*self.clones, *self.clones[:2]):
            self.sync(clone)

    def sync(self, clone):
        clone.sync()
        self.flagged |= {entry_of(text) for text in entries(clone).values() if "conflict_of" in text}

    def line(self, entry):
        self.tokens += 1
        self.written[entry].add(self.tokens)
        return f"Entry {entry} says that the build needs step {self.tokens}."

    def add(self, clone, folder=None):
        entry = len(self.written)
        body = "".join(self.line(entry) + "\n" for _ in range(self.random.randint(1, 3)))
        path = f"{folder or self.random.choice(FOLDERS)}/note-{self.random.randrange(6)}.md"
        if path in clone.files():
            path = path.replace(".md", f"-of-{entry}.md")
        if self.random.random() < 0.8:
            self.ids[entry] = f"e{entry}"
            body = f"---\nid: e{entry}\ncreated: 2026-01-01\nupdated: 2026-01-01\ntags: [build]\n---\n{body}"
        clone.put(path, body)
        return entry

    def add_to_project(self, clone):
        """Two repositories share a folder name, and one repository has two."""
        owner, files = self.random.choice(OWNERS), clone.files()
        settings = f'remotes = ["example.com/{owner}/api"]\n'
        free = [name for name in ("api", "api", "svc", owner) if f"projects/{name}/project.toml" not in files]
        known = [path.split("/")[1] for path, text in files.items() if text == settings]
        name = known[0] if known else self.random.choice(free)
        clone.put(f"projects/{name}/project.toml", settings)
        self.owners[self.add(clone, f"projects/{name}/memory")] = settings

    def pick(self, clone):
        found = sorted(entries(clone).items(), key=lambda item: (entry_of(item[1]), item))
        # The oldest are favoured, so that clones often meet on one entry.
        return self.random.choice(found[: self.random.choice((3, 99))]) if found else (None, None)

    def edit(self, clone):
        path, text = self.pick(clone)
        if path:
            old, new = self.random.choice([*LINE.finditer(text)]), self.line(entry_of(text))
            if self.random.random() < 0.6:
                self.removed.add(int(old[2]))
            else:
                new = f"{old[0]}\n{new}"
            date = f"updated: 2026-02-{self.random.randint(10, 28)}"
            clone.put(path, re.sub("updated: .*", date, text.replace(old[0], new)))

    def tag(self, clone):
        path, text = self.pick(clone)
        if path:
            clone.put(path, text.replace("tags: [", f"tags: [t{self.random.randrange(99)}, "))

    def move(self, clone):
        path, text = self.pick(clone)
        if path:
            folder = self.random.choice(FOLDERS)
            if path.startswith("projects/"):
                folder = "/".join([*path.split("/")[:3], *folder.split("/")[1:]])
            destination = f"{folder}/{self.random.choice((Path(path).name, 'note-0.md'))}"
            if destination not in clone.files():
                clone.put(destination, text)
                clone.put(path, None)

    def delete(self, clone):
        path, text = self.pick(clone)
        if path:
            self.removed |= tokens_in(text)
            clone.put(path, None)

    def check(self):
        files, *others = (clone.files() for clone in self.clones)
        assert others == [files, files], "the clones differ"
        assert all(clone.head == self.clones[0].head for clone in self.clones)
        present = defaultdict(set)
        for path, text in entries(self.clones[0]).items():
            entry = entry_of(text)
            present[entry] |= tokens_in(text)
            assert "<<<<<<<" not in text
            assert set(re.findall(r"^(?:id|conflict_of): (e\d+)$", text, re.MULTILINE)) <= {f"e{entry}"}, text
            if entry in self.ids:
                assert {int(line[1]) for line in LINE.finditer(text)} == {entry}, f"an edit strayed:\n{text}"
            if entry in self.owners:
                assert files[f"projects/{path.split('/')[1]}/project.toml"] == self.owners[entry], path
        everything = set().union(*present.values())
        for entry, tokens in self.written.items():
            assert tokens - self.removed <= everything, f"entry {entry} lost text"
            if entry in self.ids and entry not in self.flagged:
                assert present[entry] == tokens - self.removed, f"deleted text of entry {entry} came back"


def entries(clone):
    return {path: text for path, text in clone.files().items() if LINE.search(text)}


def entry_of(text):
    return int(LINE.search(text)[1])


def tokens_in(text):
    return {int(line[2]) for line in LINE.finditer(text)}
