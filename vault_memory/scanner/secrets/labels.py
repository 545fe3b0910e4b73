"""Classifies a random string by the words around it, which are its label."""

import re

from vault_memory.scanner.rule import Text, pattern, words
from vault_memory.scanner.secrets.shapes import UUID

UNLABELLED = 0
HARMLESS = 1  # "commit X"
DOUBTFUL = 2  # "the file for later: X"
USED = 3  # "connect with X"
NEAR = 4  # "the 401 went away with X"
NAMED = 5  # "the API key is X"

_REACH = 110

_CREDENTIAL = r"""
      (?: [a-z]* (?: api | access | account | secret | private | auth | master ) )? (?: key | secret ) [s\d]?
    | tokens | hmac | (?: t?otp | 2fa | mfa ) [ _] seed
    | credentials? | creds | pat | psk | bearer | passwords? | passphrase | cookie | licen[cs]e
    | clave | llave | chave | clé | chiave | jeton | segredo | secreto | kunci | anahtar\w* | sleutel | klucz
    | \w*schlüssel | \w*token | ключ\w* | токен\w* | секрет\w*
"""
_CREDENTIAL_UNSPACED = r"密钥 | 秘钥 | 令牌 | 金鑰 | トークン | キー | シークレット | 토큰 | 키"
_ACCESS = r"""
    auth | authenticat\w+ | authori[sz]\w+ | log[ -]?in | sign[ -]in | access | revoked | rotated | 40[13]
"""
_HARMLESS = r"""
      [cks]?ids? | [ug]?uid | ulid | identifier | serial | slug | named | called | address | cursor
    | commits? | rev | revision | version | build | tag | branch | fingerprint | thumbprint
    | sha\d* | md5 | blake\w* | h1 | \w*hash(?:e[sd])? | digest | checksums? | integrity | etag
    | nonce | salt | seed | signature | ciphertext | base64 | challenge | verification
    | public | pub | pubkey | publishable | sitekey | recipient | certificate | cert
    | (?<=") [nxy] (?=":)   # the public numbers of a JSON web key
    | trace | span | request | correlation | session | job | run | event | message | pod | container | image
    | file | folder | document | doc | entry | record | peer | wallet | upload
    | sheet | spreadsheet | video | playlist
    | tenant | customer | order | invoice | transaction | ticket
"""
_LABEL = rf"""
      (?<![a-zà-ѿ0-9])
      (?: (?P<credential> {_CREDENTIAL} ) | (?P<access> {_ACCESS} ) | (?P<harmless> {_HARMLESS} ) )
      (?![a-zà-ѿ0-9])
    | (?P<unspaced> {_CREDENTIAL_UNSPACED} )
"""
# These turn up in any sentence, so they count only where they name the string.
_EVERYDAY_WORDS = words("build version request session job run event message container image file ticket")
# Kinds of key and token that grant no access.
_PUBLISHED_KINDS = words("public publishable gpg pgp")
_HARMLESS_TOKENS = words(
    "verification csrf xsrf idempotency lock page next continuation pagination cursor sync resume design "
    "search"
)
_HARMLESS_KEYS = _HARMLESS_TOKENS | words(
    "pub site host ssh kms verify cache foreign partition sort row object lookup dedup dedupe deduplication "
    "shard translation map hash unique issue bucket message record entity item list redis "
    "recv send"
)
_FOR_CHECKING = r"[ ] (?: for | to ) [ ] verif"

# What may lie between a credential word and the string, for the word to be the string's name.
_NAMING = r"""
    [\s"'`*_)\]]{0,5}+
    (?: (?: \( | (?: ,[ ] )? (?: for | of | on | in | from | to | at | we | i | that | which | was | [a-z]+ed
                               | für | von | de | del | du | para | pour | untuk | для ) \s )
        [^.;\n]{0,70}? (?: \b (?: is | was | be | became | reads | to | use ) \b | [:=)→—] )
    )??
    (?: [\s,]? \b (?: is | was | now | to | should | be | became | reads
                   | value | use | as | follows ) \b ){0,3}
    [\s:=>(,|`"'*—–→-]{0,12}+
"""
_NAMING_NON_ENGLISH = r"""
    [^.;\n]{0,50}?
    (?: \b (?: es | é | è | est | ist | lautet | adalah | yaitu | är | er | это ) \b | [是为為はが는은：] )
    [\s:`"'*「]{0,5}+
"""
_NAMED_AFTERWARDS = r"""[\s`"'*)]* (?: is | was | as | \( | [—–-] ) \s? (?: [\w'-]+ [ ] ){0,4} $"""
_HEAD_OF_PHRASE = r"\s* (?: $ | [.,)] | (?: for | of | in | on | to | we | and ) \b )"
_USING = r"""
    (?: \b (?: with | use[sd]? | using | paste | try | needs? | account | (?: switch\w* | set[ ]\w+ ) [ ]to
             | (?: gave | sent | issued ) (?: [ ]me | [ ]us )? | put (?: [ ]in )? | it's | it[ ]is
             | pakai | gunakan | mit | con | avec | usa )
      | → | 使用 | ^ [ *-]* (?: [\w-]++ (?: [ ][\w-]++ )? (?: [ ]\( [^)]++ \) )? : )?
    ) [\s(`"']* $
"""
# "The token for workspace X": the string is what the credential belongs to.
_OWNER = r"""\b (?: for | of | in | on | by | from ) [ ] (?: the[ ] )? (?: [a-z]+ [ ] )? [`"']? $"""
# After these words, or this far on, a harmless label no longer refers to the string.
_CHANGES_SUBJECT = r"\b (?: with | using | uses? | via | switch\w* | gave ) \b | .{41}"
# The inside of a password hash or of an encrypted value.
_HASHED_OR_ENCRYPTED = (
    r"(?: \$ (?: 2[aby] | argon2\w* | scrypt | [156y] ) \$ | pbkdf2 | \benc[\[(] | \{cipher\} ) \S* $"
)
_SENTENCE_END = r"[.!?;]\s | [\n。]"
# A line that ends with a colon, or is a heading, also labels the next line or a code block.
_TO_NEXT_LINE = r"(?: : | (?<=key) | (?<=token) | (?<=secret) ) [*\r]* \n [\s>*-]* (?: ```\w* \s+ )? $"
# "We rotated the key. The new one is ..."
_BACK_REFERENCE = r"[.;]\s (?: the[ ] )? (?: (?: new | current ) [ ] (?: one | value ) | it ) \b"
_ABOUT_COMMITS = r"\b (?: commit | fix | merge | revert | bisect | cherry | regress | broke | introduc )"
_ABOUT_ACCESS = r"api | token | secret | passw | credential | access | auth | licen | admin | private"


def label_of(text: Text, start: int, end: int) -> int:
    """Return how strongly the sentence around `text[start:end]` calls it a credential."""
    if pattern(_HASHED_OR_ENCRYPTED).search(text.before(start, _REACH)):
        return HARMLESS
    lead = _sentence_before(text, start)
    found = list(pattern(_LABEL).finditer(lead))
    if credentials := [match for match in found if match.lastgroup in ("credential", "unspaced")]:
        nearest = credentials[-1]
        if is_harmless_kind(pattern(r"[a-z]+").findall(lead, 0, nearest.start())[-2:], nearest[0], lead):
            return HARMLESS
        if pattern(_FOR_CHECKING).match(lead, nearest.end()) and "key" in nearest[0]:
            return HARMLESS
        if any(pattern(naming).fullmatch(lead, nearest.end()) for naming in (_NAMING, _NAMING_NON_ENGLISH)):
            return HARMLESS if _is_identifier(text.cased[start:end], lead) else NAMED
    if found and (harmless := _harmless_label(found, lead)):
        return harmless
    if after := _label_after(text, end):
        return after
    if any(match.lastgroup != "harmless" for match in found) and not pattern(_OWNER).search(lead):
        return NEAR
    return USED if pattern(_USING).search(lead) else UNLABELLED


def is_harmless_kind(qualifiers: list[str], noun: str, context: str) -> bool:
    """Tell whether the words before "key" or "token" make it one that grants no access."""
    if qualifiers[-1:] == ["primary"]:  # also what Azure calls an account's secret
        return not pattern(r"account | storage | azure | cosmos | subscription | bus").search(context)
    if "secret" in qualifiers or "private" in qualifiers:
        return False
    kinds = _HARMLESS_TOKENS if "token" in noun else _HARMLESS_KEYS
    return not kinds.isdisjoint(qualifiers[-1:]) or not _PUBLISHED_KINDS.isdisjoint(qualifiers)


def _sentence_before(text: Text, start: int) -> str:
    lead = text.cased[max(0, start - _REACH) : start]
    lead = pattern(r"(?<=[a-z]) (?=[A-Z][a-z] | ID\b)").sub(" ", lead).lower()
    lead = pattern(_TO_NEXT_LINE).sub(": ", lead)
    lead = pattern(_BACK_REFERENCE).sub(" for it", lead)
    return str(pattern(_SENTENCE_END).split(lead)[-1])


def _harmless_label(found: list[re.Match[str]], lead: str) -> int:
    """Return how surely a word such as "commit" or "folder" refers to the string."""
    first, nearest = found[0], found[-1]
    if nearest.lastgroup != "harmless":  # "The sheet for API key owners is X"
        is_subject = pattern(r"[ ] (?: for | of | about ) [ ] .* [ ]is[ ] $").match(lead, first.end())
        return HARMLESS if first.lastgroup == "harmless" and is_subject else UNLABELLED
    gap = lead[nearest.end() :]
    if pattern(_CHANGES_SUBJECT).search(gap):
        return UNLABELLED
    if pattern(_NAMING).fullmatch(gap):
        return HARMLESS if len(gap) < 10 else DOUBTFUL
    return UNLABELLED if nearest[0] in _EVERYDAY_WORDS else DOUBTFUL


def _label_after(text: Text, end: int) -> int:
    rest = pattern(_SENTENCE_END).split(text.lower[end : end + 60])[0]
    match = pattern(_LABEL).search(rest)
    if not match:
        return UNLABELLED
    gap = rest[: match.start()]
    names_it = pattern(_NAMED_AFTERWARDS).match(gap)
    if match.lastgroup == "harmless" or is_harmless_kind(gap.split()[-2:], match[0], rest):
        return HARMLESS if names_it else UNLABELLED
    is_head = match.lastgroup == "credential" and pattern(_HEAD_OF_PHRASE).match(rest, match.end())
    return NAMED if names_it and is_head else NEAR


def _is_identifier(value: str, lead: str) -> bool:
    """Recognise a commit, a GPG key's id or the like, in a sentence that happens to mention keys."""
    if pattern(r"0x [0-9a-fA-F]{40} | (?:0x)? [0-9A-F]{16} | [0-9A-F]{40}").fullmatch(value):
        return not pattern(r"api | secret | passw | private").search(lead)
    if pattern(r"[0-9a-f]{40}").fullmatch(value):
        return bool(pattern(_ABOUT_COMMITS).search(lead))
    return bool(pattern(UUID).search(value)) and "key" in lead and not pattern(_ABOUT_ACCESS).search(lead)
