import json

import pytest

from tests.learning.review.support import excerpt, failed, ran, reply, user
from tests.support import made_up_token


def shown(*steps):
    return [json.loads(line) for line in str(excerpt(*steps)).splitlines()]


def test_the_model_sees_the_users_words_conclusions_and_a_failure_with_its_fix():
    filler = "".join(f"step {number}\n" for number in range(300))
    log = f"{filler}\x1b[31mOperationalError: connection refused\x1b[0m\n{filler}teardown"
    first, *rest = shown(
        user("Get the tests to pass"),
        reply("Now let me run the tests."),
        failed("cd /work && pytest", log),
        failed("pytest", log),
        reply("The database is down. Let me start it:"),
        ran("cat compose.yml", "a file's text"),
        ran("docker compose up -d db", "its output"),
        reply("Ahora ejecuto las pruebas otra vez."),
        ran("pytest"),
        reply("They pass."),
        user("Thanks"),
        reply("Now let me commit."),
    )
    assert first["date"].endswith(("Monday 2026-03-02", "Tuesday 2026-03-03"))
    assert rest == [
        {"role": "assistant", "text": "The database is down."},
        {
            "role": "failure",
            "command": "Bash: pytest",
            "error": "OperationalError: connection refused",
            "then": "Bash: docker compose up -d db",
            "worked": "Bash: pytest",
        },
        {"role": "assistant", "text": "They pass."},
        {"role": "user", "text": "Thanks"},
    ]


@pytest.mark.parametrize(
    "slip",
    [
        failed("app.py", "String to replace not found in file", "Edit"),
        failed("cat app.py", "cat: app.py: No such file or directory"),
        failed("grep pear app.py", "Exit code 1"),
        failed("make", "Command aborted"),
    ],
)
def test_everyday_slips_are_left_out(slip):
    assert len(shown(user("Go on"), slip)) == 1


def test_a_failure_that_a_pipe_hides_is_no_fix():
    _, failure = shown(
        user("Go on"),
        ran("cat old.log | tail", "error: long ago"),
        ran("cargo test | tail", "error[E0432]: unresolved import"),
        ran("cargo test --lib | tail", "3 passed; 1 failed"),
        ran("cargo test --all-features | tail", "4 passed; 0 failed"),
    )[:2]
    assert (failure["error"], failure["worked"]) == (
        "error[E0432]: unresolved import",
        "Bash: cargo test --all-features | tail",
    )


def test_a_long_paste_crowds_out_nothing():
    paste = "```\n" + "a line of the log\n" * 2000 + "```"
    (line,) = shown(user(f"{paste}\nWe deploy on Tuesdays.\n{paste}"))
    assert line["text"] == "We deploy on Tuesdays."
    assert len(line["pasted"]) < 600


def test_no_cut_leaves_part_of_a_secret():
    token = made_up_token()
    for offset in range(70, 420, 30):
        text = f"{'x ' * (offset // 2)}{token} {'y ' * 500}"
        sent = str(excerpt(user(f"```\n{text}"), failed(text, text), ran(text), reply(text)))
        assert token[:10] not in sent


def test_a_correction_comes_with_what_it_objects_to_and_what_was_done_instead():
    lines = shown(
        user("Raise the timeout"),
        ran("config/", "a listing", "Glob"),
        ran("config/generated.yml", "edited", "Edit"),
        user("No, you edited the wrong file"),
        ran("config/source.yml", "edited", "Edit"),
    )
    assert [(line["text"], "corrects" in line) for line in lines[1:]] == [
        ("Edit: config/generated.yml", False),
        ("No, you edited the wrong file", True),
        ("Edit: config/source.yml", False),
    ]
