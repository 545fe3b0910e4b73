"""A note is served with its secrets masked, so the mask must cover each value whole, and little else."""

import re

import pytest

from tests.scanner import notes
from vault_memory.scanner import redact


@pytest.mark.parametrize(
    ("template", "masked"),
    [
        ("DB_PASSWORD=Otter4417;rest9x and so on", "DB_PASSWORD=# and so on"),
        ('password: "Otter44\\"17zz"', 'password: "#"'),
        ("The password is Otter#44'17zz, I think", "The password is #, I think"),
        ("The API key is ‹alnum24›%2B‹alnum12›%3D.", "The API key is #."),
        ("ftp://backup:6TO!c/Qtl3#LOUx@files.corp.test/a", "ftp://backup:#@files.corp.test/a"),
        ("sqlplus scott/OXehi4dT&b@olX4W@orcl opens it", "sqlplus scott/#@orcl opens it"),
        (
            "The password is Otter4417.⏎⏎Then run `vpn up Otter4417`.",
            "The password is #.⏎⏎Then run `vpn up #`.",
        ),
        ("token: |⏎  ‹alnum64›⏎  ‹base64›⏎  ‹alnum14›==⏎next: 1", "token: |⏎  #⏎  #⏎  #⏎next: 1"),
        ("AKIA‹up16› / ‹alnum18›/‹alnum21› for backups", "# / # for backups"),
        ("https://ghp_‹alnum36›@git.corp.test/a/b", "https://#@git.corp.test/a/b"),
        ("https://corp.test/?token=ghp_‹alnum36›&page=2", "https://corp.test/?token=#&page=2"),
        ('{"password":"Otter4417","user":"bob"}', '{"password":"#","user":"bob"}'),
        ("DB_PASSWORD=sunflower⏎Plant a sunflower.", "DB_PASSWORD=#⏎Plant a sunflower."),
        ("ghp_‹alnum36› came with commit ‹hex40›", None),
    ],
)
def test_the_mask_covers_the_whole_value(template, masked):
    text = notes.fill(template)[0]
    expected = masked.replace("⏎", "\n") if masked else "# " + text.partition(" ")[2]
    assert re.sub(r"\[REDACTED:[a-z-]+\]", "#", redact(text)) == expected
