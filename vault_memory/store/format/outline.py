"""Reading the headings and inline #tags of Markdown."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MARKUP = re.compile(r"#|^ {0,3}(?:=+|-+)[ \t]*$", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#(\w[\w/-]*)")


class Outline(NamedTuple):
    headings: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    title: str | None = None  # the opening heading, or else the first of level 1
    opens_with_title: bool = False  # a level 1 heading opens it; a lower one names only its section


class Heading(NamedTuple):
    title: str
    level: int
    start: int  # its first line, counted from 0
    end: int  # the line after it


def outline(body: str) -> Outline:
    """Read headings and tags as Obsidian does: code and links are skipped, and `#41` is not a tag."""
    if not _MARKUP.search(body):
        return Outline()  # most entries are a plain sentence, and need no parser
    found: list[tuple[Token, str]] = []
    tags: list[str] = []
    tokens = parser().parse(body)
    for before, token in pairwise(tokens):
        children = token.children or []
        if before.type == "heading_open":
            found.append((before, "".join(part.content for part in children if part.type != "html_inline")))
        tags += [tag for text in _prose(children) for tag in _TAG.findall(text) if not tag.isdigit()]
    found = [(opening, text) for opening, text in found if text]
    opens = bool(found) and found[0][0] is tokens[0]
    title = next((text for opening, text in found if opens or opening.tag == "h1"), None)
    return Outline(tuple(text for _, text in found), tuple(tags), title, opens and tokens[0].tag == "h1")


def headings(text: str) -> list[Heading]:
    """Return the headings that divide a text, which excludes those in code, quotations or lists."""
    return [
        Heading(title.content, int(opening.tag[1:]), *opening.map)
        for opening, title in pairwise(parser().parse(text))
        if opening.type == "heading_open" and opening.level == 0 and opening.map
    ]


def split_lines(text: str) -> list[str]:
    """Split text into lines as Markdown counts them, keeping each line's ending."""
    return re.findall(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text)


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # it takes about 30 ms to import

    # Without text_join an escaped \# stays a token of its own, and so starts no tag.
    return MarkdownIt().disable("text_join")


def _prose(children: "list[Token]") -> Iterator[str]:
    in_link = False
    for child in children:
        if child.type in ("link_open", "link_close"):
            in_link = child.type == "link_open"
        elif child.type == "text" and not in_link:
            yield child.content
