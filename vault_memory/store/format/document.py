"""Reading a Markdown file with front matter, and editing it without disturbing the rest.

`yaml_codec` is imported on first use: it takes about 18 ms, and a search of unchanged files never needs it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from vault_memory.base.text import BOM, NotTextError, encode, encoding_of, plain_newlines, trimmed
from vault_memory.store.format.front_matter import (
    KEY_LINE,
    NEWLINE,
    RULE,
    DocumentError,
    Field,
    Value,
    YamlFault,
    unclosed_front,
)

__all__ = ["Document", "DocumentError", "Field", "Value", "render"]


@dataclass(frozen=True)
class Document:
    """The parts of a file. Joined, they are its exact text."""

    opening: str
    front: str
    closing: str
    rest: str
    fields: tuple[Field, ...]
    encoding: str
    yaml_fault: YamlFault | None = None

    @classmethod
    def parse(cls, data: bytes) -> Self:
        from vault_memory.store.format import yaml_codec

        try:
            encoding = encoding_of(data)
        except NotTextError as error:
            raise DocumentError(str(error), 1) from None
        whole = data.decode(encoding)
        text = whole.lstrip(BOM)
        bom = whole[: len(whole) - len(text)]
        plain = cls(bom, "", "", text, (), encoding)

        opening = RULE.match(text)
        if not opening or "-" not in opening[0]:
            return plain
        first_line = len(NEWLINE.findall(opening[0])) + 1
        unclosed = None
        try:
            front, rest = yaml_codec.split(text)
        except ValueError:
            if not KEY_LINE.match(text, opening.end()):
                return plain
            front = unclosed_front(text[opening.end() :])
            rest = text[opening.end() + len(front) :]
            unclosed = YamlFault("the front matter never ends. Close it with a line of ---.", 1)
        found = yaml_codec.read(front, first_line)
        if found is None:
            return plain
        fields, fault = found
        closing = text[opening.end() + len(front) : len(text) - len(rest)]
        return cls(bom + opening[0], front, closing, rest, fields, encoding, unclosed or fault)

    @classmethod
    def try_parse(cls, data: bytes) -> Self | None:
        try:
            return cls.parse(data)
        except DocumentError:
            return None

    @property
    def body(self) -> str:
        return trimmed(plain_newlines(self.rest))

    def field(self, *names: str) -> Field | None:
        """Return the first of `names` that is present. Of a repeated key the last counts, as in YAML."""
        return next((field for name in names for field in reversed(self.fields) if field.name == name), None)

    def edited(self, values: Mapping[str, Value | None], body: str | None = None) -> bytes:
        """Return the file with these keys set (None removes one), and with a new body if one is given."""
        from vault_memory.store.format import yaml_codec

        newline = found[0] if (found := NEWLINE.search(self.opening + self.rest)) else "\n"
        opening, front, closing, rest = self.opening, self.front, self.closing, self.rest
        if self.yaml_fault and not closing and (values or body is not None):
            front, closing = front.rstrip("\r\n") + newline, f"---{newline}"
        elif values and not closing:
            opening, closing = f"{opening}---{newline}", f"---{newline}"
        if body is not None:
            gap = rest[: len(rest) - len(rest.lstrip("\r\n"))]
            rest = gap + f"{body}\n".replace("\n", newline)
            if closing and not closing.endswith(("\r", "\n")):
                closing += newline

        for name, value in values.items():
            front = yaml_codec.patched(front, name, value, newline)
        kept = self.front + (self.rest if body is None else "")
        return encode(opening + front + closing + rest, self.encoding, kept)


def render(values: Mapping[str, Value | None], body: str) -> bytes:
    """Return the bytes of a new file. Keys whose value is None are left out."""
    from vault_memory.store.format import yaml_codec

    front = "".join(
        f"{name}: {yaml_codec.to_yaml(value)}\n" for name, value in values.items() if value is not None
    )
    return f"---\n{front}---\n{body}\n".encode()
