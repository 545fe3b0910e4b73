"""Judges how much a word, by itself, looks like a password."""

from vault_memory.scanner.rule import pattern, words
from vault_memory.scanner.secrets.shapes import (
    is_hex,
    is_placeholder,
    is_random,
    is_stand_in,
    is_token,
    split_words,
)

NO_PASSWORD = 0
POSSIBLE = 1  # letters with a digit or a symbol, as many names have
LIKELY = 2  # both cases and a digit, as some names have
UNMISTAKABLE = 3  # letters, digits and symbols together

_TECHNICAL_TERM = r"""(?ix)
      argon2 | pbkdf2 | (?: ed | x | curve ) 25519 | x\.?509 | chacha20 | poly1305
    | (?: sha | md | aes | rsa | crc | blake | pkcs | utf | base | fips | iso | rfc | cve ) [-_\#]? \d+
    | \b (?: issue | ticket | release | build | sprint ) [-\#]? \d+
    | \b [her]s (?: 256 | 384 | 512 ) | (?: oauth | fido | wpa | ntlmv | ipv | http | tls | ssh ) \d
    | \b (?: u?int | float | win | arm | amd | x86_ | x ) (?: 8 | 16 | 32 | 64 )
    | (?: office | microsoft ) 365 | windows\d\d | python\d | 1password | keepass2 | auth0 | 2fa
    | \b (?: k[38]s | s3 | ec2 | i18n | e2e | b2[bc] | log4j | neo4j | route53 | db2 | sqlite3 | psycopg2 )
    | (?: [-_.]v\d+ | (?-i: V\d ) ) \b
"""
_NOT_A_PASSWORD = r"""(?x)
      [v~^<>=$]* \d [\d.,:/_+TZ%^*–-]* (?i: [a-z]{1,5} | [a-z]+s )? \+?      # a date or a measure
    | [$€£] \d [\d.,]* [KMBkm]? (?: [-–] [$€£]? \d [\d.,]* [KMBkm]? )? \+? (?: /[a-z]+ )?   # a price
    | \{ [\#.:] [\w.-]+ \} | <!-- .*                                        # an anchor, a comment
    | [\w.]+ @ (?: 0x [0-9a-f]+ | (?= \d*[a-f] ) [0-9a-f]{7,8} )            # an object's address
    | .* %20 .* %20 .*                                                      # words in a URL
    | U\+ [0-9A-F]{4,6} | \# (?: [0-9A-F]{6} | [0-9a-f]{6} )                # a code point, a colour
    | \d+ (?: -[a-z]+ )+                                                    # 12-character-minimum
    | [\w.+-]* @ [\w-]+ (?: \.[\w-]+ )+ | [@\#] [a-z_.-]+ \d*               # an address, a handle
    | (?: [\w.-]+ / )* [\w-]+ (?: \.[\w-]+ )* \.[a-z]{1,8} (?: [:\#] [\w:-]+ )?   # a file, a host
    | [\w-]+ : \d+ | @? [a-z][a-z\d.-]+ : \d{2,5} / [\w/-]*                 # host:port
    | [A-Za-z_-]* [<>=~^]* \d+ (?: \.\d+ )+ [\w+-]* | [a-z/-]+ @ v?\d       # a version
    | (?: \d: )? \d+ (?: \.\d+ )+ [-+~] [a-z\d.+~-]+                        # a package's version
    | [A-Z]{1,10} [-\#]? \d{1,6} | (?: [\w-]+/[\w-]+ | issue )? [\#!] \d+   # a ticket, an error code
    | .+ - [0-9a-f]{4} - [0-9a-f]{12}                                       # a name that ends in a UUID
    | -{1,2} [a-z] .* | [A-Za-z_.-]+ [=<>]=? [\w.,=-]* | .* :// .*          # a flag, a setting, a URL
    | \^ .* [$}+] | .* (?: \[a-z | 0-9\] | \\d ) .*                         # what passwords must match
"""
SENTENCE_WORDS = words(
    "the and but for with from that this not are was has have its you your our their into never always every "
    "each whatever same kept stored known only via per ask see too very long than more must should will can "
    "set sent held inside within after before during between over across unless when while until without"
)
# Words that describe a password. A generated passphrase is unlikely to hold one.
_DESCRIBING_WORDS = SENTENCE_WORDS | words(
    "non auto case time one self read write user least generated sensitive "
    "protected based encoded encrypted hashed specific managed rotated defined provided supplied "
    "random reset password passphrase secret key token env prod staging dev admin manager vault"
)
_PASSPHRASE = r"[^\W\d_]{3,12} (?: [-. ] [^\W\d_]{3,12} ){2,11} (?: [-. ]? \d{1,4} )?"
_SYMBOL = r"[!@\#$%^&*+?~€£§]"
# Brackets, separators, or only such symbols as also join names and sums. Then user@host, and a prompt.
_CODE_LIKE = r"""
      [\\{}\[\]()|;,<>=/:] | ^ [^!@\#$%&*€£§]* $ | ^ [a-z\d_.*%&+^-]+ $
    | ^ (?: [a-z]+ @ )? [a-z][a-z\d]* (?: -[a-z\d]+ )+ [\#$]? $ | ^ (?: root | admin ) @ [a-z] [a-z\d]+ $
"""


def password_likeness(value: str) -> int:
    """Rate a word: the higher the rating, the less evidence its context must add."""
    if not 6 <= len(value) <= 100 or " " in value or _is_plain_word(value):
        return NO_PASSWORD
    if is_stand_in(value) or pattern(_NOT_A_PASSWORD).fullmatch(value) or is_hex(value):
        return NO_PASSWORD
    core = pattern(_TECHNICAL_TERM).sub("", value)
    # Random characters can spell a term by chance.
    rating = _rate_character_mix(value if len(core) >= 8 and is_random(core) else core)
    return rating or (POSSIBLE if is_passphrase(value) else NO_PASSWORD)


def _is_plain_word(value: str) -> bool:
    return value.isalpha() and (value[1:].islower() or value.isupper())


def _rate_character_mix(value: str) -> int:
    if not any(map(str.isalpha, value)):
        return NO_PASSWORD
    digit = any(map(str.isdigit, value))
    # Around a word without digits, these marks are punctuation.
    symbol = bool(pattern(_SYMBOL).search(value if digit else value.strip("!?*@#+")))
    both_cases = value not in (value.lower(), value.upper())
    if len(value) >= 8 and symbol and (digit or (both_cases and is_random(value))):
        return LIKELY if pattern(_CODE_LIKE).search(value) else UNMISTAKABLE
    if len(value) >= 8 and digit and both_cases:
        return LIKELY
    generated = len(value) >= 10 and value.isalpha() and is_random(value)
    return POSSIBLE if digit or symbol or generated else NO_PASSWORD


def is_passphrase(value: str) -> bool:
    """Recognise unrelated words in a row, as a generator joins them."""
    if not pattern(_PASSPHRASE).fullmatch(value) or value.lower() == value.upper():
        return False  # generators' word lists are in alphabets that have capitals
    return _DESCRIBING_WORDS.isdisjoint(split_words(value)) and not is_placeholder(value)


def is_password(value: str) -> bool:
    """Judge a value in a place where only a password can stand, so that a plain word counts too."""
    if " " in value:
        return is_passphrase(value)
    return len(value) >= 4 and not is_stand_in(value) and not value.startswith("-")


def resembles_password(value: str) -> bool:
    """Judge a value in a place where a password may stand, and so may an ordinary word."""
    return password_likeness(value) >= POSSIBLE or is_token(value)


def is_likely_password(value: str) -> bool:
    """Judge a value in a place where names, digits and all, are as common as passwords."""
    return password_likeness(value) >= LIKELY
