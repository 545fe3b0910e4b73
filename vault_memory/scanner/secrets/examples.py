"""Recognises the example credentials of documentation, which protect nothing."""

from vault_memory.scanner.rule import Hit, Text, pattern, words
from vault_memory.scanner.secrets.languages import PASSWORD_STEMS

_RULES_FOR_PASSWORDS = words(
    "url-password command-password password-assignment table-credential stated-password"
)
_RULES_FOR_TOKENS = words("labelled-token authorization-header secret-assignment secret-url")
_INSTRUCTING_WORDS = words("use set put enter input value the from")
_NEARBY = 200
_SAME_TOPIC = 3000

# "yourpass", "secure-password", "deinPasswort": letters alone, which say what belongs here.
_NAMES_ITSELF = r"""
    (?: [a-z]{1,20}? [-_]? )?
    (?: passw (?: or[dt] | d ) | (?<= your ) pwd?
      | (?<! com | sur ) (?<! by ) (?<! over | tres | nder ) pass )   # but not a word such as "compass"
"""
# The passwords of tutorials. People also really use them, so the text must show that it is an example.
_TEXTBOOK = r"""
    (?: (?: my | your | new | some | test | secure | strong | secret | super | admin | user | foo | bar
          | p[a@]ss (?: w[o0]rd )? | pw ) [-_@]? ){1,4}+
    (?: 1 (?: 23 (?: 4 (?: 56? )? )? )? )? [!@\#]{0,3}
"""
_SAYS_EXAMPLE = r"@example\. | \b (?: examples? | sample ) \b (?! \.\w ) | \be\.g\. | \btest_?user | xxxxx"


def is_example(text: Text, hit: Hit) -> bool:
    rule, start, end = hit
    value = text.lower[start:end]
    if rule in _RULES_FOR_TOKENS:  # only the first characters are shown
        return text.lower.startswith(("...", "…"), end) and (len(value) <= 20 or value.startswith("eyj"))
    if rule not in _RULES_FOR_PASSWORDS:
        return False
    if pattern(_NAMES_ITSELF).fullmatch(value) or _is_translation(value) or _is_instruction(value):
        return True
    if pattern(_TEXTBOOK).fullmatch(value):
        return bool(pattern(_SAYS_EXAMPLE).search(text.lower, max(0, start - _NEARBY), end + _NEARBY))
    return value.isalpha() and _is_product_default(text, start, end)


def _is_translation(value: str) -> bool:
    return value.isalpha() and any(value in (stem, stem + value[-1]) for stem in PASSWORD_STEMS)


def _is_instruction(value: str) -> bool:
    """Recognise a remark such as "set-in-the-console"."""
    parts = value.split("-")
    return len(parts) > 2 and all(map(str.isalpha, parts)) and not _INSTRUCTING_WORDS.isdisjoint(parts)


def _is_product_default(text: Text, start: int, end: int) -> bool:
    """Recognise a plain word that the text also uses as a user's name, or capitalises as a product's."""
    word = text.cased[start:end]
    if not word.islower():
        return False
    around = slice(max(0, start - _SAME_TOPIC), end + _SAME_TOPIC)
    users = pattern(r"""user (?:name)? ["']? [ ]? [:=] [ ]? ["'`]? ( [a-z]++ ) (?! [\w@.-] )""")
    capitalised = text.lower[around].count(word) - text.cased[around].count(word)
    return capitalised >= 2 or word in users.findall(text.lower[around])
