"""Model-labelled notes, one a line, whose made-up values are filled in at run time.

`⟦...⟧` marks the secret, `‹alnum32›` stands for 32 random letters and digits, and `⏎` for a line break.
`hard.txt` holds secrets that the rules often miss: the benchmark counts them, and the tests do not.
"""

import base64
import random
import re
import string
import uuid
from pathlib import Path

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "url": ALNUM + "-_",
    "base": ALNUM + "+/",
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "low": string.ascii_lowercase + string.digits,
    "up": string.ascii_uppercase + string.digits,
    "num": "123456789",
}
WORDS = [
    "otter",
    "velvet",
    "quartz",
    "meadow",
    "pepper",
    "tundra",
    "walnut",
    "comet",
    "saffron",
    "badger",
    "orchid",
    "lantern",
    "mango",
    "pebble",
]


def _password(rng):
    first, second = rng.sample(WORDS, 2)
    mark, number = rng.choice("!#%*@$&"), rng.randrange(10, 9999)
    letters = "".join(rng.choices(ALNUM, k=12))
    styles = [
        f"{letters[:6]}{mark}{number % 10}{letters[6:]}",
        f"{first.title()}{mark}{number}",
        f"{first.title()}{number}!",
        f"{first.title()}{second.title()}{number}",
        f"{first.title()}-{second}-{number}",
        f"{first}{number}",
    ]
    return rng.choice(styles)


def _value(rng, kind, length):
    match kind:
        case "pw":
            return _password(rng)
        case "strong":
            return f"{rng.choice(WORDS).title()}{rng.randrange(100, 9999)}{rng.choice('!%*')}"
        case "words":
            return "-".join(rng.sample(WORDS, int(length)))
        case "spaced":
            return " ".join(rng.sample(WORDS, int(length)))
        case "uuid":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        case "login":
            return base64.b64encode(f"svc:{_password(rng)}".encode()).decode()
        case "rule":
            return "-" * 5
    return "".join(rng.choices(ALPHABETS[kind], k=int(length)))


def fill(template, seed=0):
    """Return a note's text, and the secret in it or None."""
    rng = random.Random(f"{seed}:{template}")
    text = re.sub(r"‹([A-Za-z]+)(\d*)›", lambda slot: _value(rng, *slot.groups()), template).replace(
        "⏎", "\n"
    )
    secret = re.search(r"⟦(.*)⟧", text, re.DOTALL)
    return re.sub("[⟦⟧]", "", text), secret and secret[1]


def templates(name):
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").split("\n")
    return [line for line in lines if line]
