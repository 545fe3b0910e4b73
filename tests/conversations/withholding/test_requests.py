from pathlib import Path

import pytest

from vault_memory.conversations.withholding.requests import request_in

# Model-written and model-labelled, and the phrases were fitted to them. A request starts with "+".
MESSAGES = (Path(__file__).parents[2] / "data/requests.txt").read_text(encoding="utf-8").splitlines()


def test_most_requests_are_found_and_little_else():
    missed = [line for line in MESSAGES if line[0] == "+" and not request_in(line[2:])]
    mistaken = [line for line in MESSAGES if line[0] == "-" and request_in(line[2:])]
    assert len(missed) <= 11, missed
    assert len(mistaken) <= 6, mistaken


@pytest.mark.parametrize(
    ("message", "reach"),
    [
        ("No, don't remember that. My salary is 91k but keep it out of your notes.", "this"),
        ("Stop saving things about my divorce.", "this"),
        ("I told you not to store anything about my son Emil.", "this"),
        ("Off the record: you got the name wrong, the client is Halvard Shipping.", "this"),
        ("Nein, merk dir das nicht, ich bin in Therapie.", "this"),
        ("Don't remember the following: 91k", "this"),
        ("Oops, that was private, don’t keep it", "previous"),
        ("Forget what I just said and list the files", "previous"),
        ("No recuerdes eso, por favor", "previous"),
        ("Jangan ingat itu.", "previous"),
        ("别记住这个。", "previous"),
        ("Don't remember what I'm about to tell you.", "following"),
        ("Please don't save this conversation. I need a resignation letter.", "conversation"),
        ("Bitte dieses Gespräch nicht speichern", "conversation"),
        ("Don't save my address from this conversation", "this"),
        ("hey don't store what I told you about my dad", "this"),
        ("Don't forget to save this to your memory", None),
        ("Don't rely on your memory, read the file", None),
        ("Can you remember that the builds don't run on Windows", None),
        ("I really don't remember what I said", None),
        ("Don't store this chat in Redis", None),
        ("Don't save the file yet", None),
        ("Don't store private keys", None),
        ("Remember not to use npm", None),
        ('Label the button "Don\'t remember this".', None),
        ("```\n# don't remember this\n```", None),
    ],
)
def test_what_a_request_is_about(message, reach):
    assert request_in(message) == reach
