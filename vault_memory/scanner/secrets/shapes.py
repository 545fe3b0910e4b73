"""Judges a value by itself: is it random, or only a stand-in for a secret?"""

from itertools import pairwise

from vault_memory.scanner.rule import pattern, words

UUID = r"[0-9a-fA-F]{8} (?: -[0-9a-fA-F]{4} ){3} -[0-9a-fA-F]{12}"

# Random values

_SAMPLE = 160  # characters that are enough to judge a value of any length
_PIECE = r"[A-Z]?[a-z]+ | [A-Z]+(?![a-z])"
# Each letter, then those that commonly follow it. These 290 pairs are 94% of those in Python's identifiers.
_FOLLOWERS = """
    abcdfgiklmnprstuvwxy baeijlorsuy cacehiklmorstuy dadeilorstu eabcdefgilmnopqrstuvwxy faefilorstu
    gaehilnorstu haeiort iabcdefglmnoprstvxz kaeis lacdeilopstuy mabdeilmopstu nacdefgiklnopstuv
    oabcdfgiklmnoprstuvwx pacefhiloprstuy qu rabcdefgiklmnoprstuvy sacdeghiklmnoprstuy tacdefhilmnoprstuy
    uabcdefgilmnprst vaei waehinors xceipt ynpst ze
"""
_COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])


def split_words(name: str) -> list[str]:
    """Split camelCase, snake_case and the like into lower-case words."""
    return [piece.lower() for piece in pattern(_PIECE).findall(name)]


def is_hex(value: str) -> bool:
    return bool(pattern(rf"(?:0x)? [0-9a-fA-F]{{12,}} | {UUID}").fullmatch(value)) and not value.isdigit()


def is_random(value: str) -> bool:
    """Tell generated characters from names, in which most neighbours are common pairs of letters."""
    value = value[:_SAMPLE]
    if len(set(value)) < 6:
        return False
    if is_hex(value):
        return True
    if pattern(r"[a-z]{3} (?: Key | Token | Secret | Password ) s? $").search(value):
        return False  # acronyms and then words, as in MLKEM768PrivateKey
    common = pairs = 0
    for word in pattern(r"[A-Za-z0-9]{2,}").findall(value):
        letters = word.lower() if word.isupper() else word
        for first, second in pairwise(letters):
            pairs += not (first + second).isdigit()
            common += first.lower() + second in _COMMON_PAIRS
    return pairs * 3 >= len(value) and common < pairs * 0.54


# Stand-ins

_MASKED = r"\.\.\. | … | \*{3} | •{3} | x{5} | X{5} | (?<![A-Za-z0-9]) (?:xxx|XXX|0{12}) | EXAMPLE"
_PLACEHOLDER_WORDS = words(
    "your example placeholder changeme change replace replaceme redacted dummy sample fake todo tbd fixme "
    "insert paste here masked hidden removed omitted"
)
# A value made of these alone names the slot, or is a default that protects nothing.
_GENERIC_WORDS = words(
    "password passwd pass pwd pw passphrase secret token key api apikey access auth client app db user "
    "username my mypassword mypass mysecret mysecretpassword mytoken yourpassword the a some new old test "
    "testing dev local default value string str foo bar baz abc xyz none null nil undefined true false yes "
    "no enabled disabled empty blank unset required optional not real me "
    "postgres mysql redis root admin guest minioadmin"
)
_REFERENCE = r"""
      \$[{(] | \{\{ | \{% | <%  | \#\{ | %\( | \{ [\w.\[\]]* \}    # templates and substitutions
    | < [\w .:/|-]+ >  |  ^ < [A-Za-z_-]+ $ | ^ \[ [\w :-]+ \]? $  # <token>, [hidden]
    | ^ \\? \$ (?: [A-Z_][A-Z0-9_]* | [a-z_][A-Za-z_]* \d? | \d ) (?: $ | [/:.\[-] )
    | ^ \$ (?: [a-z][a-z\d]* (?: _[a-z\d]+ )+ | (?: [A-Z][a-z]+ ){2,} | [A-Za-z_]{3,} \$ ) $
    | ^ ! [a-z_]{3,} ! (?: $ | ! )                                 # !name!, in a batch file
    | \\ [dsw] [+*]                                                # a regular expression
    | \]\( (?: [\#./] | https?: | [\w%/-]+ \.[a-z]{2,4} \b )       # a link to where it is kept
    | ^ % (?: \w+% | [sdrv] ) $  |  ^ (?: @\w+@ | __\w+__ | [:@*&!][a-z_]+ ) $
    | ^ [a-z][\w+.-]{1,20} ://
    | ^ (?i: arn | env | file | vault | ssm | secrets? | keyring | keychain | ref | sops | unix ) :
    | ^ ENC[\[(]  |  ^ \$ANSIBLE_VAULT                             # encrypted
    | ^ \${1,2} (?: 2[aby] | argon2\w* | [156y] | apr1 | pbkdf2[\w-]* | scrypt ) \$    # hashed
    | ^ (?: ~ | \.{1,2} | [A-Za-z]: ) [/\\]
    | ^ [A-Z][A-Z0-9]* (?: _[A-Z0-9]+ )+ $                         # the name of a variable
    | ^ (?: [A-Z]{2,} - )+ (?: PASS (?:WORD)? | SECRET | KEY | TOKEN ) $   # or of an entry in a key vault
"""
_CODE = r"""
      [(*&!]* (?P<called> [A-Za-z_$][\w$]* (?: (?: [?&]?\.\#? | :: | -> ) [\w$]+ )* ) !? [(\[<] .*
    | (?P<dotted> [A-Za-z_$][\w$-]* (?: (?: [?&]?\. | :: | -> ) [A-Za-z_][\w-]* )+ ) !?
    | (?P<path> /? [\w.@-]+ (?: /[\w.@\#*-]+ )+ /? | /[\w.-]+ )
"""


def is_placeholder(value: str) -> bool:
    """Tell whether a value only shows where a secret would go."""
    value = value[:_SAMPLE]
    if not any(map(str.isalnum, value)) or pattern(_MASKED).search(value):
        return True
    pieces = split_words(value)
    if not _PLACEHOLDER_WORDS.isdisjoint(pieces):
        return not is_random(value) or any(map(_PLACEHOLDER_WORDS.__contains__, value.lower().split("_")))
    return bool(pieces) and _GENERIC_WORDS.issuperset(pieces) and not pattern(r"[\d!@\#]").search(value)


def is_stand_in(value: str) -> bool:
    """Tell whether a value is a placeholder, or says where the secret comes from."""
    if is_placeholder(value) or pattern(_REFERENCE).search(value):
        return True
    code = pattern(_CODE).fullmatch(value)
    if not code:
        return False
    name = code[code.lastgroup or 0]
    if code.lastgroup == "called":
        if value[-1] in "()[]>" or pattern(r"\(\)\. | \( [a-z_]{3,} =").search(value):
            return True
        return not (is_random(name) or pattern(r"\d").search(value))
    return not is_random(name) and not pattern(r"^ [A-Z][a-z]+ \. [A-Z][a-z]+ \d{2,} !? $").match(name)


def is_token(value: str) -> bool:
    """Judge a value that its setting calls a token or a key."""
    return len(value) >= 12 and " " not in value and is_random(value) and not is_stand_in(value)
