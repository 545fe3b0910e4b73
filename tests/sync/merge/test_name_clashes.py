"""Names that one machine's disk holds and another's confuses or refuses."""

import subprocess
import unicodedata
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import git
from tests.sync.machines import Machine, bare, note, sync_all
from vault_memory.git.file_names import folded
from vault_memory.git.objects import Blob
from vault_memory.sync.merge import name_clashes
from vault_memory.sync.status import sync_status

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


def renames(files, here=(), fold=folded):
    tree = {path: Blob(text) for path, text in files.items()}
    return name_clashes.renames(tree, here, lambda one, other: fold(one) == fold(other))


@pytest.mark.parametrize(
    ("files", "here", "expected"),
    [
        ({"A.md": "1", "a.md": "2", "A-2.md": "3"}, ["a.md"], {"A.md": "A-3.md"}),
        ({"A.md": "1", "a.md": "1"}, [], {"a.md": None}),
        ({f"{DECOMPOSED}.md": "1", f"{COMPOSED}.md": "2"}, [], {f"{DECOMPOSED}.md": f"{DECOMPOSED}-2.md"}),
        (
            {"Work/a.md": "1", "work/a.md": "2", "work/b.md": "3"},
            [],
            {"work/a.md": "Work/a-2.md", "work/b.md": "Work/b.md"},
        ),
        ({"Memory/a.md": "1"}, [], {"Memory/a.md": "memory/a.md"}),
        ({"x/a.md": "1", "X": "2"}, ["x/a.md"], {"X": "X-2"}),
        (
            {"skills/Go/SKILL.md": "1", "skills/go/SKILL.md": "2"},
            [],
            {"skills/go/SKILL.md": "skills/go-2/SKILL.md"},
        ),
    ],
)
def test_which_clashing_name_is_renamed(files, here, expected):
    assert renames(files, here) == expected


def test_names_that_the_disk_tells_apart_stay():
    files = {f"{COMPOSED}.md": "1", f"{DECOMPOSED}.md": "2"}
    assert renames(files, fold=str.lower) == {}
    assert renames({"A.md": "1", "a.md": "2", "Memory/a.md": "3"}, fold=str) == {}


PARTS = st.sampled_from(["a", "A", "a-2", "A-2", "Memory", "memory", "SKILL.md", COMPOSED, DECOMPOSED])


@given(st.dictionaries(st.lists(PARTS, min_size=1, max_size=3).map("/".join), st.sampled_from("12345")))
def test_any_tree_is_made_to_fit_and_loses_no_text(drawn):
    files = {path: text for path, text in drawn.items() if not any(p.startswith(f"{path}/") for p in drawn)}
    moves = renames(files)
    placed = [(new, text) for path, text in files.items() if (new := moves.get(path, path))]
    folders = {str(folder) for path, _ in placed for folder in PurePosixPath(path).parents}
    everything = [*folders, *(path for path, _ in placed)]
    assert len({*map(folded, everything)}) == len(everything)
    assert {text for _, text in placed} == set(files.values())
    assert renames(dict(placed)) == {}


@pytest.fixture
def linux_and_mac(tmp_path, caseless_folder):
    (tmp_path / "mac").mkdir()
    (tmp_path / "mac/vault").symlink_to(caseless_folder)
    machines = [Machine(tmp_path / name, bare(tmp_path)) for name in ("linux", "mac")]
    if (machines[0].path / "readme.md").exists():
        pytest.skip("the other machine needs a case-sensitive disk")
    sync_all(*machines)
    return machines


def agree(linux, mac):
    """Sync until both have seen everything, and return what both then hold."""
    sync_all(linux, mac, linux)
    files = [{entry.path: entry.text for entry in machine.vault.entries()} for machine in (linux, mac)]
    assert files[0] == files[1]
    assert (mac.head(), mac.git("status", "--porcelain")) == (linux.head(), "")
    assert mac.sync().commit == linux.head()
    return files[0]


def test_files_folders_and_projects_that_differ_only_in_case_all_arrive(linux_and_mac):
    linux, mac = linux_and_mac
    mac.write("memory/notes.md", "lower")
    for path in ("memory/Notes.md", "memory/Work/a.md", "memory/work/b.md"):
        linux.write(path, path)
    for name in ("API", "api"):
        linux.write(f"projects/{name}/project.toml", f'remotes = ["example.com/{name.isupper()}/api"]\n')
        linux.write(f"projects/{name}/memory/fact.md", name)
    files = agree(linux, mac)
    projects = {path.split("/")[1].lower() for path in files if path.startswith("projects/")}
    assert len(projects) == 2
    assert {path: text for path, text in files.items() if path.startswith("memory/")} == {
        "memory/notes.md": "lower",
        "memory/Notes-2.md": "memory/Notes.md",
        "memory/Work/a.md": "memory/Work/a.md",
        "memory/Work/b.md": "memory/work/b.md",
    }


def test_renames_by_case_travel_both_ways_and_meet_edits(linux_and_mac):
    linux, mac = linux_and_mac
    for path in ("memory/plan.md", "memory/work/a.md", "projects/api/memory/b.md", "memory/mine.md"):
        linux.write(path, f"{path}\nOne\n")
    agree(linux, mac)
    for old, new in (("memory/plan.md", "Plan.md"), ("memory/work", "Work"), ("projects/api", "API")):
        (linux.path / old).rename((linux.path / old).with_name(new))
    linux.write("memory/Plan.md", "Renamed\nOne\n")
    mac.write("memory/plan.md", "memory/plan.md\nTwo\n")
    mac.write("memory/work/.DS_Store", "It keeps the folder alive")
    (mac.path / "memory/mine.md").rename(mac.path / "x").rename(mac.path / "memory/Mine.md")
    assert mac.json("replace", "memory/Mine.md", "Replaced")["success"]
    assert agree(linux, mac) == {
        "memory/Plan.md": "Renamed\nTwo",
        "memory/Work/a.md": "memory/work/a.md\nOne",
        "projects/API/memory/b.md": "projects/api/memory/b.md\nOne",
        "memory/Mine.md": "Replaced",
    }


def test_both_unicode_forms_of_a_name_arrive(linux_and_mac):
    linux, mac = linux_and_mac
    for name in (COMPOSED, DECOMPOSED, COMPOSED.upper()):
        linux.write(f"memory/{name}/{name}.md", ascii(name))
    assert len(agree(linux, mac)) == 3


def test_dropping_a_second_spelling_keeps_the_file(linux_and_mac):
    linux, mac = linux_and_mac
    for name in ("Plan", "plan"):
        linux.write(f"memory/{name}.md", "One text")
    linux.sync()
    mac.git("pull")
    linux.vault.add("Another")
    assert sorted(agree(linux, mac).values()) == ["Another", "One text"]


def test_what_exfat_forbids_is_skipped(linux_and_mac):
    linux, mac = linux_and_mac
    linux.write("memory/what: now?.md", "Asked")
    (linux.path / "memory/link.md").symlink_to("a.md")
    linux.commit_past_the_hooks("memory/a.md", "Fine")
    sync_all(linux, mac)
    mac.vault.add("Mac fact")
    sync_all(mac, linux)
    assert linux.texts() == ["Asked", "Fine", "Mac fact"]
    assert (linux.path / "memory/link.md").is_symlink()
    assert mac.git("status", "--porcelain") == ""


def push_past_the_disk(machine, files):
    """Change the remote as a machine with another kind of disk would. A mode of 0 deletes."""
    clone = machine.home.with_name("elsewhere")
    git(machine.home, "init", "--quiet", clone)
    git(clone, "fetch", machine.remote, "main")
    git(clone, "read-tree", "FETCH_HEAD")
    for path, (mode, text) in files.items():
        run = {"cwd": clone, "text": True, "check": True, "capture_output": True}
        blob = subprocess.run(["git", "hash-object", "-w", "--stdin"], input=text, **run).stdout.strip()
        subprocess.run(["git", "update-index", "--index-info"], input=f"{mode} {blob}\t{path}\n", **run)
    commit = git(clone, "commit-tree", "-p", "FETCH_HEAD", "-m", "Elsewhere", git(clone, "write-tree"))
    git(clone, "push", machine.remote, f"{commit}:main")


def test_a_path_that_cannot_be_made_is_named_skipped_and_never_deleted(machines):
    laptop = machines[0]
    long, folder, link = f"memory/{'数' * 93}.md", f"memory/{'d' * 300}/a.md", "memory/link.md"
    odd = {long: (100644, note("a", "Long")), folder: (100644, "Deep"), link: (120000, "")}
    push_past_the_disk(laptop, odd | {"memory/b.md": (100644, "Fine")})
    warnings = "\n".join(laptop.sync().warnings)
    assert "Skipped memory/link.md: it is a link with no valid target" in warnings
    assert warnings.count("too long for this disk") == 2
    assert laptop.cli("status").stdout.count("Skipped memory/") == 3
    assert laptop.git("status", "--porcelain") == ""

    laptop.git("read-tree", "HEAD")  # which forgets the skip-worktree bits
    laptop.vault.add("A later write")
    push_past_the_disk(laptop, {long: (100644, note("a", "Edited"))})
    laptop.sync()
    assert odd.keys() < set(git(laptop.remote, "ls-tree", "-r", "-z", "--name-only", "main").split("\0"))

    gone = dict.fromkeys((long, folder), (0, ""))
    push_past_the_disk(
        laptop, gone | {"memory/a.md": (100644, note("a", "Edited")), link: (100644, "A file")}
    )
    assert laptop.sync().warnings == ()
    assert laptop.texts() == ["A file", "A later write", "Edited", "Fine"]
    assert (sync_status(laptop.store).skipped, laptop.git("status", "--porcelain")) == ([], "")
