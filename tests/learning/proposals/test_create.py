import subprocess
import sys

from tests.history.support import commit_by_hand, files, store_of
from tests.learning.proposals.support import accept, added, suggest, texts
from tests.support import git, holds_anywhere, made_up_token, write
from vault_memory.api import tools
from vault_memory.learning.proposals import Suggestion, announcement, decide, propose, waiting
from vault_memory.store.caller import Caller


def test_a_proposal_is_one_commit_on_a_branch_that_is_not_checked_out(vault):
    one, two, three = added(vault, "One", "Two", "Three")
    before = files(vault), git(vault.path, "rev-parse", "main")
    proposal = suggest(vault, ([one, two], "One and two"), ([three], None))

    assert (files(vault), git(vault.path, "rev-parse", "main")) == before
    assert git(vault.path, "status", "--porcelain") == ""
    assert git(vault.path, "rev-list", "--count", f"main..proposals/{proposal.id}") == "1"
    assert "+One and two" in git(vault.path, "diff", f"main...proposals/{proposal.id}")
    assert waiting(store_of(vault)) == [proposal]


def test_any_path_and_reason_survive_the_branch(vault):
    path = 'memory/a "b" \\ [c], ü\nd.md'
    commit_by_hand(vault, "Odd", {path: "Old"})
    reason = 'Because ["x"]\n\nAction: add\nChange: 7 ["README.md"] \x1b[2J'
    caller = Caller(actor="pi", cwd=vault.path)
    proposal = propose(store_of(vault), caller, "A\n\ntitle", [Suggestion((vault.get(path),), "New", reason)])

    assert waiting(store_of(vault)) == [proposal]
    assert accept(vault, proposal).accepted == (1,)
    assert texts(vault) == ["New"]


def test_what_is_blocked_never_reaches_git(vault, home):
    token = made_up_token()
    one, two, three = added(vault, "One", "Two", "Three")
    suggestions = [
        Suggestion((one,), f"The key is {token}", "Fine"),
        Suggestion((two,), None, f"{'x' * 380} {token}"),
        Suggestion((three,), None, "Fine"),
    ]
    proposal = propose(store_of(vault), Caller(actor="pi", cwd=home), f"{'x' * 50} {token}", suggestions)

    assert [change.sources[0].id for change in proposal.changes] == [three.id]
    assert not holds_anywhere(home, token[:14])


def test_unusable_suggestions_are_dropped(vault, project_vault):
    stale, same, first, staged = added(vault, "Stale", "Same  text", "First", "Staged")
    [local] = added(project_vault, "Local", target="project")
    vault.replace(stale.id, "Fresh")
    write(vault.path, staged.path, (vault.path / staged.path).read_text().replace("source", "origin"))
    git(vault.path, "add", staged.path)
    unfit = [
        ([stale], None),
        ([same], "Same text"),
        ([same], " "),
        ([], "New"),
        ([local, same], "Both"),
        ([staged], None),
    ]

    assert suggest(vault, *unfit) is None
    proposal = suggest(vault, ([first, first], "1st"), ([first], None))
    assert [(change.kind, change.text) for change in proposal.changes] == [("rewrite", "1st")]


def test_a_waiting_or_rejected_change_is_not_proposed_again(vault):
    one, two, three, four = added(vault, "One", "Two", "Three", "Four")
    proposal = suggest(vault, ([one, two], "Both"), ([three], None), ([four], "It is 4."))
    again = [([two, one], "Both, reworded"), ([three], None), ([four], "it is 4")]

    assert suggest(vault, *again, ([one, two, three], "All")) is None
    decide.reject(store_of(vault), proposal.id)
    assert git(vault.path, "branch", "--list", "proposals/*") == ""
    assert suggest(vault, *again) is None
    assert suggest(vault, ([four], "It is 5."))


def test_one_line_announces_count_age_and_command(vault):
    store = store_of(vault)
    assert announcement(store) is None
    proposals = [suggest(vault, ([entry], None)) for entry in added(vault, "One", "Two", "Three")]
    git(vault.path, "branch", "proposals/mine")
    git(vault.path, "pack-refs", "--all")

    expected = "3 memory proposals wait for review, the oldest made today. Run `vault-memory review`."
    assert announcement(store) == expected
    for proposal in proposals:
        accept(vault, proposal)
    assert announcement(store) is None


def test_announcing_nothing_needs_no_git(vault):
    decide.reject(store_of(vault), suggest(vault, (added(vault, "One"), None)).id)
    program = (
        "import sys; from vault_memory import store; from vault_memory.base import paths;"
        "from vault_memory.learning import proposals;"
        "print(proposals.announcement(store.Store(paths.Home.locate())), 'git' in sys.modules)"
    )
    environment = {"PATH": "", "VAULT_MEMORY_HOME": str(vault.path.parent)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)

    assert done.stdout == "None False\n", done.stderr


def test_no_tool_applies_a_proposal_or_finds_its_text(vault):
    [entry] = added(vault, "Deploys are on Tuesdays")
    proposal = suggest(vault, ([entry], "Deploys involve a zeppelin"))

    for tool in tools.available(vault._client):
        for arguments in (
            {},
            {"query": "deploys"},
            {"id": proposal.id},
            {"action": "accept", "id": proposal.id},
        ):
            assert "zeppelin" not in str(vault.call(tool.name, arguments))
    assert vault.search("zeppelin") == []
    assert waiting(store_of(vault)) == [proposal]
