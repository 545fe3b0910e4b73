import base64
import random

import pytest

from tests.data.secret_cases import cases
from tests.scanner import notes
from vault_memory.scanner import redact, scan

SEEDS = range(5)


def is_covered(text, secret):
    start = text.index(secret)
    return any(f.kind == "secret" and f.start <= start and start + len(secret) <= f.end for f in scan(text))


@pytest.mark.parametrize("seed", SEEDS)
def test_labelled_notes(seed):
    labelled = cases(seed)
    caught = [case["secret"] not in redact(case["text"]) for case in labelled if case["secret"]]
    assert sum(caught) >= 0.99 * len(caught)
    assert [case["text"] for case in labelled if not case["secret"] and scan(case["text"])] == []


@pytest.mark.parametrize("space", ["\t", "\f", "\xa0", "\u3000"])
def test_other_spaces_hide_few_secrets_and_raise_no_alarm(space):
    labelled = [(bool(case["secret"]), bool(scan(case["text"].replace(" ", space)))) for case in cases(0)]
    assert labelled.count((True, False)) <= (10 if space.isascii() else 0)
    assert (False, True) not in labelled


def test_secrets_are_found_whole():
    # One draw in a hundred or so makes a random value that reads like a word.
    missed = [
        template
        for template in notes.templates("secrets")
        if sum(not is_covered(*notes.fill(template, seed)) for seed in SEEDS) > 1
    ]
    assert missed == []


def test_lookalikes_pass():
    texts = [notes.fill(template, seed)[0] for template in notes.templates("lookalikes") for seed in SEEDS]
    assert [text for text in texts if scan(text)] == []


@pytest.mark.parametrize(
    ("rule", "template"),
    [
        ("github-token", "GH_TOKEN=ghp_‹alnum36›"),
        ("aws-access-key", "AKIA‹up16›"),
        ("model-api-key", "sk-ant-api03-‹url90›"),
        ("json-web-token", "Authorization: Bearer eyJ‹alnum30›.eyJ‹alnum40›.‹url43›"),
        ("prefixed-token", "It works with acme_live_‹alnum30›."),
        ("labelled-token", "The API key is ‹hex32›."),
        ("url-password", "postgres://app:‹strong›@db/app"),
        ("secret-url", "https://hooks.slack.com/services/T‹up9›/B‹up9›/‹alnum24›"),
        ("command-password", "sshpass -p ‹strong› ssh host"),
        ("password-assignment", "DB_PASSWORD=‹strong›"),
        ("stated-password", "The password is ‹strong›"),
    ],
)
def test_one_finding_names_the_most_specific_rule(rule, template):
    assert [finding.rule for finding in scan(notes.fill(template)[0])] == [rule]


KEY = "‹rule›BEGIN RSA PRIVATE KEY‹rule›⏎‹base64›⏎‹base64›⏎‹base12›⏎‹rule›END RSA PRIVATE KEY‹rule›"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\\\\n", " ", "\n    ", "\n> ", '\\n" +\n  "'])
def test_a_key_block_is_found_however_its_lines_are_joined(line_break):
    key = notes.fill(KEY)[0].replace("\n", line_break)
    assert is_covered(f"Deploy key: {key} and so on", key)


def test_a_key_cut_short_ends_where_its_body_does():
    key = notes.fill(KEY)[0].rpartition("\n")[0]
    assert redact(f"{key}\n\nThe rest was lost.") == "[REDACTED:private-key]\n\n\n\n\nThe rest was lost."


def test_an_encoded_key_file_is_found_but_an_encoded_certificate_is_not():
    key = notes.fill(KEY)[0]
    encoded, certificate = (
        base64.b64encode(text.encode()).decode()
        for text in (key, key.replace("RSA PRIVATE KEY", "CERTIFICATE"))
    )
    assert is_covered(f"data: {encoded}", encoded)
    assert scan(f"data: {certificate}") == []


def test_a_very_long_value_is_found_whole():
    assert is_covered(*notes.fill("API_TOKEN=⟦‹alnum3000›⟧"))


# What the vault itself writes around a note.
FRAMES = [
    "---⏎id: ‹low10›⏎created: 2026-12-01T09:30:00Z⏎tags: [{word}]⏎session: ‹uuid›⏎---⏎{body}⏎",
    "---⏎tags:⏎  - {word}⏎id: ‹low10›⏎conflict_of: ‹low10›⏎session: '‹uuid›'⏎---⏎{body}⏎",
    "memory/extended/2026-12/the-{word}-is-rotated-monthly-‹low10›.md {body}",
    'name = "{word}"⏎remote = "git.example/acme/{word}"⏎root_commit = "‹hex40›"⏎# {body}',
    "Add memory: we changed the {word}⏎⏎{body}⏎⏎Action: add⏎Id: ‹low10›⏎Session: ‹uuid›⏎",
    "{body}: the {word} is:⏎⏎Id: ‹low10›⏎Session: ‹uuid›⏎Undoes: ‹hex40›⏎",
]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("word", ["password", "api-token", "secret", "key", "login"])
def test_the_vaults_own_ids_pass_and_hide_nothing(frame, word):
    for seed in range(20):
        assert scan(notes.fill(frame.format(word=word, body="Ask Dana"), seed)[0]) == []
    assert is_covered(*notes.fill(frame.format(word=word, body="⟦ghp_‹alnum36›⟧")))


def test_a_token_in_a_file_name_is_found():
    assert is_covered(*notes.fill("memory/extended/2026-12/deploy-⟦ghp_‹alnum36›⟧.md"))


def test_encoded_data_passes():
    image = base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(200_000)).decode()
    assert scan(f"![logo](data:image/png;base64,{image})") == []


def as_text(data):
    return data.decode("cp1252", "replace")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_bytes_pass(seed):
    assert scan(as_text(random.Random(seed).randbytes(200_000))) == []


@pytest.mark.parametrize("template", ["⟦ghp_‹alnum36›⟧", "DB_PASSWORD=⟦‹strong›⟧", f"⟦{KEY}⟧"])
def test_a_secret_among_random_bytes_is_found(template):
    text, secret = notes.fill(template)
    noise = as_text(random.Random(0).randbytes(500))
    assert is_covered(f"{noise}\0{text}\0{noise}", secret)


def test_terminal_colours_do_not_make_text_binary():
    assert is_covered(*notes.fill("\x1b[1m\x1b[32mPasswort:\x1b[0m ⟦Größe‹num4›!⟧ \x1b[0m"))
