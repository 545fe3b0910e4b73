"""Secrets made of plain digits or plain words: PINs, spoken passphrases and recovery codes."""

from vault_memory.scanner.rule import matching, pattern
from vault_memory.scanner.secrets.passwords import SENTENCE_WORDS, is_passphrase, is_password

_FOR_SOMETHING = r"(?: [ ] (?: for | of | on | to ) [ ] [^.:\n]{1,50}? )?"
_PIN = rf"""
    \b (?: pin (?: [ ]code | [ ]number )? | passcode | (?: door | alarm | unlock | access ) [ ] code )
    {_FOR_SOMETHING} (?: [ ] (?: is | ist | es | est | adalah ) [ ] | [ ]?[:=][ ]? )
    ["'`]? ( \d{{4,8}} ) (?! [\w-] | \.\d )
"""
_PIN_CUES = ("pin ", "pin:", "pin=", "passcode", "door code", "alarm code", "unlock code", "access code")
_PASSPHRASE = rf"""
    pass (?: [ ]?phrase | word ) {_FOR_SOMETHING} (?: [ ]is:? | : ) [ ]
    ( [a-z]{{3,12}} (?: [ ] [a-z]{{3,12}} ){{3,9}} ) (?= [.,] | \r?\n | $ )
"""
_RECOVERY_PHRASE = r"""
    (?: (?: seed | recovery | backup ) [ ] (?: phrase | words ) | mnemonic )
    [^:=\n]{0,40}? (?: [:=] | \bis\b ) [\s"'`]{1,9} ( [a-z]{3,8} (?: [ ] [a-z]{3,8} ){11,23} ) \b
"""
_PHRASE_CUES = ("phrase", "mnemonic", "seed words", "recovery words", "backup words")
_CODE = r"[a-z0-9]{4,8} (?: -[a-z0-9]{4,8} ){1,8} \b"
_RECOVERY_CODES = rf"""
    (?: (?: recovery | backup | 2fa ) [ ] (?: code | key ) | (?: licen[cs]e | product | activation ) [ ] key )
    [^:\n]{{0,40}}? (?: : | \b is | \b are ) [\s"'`*-]{{1,9}}
    ( {_CODE} (?: [\s,*-]{{1,6}} {_CODE} ){{0,20}} )
"""
_CODE_CUES = ("recovery ", "backup ", "2fa ", "licen", "product key", "activation ")


def _is_word_list(phrase: str) -> bool:
    """Tell unrelated words from the rest of a sentence."""
    parts = phrase.lower().split()
    inflected = any(part.endswith(("ed", "ly", "ing")) for part in parts) and len(parts) < 12
    return SENTENCE_WORDS.isdisjoint(parts) and not inflected and len(set(parts)) > 3


def _is_passphrase(phrase: str) -> bool:
    return phrase.islower() and _is_word_list(phrase) and is_passphrase(phrase)


def _is_code(codes: str) -> bool:
    first = pattern(r"[\s,]").split(codes)[0]
    return is_password(first) and bool(pattern(r"[A-Za-z]\d | \d[A-Za-z] | \d{5}").search(first))


RULES = (
    matching("stated-password", _PIN, lambda pin: len(set(pin)) > 1, _PIN_CUES),
    matching("stated-password", _PASSPHRASE, _is_passphrase, ["passw", "phrase"]),
    matching("recovery-code", _RECOVERY_PHRASE, _is_word_list, _PHRASE_CUES),
    matching("recovery-code", _RECOVERY_CODES, _is_code, _CODE_CUES),
)
