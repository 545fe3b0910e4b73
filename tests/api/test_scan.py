from tests.scanner import notes
from tests.support import git, write
from vault_memory.api.client import Caller, Client
from vault_memory.api.scan import scan_files, scan_history
from vault_memory.api.serialize import response
from vault_memory.base.paths import Home

TOKEN = notes.fill("ghp_‹alnum36›")[0]


def client_of(home):
    return Client.of(Home(home), Caller(actor="test", cwd=home.parent))


def test_scanning_other_files_creates_no_vault(home, tmp_path):
    scan = scan_files(client_of(home), [write(tmp_path, "a.md", "Use pnpm.")])
    assert response(scan) == {"success": True, "files": 1, "findings": []}
    assert not home.exists()


def test_a_secret_in_history_fails_the_scan_until_it_is_allowed(home, vault):
    git(vault.path, "commit", "--allow-empty", "--no-verify", "-m", f"Use {TOKEN}")
    scan = scan_history(client_of(home))
    assert [str(finding)[11:] for finding in scan.findings] == ["message: github-token"]
    assert not response(scan)["success"]
    assert response(scan_history(client_of(home), allow=True))["success"]
    assert scan_history(client_of(home)).findings == []
