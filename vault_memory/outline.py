"""What the Markdown of a note says about it: its headings and its inline #tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MARKUP = re.compile(r"#|^ {0,3}(?:=+|-+)[ \t]*$", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#(\w[\w/-]*)")


@dataclass(frozen=True)
class Outline:
    headings: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


def outline(body: str) -> Outline:
    """Read headings and tags as Obsidian does: not from code or links, and `#41` is no tag."""
    if not _MARKUP.search(body):
        return Outline()  # most memories are a plain sentence, and need no parser
    headings: list[str] = []
    tags: list[str] = []
    tokens = parser().parse(body)
    for before, token in pairwise(tokens):
        children = token.children or []
        if before.type == "heading_open":
            headings.append("".join(part.content for part in children if part.type != "html_inline"))
        tags += [tag for text in _prose(children) for tag in _TAG.findall(text) if not tag.isdigit()]
    return Outline(tuple(filter(None, headings)), tuple(tags))


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without text_join an escaped \# stays a token of its own, and so starts no tag.
    return MarkdownIt().disable("text_join")


def _prose(children: "list[Token]") -> Iterator[str]:
    in_link = False
    for child in children:
        if child.type in ("link_open", "link_close"):
            in_link = child.type == "link_open"
        elif child.type == "text" and not in_link:
            yield child.content
