"""Long strings of token characters, judged by their shape and by the words around them."""

import binascii
import re
from collections.abc import Iterator

from vault_memory.scanner.rule import ALWAYS, Hit, Rule, Text, pattern, words
from vault_memory.scanner.secrets import labels, vendors
from vault_memory.scanner.secrets.shapes import UUID, is_hex, is_placeholder, is_random, split_words

_RUN = r"(?a) (?<![\w+/.~:-]) [\w+/.~:-]{16,}+ ={0,2}"
_LOWER_CASE_NOISE = r"[a-z0-9]{16} | -[0-9a-f]{12}"
_MIXED_CASE_NOISE = r"[A-Z]{2}[a-z] | [a-z][A-Z]{2} | [A-Z][a-z][A-Z] | [A-Za-z]\d+[A-Za-z] | [A-Za-z0-9]{20}"

_ANY_VENDOR = "(?a) (?<![A-Za-z0-9]) (?:" + "|".join(f"({form}\n)" for form in vendors.FORMATS.values()) + ")"
_TOKEN_REST = (
    r"(?a) (?: [\w+~-]++ | [./] (?=[\w+/-]{12}) | / (?=[\w+/]) (?![a-z]{3}) )* (?: =[A-F0-9]{8} | ={0,2} )"
)

_PREFIX = r"(?: (?: [a-z][a-z0-9]{0,11} | [A-Z]{2,12} | [A-Z][a-z]{2,11} ) [_.-] ){1,4} (?= .{16} )"
_SECRET_PREFIXES = words("sk sec secret api ak pat tok tkn auth access priv private live prod pw")
_PUBLIC_PREFIXES = words("pk pub public phc cache")
_ID_PREFIXES = words(vendors.ID_PREFIXES)
_PATH = r"""
    ^// | ^[.~]{1,2}/ | \.\. | \.[a-z]{1,8}\d? (?:/|$) | (?:^|/) [a-z]{4,} / [a-z]{3,} / | ^ [^A-Z]++ (?<=/) $
    | ^ (?: [a-z]{3,} \. ){3} | [-_.] \d+ \. \d+ \. \d+ [-_.+]      # a dotted name, or one with a version
"""
_PUBLIC_DATA = r"""
      AAAA[BCEGHI] | MI[IG] | MF[kw] | MCow | LS0tLS1 | age1 | npub1 | ssh-       # public keys, certificates
    | iVBOR | /?9j/ | R0lGO | UklGR | PHN2Z | JVBER | H4sI | UEsDB                # images and archives
    | sha\d+[-/] | Qm\w{44}$ | baf[yk] | bc1                                      # digests and addresses
"""
_CREDENTIAL_PARAMETER = (
    r"^[kpst]$ | key | tok | auth | sec | pass | pw | sig | cred | access | api | code | sess"
)
_MAX_CHARS = 400  # an unlabelled string any longer is encoded data


def _tokens(text: Text) -> Iterator[Hit]:
    for run in pattern(_RUN).finditer(text.cased):
        if _may_be_random(text, run):
            yield from list(_of_known_vendors(run)) or _of_unknown_vendors(text, run)


def _vendor_tokens(text: Text) -> Iterator[Hit]:
    """Find vendors' tokens, leaving out those that could be a line of the base64 in an image's metadata."""
    for run in pattern(_RUN).finditer(text.cased):
        if _may_be_random(text, run):
            for rule, start, end in _of_known_vendors(run):
                if not pattern(r"[A-Za-z0-9+/=]{41,}").fullmatch(text.cased, start, end):
                    yield rule, start, end


def _may_be_random(text: Text, run: re.Match[str]) -> bool:
    """Skip paths, names, dates and ids, which every note has, before any large pattern is compiled."""
    word = run[0]
    if word.lower() != word:
        return bool(pattern(_MIXED_CASE_NOISE).search(word))
    if not pattern(_LOWER_CASE_NOISE).search(word):
        return False
    is_id = text.before(run.start(), 12).rstrip(" :=\"'").endswith(("session", "commit"))
    return not (is_id and not word.strip("0123456789abcdef-"))


def _of_known_vendors(run: re.Match[str]) -> Iterator[Hit]:
    position, limit = run.span()
    while match := pattern(_ANY_VENDOR).search(run.string, position, limit):
        rest = pattern(_TOKEN_REST).match(run.string, match.end())
        position = rest.end() if rest else match.end()
        if _is_issued(run.string[match.start() : position]) and not _is_inside_blob(run, match.start()):
            yield list(vendors.FORMATS)[(match.lastindex or 1) - 1], match.start(), position


def _is_issued(token: str) -> bool:
    """Tell a token from a placeholder, or from a name that happens to share its prefix."""
    if is_placeholder(token):
        return False
    tail = token[3:_MAX_CHARS].partition("-")[2] if token.startswith("gl") else token[3:_MAX_CHARS]
    if pattern(r"[A-Za-z0-9]{16}").search(tail):
        return is_random(tail) or bool(pattern(r"\d | [A-Z]{16} | [a-z]{24}").search(tail))
    return bool(pattern(UUID).search(tail)) or (tail != tail.lower() and is_random(tail))


def _is_inside_blob(run: re.Match[str], start: int) -> bool:
    """Tell whether a vendor's prefix is only a chance substring of some other encoded string."""
    lead = run.string[max(run.start(), start - 24) : start]
    return len(lead) == 24 and "." not in lead and not lead.islower() and is_random(lead)


def _of_unknown_vendors(text: Text, run: re.Match[str]) -> Iterator[Hit]:
    for part in pattern(r"[^:]{16,}").finditer(run.string, *run.span()):
        value = part[0].rstrip(".")
        if not pattern(_PATH).search(value) and (rule := _rule_for(text, part.start(), value)):
            yield rule, part.start(), part.start() + len(value)


def _rule_for(text: Text, start: int, value: str) -> str | None:
    """Return the rule that flags a string of no known vendor, if any does."""
    prefix = _prefix_of(value)
    body = value[len(prefix) :]
    if not _is_generated(body) or is_placeholder(value) or pattern(_PUBLIC_DATA).match(value):
        return None
    prefixes = split_words(prefix)
    label = labels.label_of(text, start, start + len(value))
    if label == labels.HARMLESS or not _PUBLIC_PREFIXES.isdisjoint(prefixes):
        return None
    if (label == labels.DOUBTFUL and not prefix) or _is_name(value, label):
        return None
    if label == labels.NAMED:
        return "labelled-token"
    if _has_secret_prefix(prefixes) and len(body) >= 20 and (len(prefixes) <= 3 or not is_hex(body)):
        return "prefixed-token"
    if not _ID_PREFIXES.isdisjoint(prefixes[:1]) or not _shape_suffices(prefix, body, label):
        return None
    if _is_other_parameter(text, start) or _is_encoded_prose(value):
        return None
    if label == labels.NEAR:
        return "labelled-token"
    if _is_fragment(text, start, start + len(value)):
        return None
    return "prefixed-token" if prefix else "labelled-token"


def _is_name(value: str, label: int) -> bool:
    """Recognise a branch, a path or a resource by the words in it. A vendor's prefix has only a few."""
    parts = pattern(r"[_.~/+-]").split(value[:_MAX_CHARS])
    count = sum(bool(pattern(r"[A-Za-z][a-z]{2,13}").fullmatch(part)) for part in parts)
    if label == labels.NAMED or _has_secret_prefix(split_words(_prefix_of(value))[-2:]):
        return count >= 4 and len(parts) > 5
    return count >= 3 and ("/" in value or len(parts[-1]) < 28)


def _is_other_parameter(text: Text, start: int) -> bool:
    """Recognise a URL's fragment, or a parameter whose own name suggests no credential."""
    url = pattern(r":// [^\s\"'<>()]*+ $").search(text.before(start, 600))
    parameter = url and pattern(r"[?&\#] (?: ( [\w.-]++ ) = [^&]* )? $").search(url[0])
    return bool(parameter and not pattern(_CREDENTIAL_PARAMETER).search(parameter[1] or ""))


def _is_encoded_prose(value: str) -> bool:
    head = value[: min(len(value), 48) // 4 * 4]
    if not pattern(r"[A-Za-z0-9+/]+").fullmatch(head):
        return False
    decoded = binascii.a2b_base64(head).decode("latin-1")
    return bool(pattern(r"(?: [A-Za-z,.']+ [ ] ){3} [ -~]*").fullmatch(decoded))


def _has_secret_prefix(prefixes: list[str]) -> bool:
    return not _SECRET_PREFIXES.isdisjoint(prefixes) or any(
        prefix.endswith(("key", "token", "secret")) for prefix in prefixes
    )


def _prefix_of(value: str) -> str:
    match = None if is_hex(value) else pattern(_PREFIX).match(value)
    return match[0] if match and not (len(match[0]) > 9 and is_random(match[0])) else ""


def _is_generated(body: str) -> bool:
    if not is_random(body) or "abcdefg" in body.lower():  # an alphabet
        return False
    # Slugs and host names with a short random suffix have no long unbroken run.
    longest = max(pattern(r"[_.~/+-]").split(body[:_MAX_CHARS]), key=len)
    name = pattern(r"(?: [A-Z][a-z]{2,} ){3,} | (?: [A-Z][a-z]{3,} ){2}").match(longest)
    if name and not is_random(name[0]):
        return False  # a resource's name, before its suffix
    return is_hex(body) or len(longest) >= (16 if body.islower() or body.isupper() else 9)


def _shape_suffices(prefix: str, body: str, label: int) -> bool:
    """Tell whether a string that nothing calls a credential outright is shaped enough like one."""
    if is_hex(body) or body.islower() or body.isupper():
        # Hashes and ids look just like this, unless a vendor's short prefix comes first.
        if pattern(r"[a-z][a-z0-9]{1,5} [_.-] (?: [a-z0-9]{1,4} [_.-] )?").fullmatch(prefix):
            return len(body) >= 32 and "-" not in body and ("_" in prefix or label >= labels.USED)
        return label == labels.NEAR and not is_hex(body) and len(body) >= 24
    if label == labels.NEAR:
        return len(body) >= (20 if prefix else 24)
    if prefix or label == labels.USED:
        return (22 if prefix and label == labels.USED else 28) <= len(body) <= _MAX_CHARS
    # Ids are shorter than this, and digests and public keys have a typical length or alphabet.
    is_digest = len(body) in (43, 44, 86) or pattern(r"[+/=]").search(body)
    return 30 <= len(body) <= 200 and len(set(body)) >= 16 and not is_digest


def _is_fragment(text: Text, start: int, end: int) -> bool:
    """Recognise a piece of an address, or one line of a certificate or other wrapped data."""
    lead = text.before(start, 70)
    line_break = r"""(?: \s | \\n | ["'>] ){1,30}"""
    return bool(
        pattern(r"(?: \w[:,@\#?&%!$] | [?&][\w-]+= | [\\)\]] ) $").search(lead[-30:])
        or pattern(rf"(?: [a-z0-9+/]{{40}} | ----- ) {line_break} $").search(lead)
        or pattern(rf"{line_break} [a-z0-9+/]{{40}}").match(text.lower, end)
    )


RULES = (Rule(_tokens, ALWAYS),)
VENDOR_TOKENS = Rule(_vendor_tokens, ALWAYS)
