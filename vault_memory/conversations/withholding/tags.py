"""Text between `<private>` and `</private>`."""

import re

# An attribute needs a value, since `<private key>` is a placeholder. A tag alone in backticks is a mention.
_TAG = re.compile(r"(?i)`</?private>`|<(?P<slash>/?)private(?:\s++[\w-]++\s*+=[^<>]*+|\s*+)(?<!/)>")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]++`")


def public(text: str) -> str:
    """Return the text outside the tags."""
    pieces = _split(text)
    return " ".join(filter(None, map(str.strip, pieces[::2]))) if len(pieces) > 1 else text


def private(text: str) -> list[str]:
    """Return the text inside each outermost pair of tags."""
    return [_TAG.sub(" ", piece) for piece in _split(text)[1::2]]


def _split(text: str) -> list[str]:
    """Cut a text into pieces that are public and private in turn.

    Tags nest. One that is never closed hides the rest of the text, unless it is in code.
    """
    if "<" not in text:
        return [text]
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    for tag in _TAG.finditer(text):
        if tag["slash"] == "":
            opened.append(tag.start())
        elif tag["slash"] and opened:
            spans.append((opened.pop(), tag.end()))
    prose = without_code(text) if opened else ""
    spans += [(start, len(text)) for start in opened if prose[start] == "<"]
    cuts = [0]
    for start, end in sorted(spans):
        if start >= cuts[-1]:
            cuts += (start, end)
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def without_code(text: str) -> str:
    """Blank out Markdown's code, leaving everything else in its place."""
    return _CODE.sub(lambda code: "_" * len(code[0]), text)
