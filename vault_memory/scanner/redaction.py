"""Widens findings to all that must be redacted.

A finding keeps its own bounds, because the fingerprints in allow lists depend on them. Redaction
takes more: it is better to hide the word next to a secret than to serve half of one.
"""

from collections.abc import Iterator

from vault_memory.scanner.rule import Hit, pattern, trimmed
from vault_memory.scanner.secrets.shapes import is_random

_MAX_REPEATED_VALUES = 100  # each costs a pass over the text
_REACH = 400
# The next setting or some markup ends a value. A quotation mark or a comma does unless more follows at once.
_REST_OF_WORD = r"""
    (?: (?! [&;,] [ ]? [A-Za-z_][\w.-]{0,30} = | </ | <br | \]\]> | \]\( | \\[nrt]
           | \*\* (?!\w) | \[REDACTED: )
        (?: [!\#-&(-+\--_a-{}~À-ԯ€£§] | ["'`,|] (?! s\b ) (?= [A-Za-z0-9!\#%&] ) ) )*+
"""
_NEXT_STRING = r"(?a) (?: [^\n]{0,60}? | [\\\s\"'+>]{1,60} ) (?<! [\w+/-] ) ( [\w+/-]{12,}+ ={0,2} )"


def whole_values(text: str, hits: list[Hit]) -> list[Hit]:
    """Return each secret in full, what continues it, and each place where it recurs. Spans may overlap."""
    whole = [(rule, *_bounds(text, rule, start, end)) for rule, start, end in hits]
    values = {
        text[start:end]: rule for rule, start, end in (*hits, *whole) if _is_distinctive(text[start:end])
    }
    limits = [*(start for _, start, _ in hits[1:]), len(text)]
    for (rule, _, end), limit in zip(list(whole), limits, strict=True):
        whole += [(rule, *span) for span in _continuations(text, end, limit)]
    for value, rule in list(values.items())[:_MAX_REPEATED_VALUES]:
        start = text.find(value)
        while start >= 0:
            whole.append((rule, start, start + len(value)))
            start = text.find(value, start + len(value))
    return whole


def _bounds(text: str, rule: str, start: int, end: int) -> tuple[int, int]:
    lead, rest = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    if rule in ("private-key", "recovery-code"):
        return start, end
    if rule == "url-password" and (host := pattern(r"[^\s\"'`]* (?= @ \w[\w.-]* (?! \S*@ ) )").match(rest)):
        # A password that was pasted unescaped may itself hold "/", ":" or "@".
        earlier = pattern(r":// [^\s:/]* : ( [^\s\"'`]* ) $").search(lead)
        return start - len(earlier[1] if earlier else ""), end + host.end()
    if pattern(r":// \S* $").search(lead) and rest.startswith(("/", "?", "&", "@")):
        return start, end
    if lead.endswith("|") and rest.startswith("|"):
        return start, end
    more = pattern(_REST_OF_WORD).match(rest)
    if not more or not any(map(str.isalnum, more[0])):
        return start, end
    return start, max(end, start + len(trimmed(text[start:end] + more[0])))


def _continuations(text: str, position: int, limit: int) -> Iterator[tuple[int, int]]:
    """Find the random strings just after a secret: its next lines, or the other half of a pair of keys."""
    while match := pattern(_NEXT_STRING).match(text, position, limit):
        if match[1] in (match[1].lower(), match[1].upper()) or not is_random(match[1]):
            return
        yield match.span(1)
        position = match.end()


def _is_distinctive(value: str) -> bool:
    """Tell a value that means nothing else from a word or a number, which may recur by chance."""
    return len(value) >= (16 if value.replace("-", "").isalpha() or value.isdigit() else 6)
