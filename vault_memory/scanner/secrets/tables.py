"""Credentials known by their position: a column of a table, or a field of .netrc or .pgpass."""

from collections.abc import Iterator

from vault_memory.scanner.rule import Hit, Rule, Text, following, matching, pattern
from vault_memory.scanner.secrets.assignments import KEY, OTHER, PASSWORD, kind_of
from vault_memory.scanner.secrets.passwords import LIKELY, is_password, password_likeness, resembles_password
from vault_memory.scanner.secrets.shapes import is_token

_TABLE = r"(?m) ^ (?: [^\n|]*+ \| [^\n]*+ \n? )+"
_CELL = r"[^|]+"
_NETRC = r"""
    \b login \s{1,20}+ (?! (?: with | without | by | via | using | and | or ) \s ) \S{1,100}+
    \s{1,20}+ password [ \t]{1,20}+ (?= \S{1,200}+ [ \t]{0,9} (?: \r?\n | $ ) )
"""
_PGPASS = r"""
    : (?: \d{4,5} | \* ) : (?: [a-z_][\w-]{0,62}+ | \* ) : [a-z_][\w.@-]{0,62}+ :
    ( [^\s`"']{3,200} [^\s`"'.,)] )
"""


def _tables(text: Text) -> Iterator[Hit]:
    for table in pattern(_TABLE).finditer(text.cased):
        rows = (_cells(text, *row.span()) for row in pattern(r".+").finditer(text.cased, *table.span()))
        headings: dict[int, int] = {}
        for number, row in enumerate(rows):
            beside = OTHER
            for column, (start, cell) in enumerate(row):
                if _is_secret(max(beside, headings.get(column, OTHER)), cell):
                    yield "table-credential", start, start + len(cell)
                beside = kind_of(cell) if len(cell) <= 40 else OTHER
                if number == 0:
                    headings[column] = beside


def _cells(text: Text, start: int, end: int) -> list[tuple[int, str]]:
    """Return each cell's offset and content, without padding, emphasis or backticks."""
    cells = []
    for cell in pattern(_CELL).finditer(text.cased, start, end):
        content = cell[0].strip().strip("`").removeprefix("**").removesuffix("**")
        cells.append((cell.start() + cell[0].find(content), content))
    return cells


def _is_secret(kind: int, cell: str) -> bool:
    if kind == OTHER or len(cell) > 400:
        return False
    if kind == PASSWORD:
        return resembles_password(cell)
    return is_token(cell) or (kind != KEY and password_likeness(cell) > LIKELY)


RULES = (
    Rule(_tables, ["| ", "|-"]),
    following("password-file", _NETRC, is_password, ["machine "]),
    matching("password-file", _PGPASS, is_password, [":5432:", ":6432:", ":5433:", ":*:", "pgpass"]),
)
