"""Runs the rules over a text and turns what they report into findings."""

from collections import namedtuple
from collections.abc import Container

from vault_memory.scanner.injection import hidden_characters, phrases
from vault_memory.scanner.redaction import whole_values
from vault_memory.scanner.rule import Hit, RuleSet, Text, pattern
from vault_memory.scanner.secrets import assignments, codes, commands, keys, prose, tokens, web
from vault_memory.scanner.secrets.examples import is_example


class Finding(namedtuple("Finding", "rule kind line start end")):
    """A secret or an injection at `text[start:end]`. It never holds the value."""

    __slots__ = ()
    rule: str
    kind: str  # "secret" or "injection"
    line: int  # counted from 1
    start: int
    end: int


# Where rules overlap, the earliest one names the finding.
_SECRETS = RuleSet(
    *keys.RULES, *tokens.RULES, *web.RULES, *commands.RULES, *assignments.RULES, *prose.RULES, *codes.RULES
)
_UNMISTAKABLE = RuleSet(*keys.RULES, tokens.VENDOR_TOKENS)
_INJECTIONS = RuleSet(*phrases.RULES, *hidden_characters.RULES)

_CONTROL = r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]"  # except white space and a terminal's escape
_MIN_TEXT_RUN = 16  # printable characters in a row, which random bytes produce about once in 10 MB


def scan(text: str, allowed: Container[str] = frozenset()) -> list[Finding]:
    """Return the findings in text order, without overlaps or those whose fingerprint is allowed."""
    prepared = Text(text)
    secrets = _secrets(prepared, allowed)
    injections = _injections(prepared, secrets, allowed)
    found = [(hit, "secret") for hit in secrets]
    found += [(hit, "injection") for hit in _not_overlapping(secrets, injections)]
    return _findings(text, found)


def unmistakable_secrets(text: str, allowed: Container[str] = frozenset()) -> list[Finding]:
    """Return only private keys and vendors' tokens, which do not occur in binary data by chance."""
    hits = _unless_allowed(text, _merged(_UNMISTAKABLE.hits(Text(text))), allowed)
    return _findings(text, [(hit, "secret") for hit in hits])


def fingerprint(text: str, finding: Finding) -> str:
    """Return a hash of the flagged value, by which it can be allowed wherever it occurs."""
    return digest(text[finding.start : finding.end])


def redact(text: str, allowed: Container[str] = frozenset()) -> str:
    """Replace each secret, wherever it recurs, with `[REDACTED:rule]`, keeping the number of lines."""
    # Shortening a line can bring one more value within reach of a word such as "password".
    while secrets := _secrets(Text(text), allowed):
        parts, copied = [], 0
        whole = _unless_allowed(text, whole_values(text, secrets), allowed)
        for rule, start, end in _merged(whole + secrets):
            line_breaks = pattern(r"\r\n?|\n").findall(text, start, end)
            parts += [text[copied:start], f"[REDACTED:{rule}]", *line_breaks]
            copied = end
        text = "".join(parts) + text[copied:]
    return text


def _findings(text: str, found: list[tuple[Hit, str]]) -> list[Finding]:
    findings = []
    line, counted = 1, 0
    for (rule, start, end), kind in sorted(found, key=lambda item: item[0][1]):
        line += text.count("\n", counted, start)
        counted = start
        findings.append(Finding(rule, kind, line, start, end))
    return findings


def _secrets(text: Text, allowed: Container[str]) -> list[Hit]:
    hits = _merged([hit for hit in _SECRETS.hits(text) if not _is_noise(text.original, hit)])
    return _unless_allowed(text.original, [hit for hit in hits if not is_example(text, hit)], allowed)


def _injections(text: Text, secrets: list[Hit], allowed: Container[str]) -> list[Hit]:
    hits = _INJECTIONS.hits(text)
    # A stray invisible character is harmless, unless it keeps a rule from matching.
    if strays := hidden_characters.strays(text):
        visible = Text(hidden_characters.without(text.original, strays))
        if len(_INJECTIONS.hits(visible)) > len(hits) or len(_secrets(visible, allowed)) > len(secrets):
            hits += strays
    return _unless_allowed(text.original, _merged(hits), allowed)


def _is_noise(text: str, hit: Hit) -> bool:
    """Recognise a chance match in binary data, where only a stretch of plain ASCII was written as text."""
    _, start, end = hit
    if len(pattern(_CONTROL).findall(text, max(0, start - 80), end + 80)) < 3:
        return False
    runs = pattern(r"[ -~\t\r\n]+").finditer(text, max(0, start - _MIN_TEXT_RUN), end + _MIN_TEXT_RUN)
    return not any(run.start() <= start and end <= run.end() and len(run[0]) >= _MIN_TEXT_RUN for run in runs)


def _merged(hits: list[Hit]) -> list[Hit]:
    """Join overlapping hits, so that no part of a value is left out, under the first one's rule."""
    groups: list[tuple[int, int, int]] = []
    for start, end, rank in sorted((start, end, rank) for rank, (_, start, end) in enumerate(hits)):
        if groups and start < groups[-1][1]:
            first, last, best = groups[-1]
            groups[-1] = (first, max(last, end), min(best, rank))
        else:
            groups.append((start, end, rank))
    return [(hits[rank][0], start, end) for start, end, rank in groups]


def _not_overlapping(secrets: list[Hit], injections: list[Hit]) -> list[Hit]:
    """Drop the injections that overlap a secret. Both lists are in text order."""
    kept = []
    index = 0
    for rule, start, end in injections:
        while index < len(secrets) and secrets[index][2] <= start:
            index += 1
        if index == len(secrets) or end <= secrets[index][1]:
            kept.append((rule, start, end))
    return kept


def _unless_allowed(text: str, hits: list[Hit], allowed: Container[str]) -> list[Hit]:
    return [(rule, start, end) for rule, start, end in hits if digest(text[start:end]) not in allowed]


def digest(value: str) -> str:
    """Return the fingerprint of a value."""
    import hashlib

    return hashlib.sha256(value.encode("utf-8", "surrogatepass")).hexdigest()
