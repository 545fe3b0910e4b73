"""What the analyser knows about Indonesian, beyond the stemmer.

The prefixes meN- and peN- drop the first letter of a root, and Snowball puts it back only for some. It
also strips what merely looks like a prefix, so `kerjakan` becomes `rjakan`. With no dictionary to choose
by, every possible root is used. A wrong one is nearly always not a word at all, and so matches nothing.
"""

import re

# What a root may have begun with, after each spelling of the prefix and before a vowel.
_DROPPED_LETTERS = {"m": ("p", "m"), "n": ("t", "n"), "ng": ("k", ""), "ny": ("s", "ny")}
_NASAL_PREFIX = re.compile(r"[mp]e(ng|ny|m|n)([aeiou].{2,})")
_SHORT_ROOT = re.compile(r"[mp]enge([^aeiou][aeiou][^aeiou])(?:kan|an)?")  # mengecek, pengetesan
_SUFFIXES = ("nya", "lah", "kan", "an")
_MIN_ROOT = 4


def possible_roots(word: str) -> set[str]:
    """Return the word, and what it may be without its nasal prefix or its suffixes."""
    found = {word}
    if match := _NASAL_PREFIX.fullmatch(word):
        found.update(first + match[2] for first in _DROPPED_LETTERS[match[1]])
    if match := _SHORT_ROOT.fullmatch(word):
        found.add(match[1])
    for suffix in _SUFFIXES:
        found |= {one.removesuffix(suffix) for one in found if len(one) - len(suffix) >= _MIN_ROOT}
    return found
