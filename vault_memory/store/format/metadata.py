"""Reading an entry's front matter as people type it."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

from vault_memory.base import limits
from vault_memory.config import TRUTH
from vault_memory.store.format.document import Document, Field
from vault_memory.store.format.entry import CATEGORIES, Category, Problem

_NOTHING = ("", "~", "null")
_PLACEHOLDER = re.compile(r"\{\{|<%")  # in a template for notes
_YEARS = range(1971, 3000)


class Metadata:
    """Typed values from front matter. What cannot be understood reads as absent, and leaves a warning."""

    def __init__(self, path: str, document: Document) -> None:
        self._path = path
        self._document = document
        self.warnings: list[Problem] = []

    def text(self, *names: str, limit: int = limits.LABEL_CHARS) -> str | None:
        field = self._field(*names)
        if field is None:
            return None
        value = field.value[0] if isinstance(field.value, list) and len(field.value) == 1 else field.value
        if isinstance(value, str) and _PLACEHOLDER.match(value):
            return None
        if not isinstance(value, str) or len(value) > limit:
            self._warn(field, f"must be one value of at most {limit:,} characters")
            return None
        return None if value.strip().lower() in _NOTHING else value.strip()

    def flag(self, *names: str) -> bool:
        value = (self.text(*names) or "false").lower()
        if value not in TRUTH:
            self._warn(self._document.field(*names), "must be true or false")
        return TRUTH.get(value, False)

    def category(self, *names: str) -> Category | None:
        value = re.sub(r"[\s_]+", "-", (self.text(*names) or "").lower())
        category = next((known for known in CATEGORIES if value in (known, known + "s")), None)
        if value and not category:
            self._warn(self._document.field(*names), f"must be one of {', '.join(CATEGORIES)}")
        return category

    def tags(self, *names: str) -> tuple[str, ...]:
        field = self._field(*names)
        if field is None:
            return ()
        # To YAML `tags: #a #b` is a comment, but nobody means it as one.
        hashes = re.match(r"[ \t]*(#\w[^\r\n]*)", self._document.front[field.end :])
        value = field.value or (hashes[1] if hashes else [])
        if isinstance(value, str):
            value = re.split("[,;]" if re.search("[,;]", value) else r"\s", value)
        if not isinstance(value, list) or not all(isinstance(tag, str) for tag in value):
            self._warn(field, "must be a list, or words with commas between them")
            return ()
        return tuple(tag for typed in value if (tag := typed.strip().lstrip("#")) not in _NOTHING)

    def aliases(self, *names: str) -> tuple[str, ...]:
        field = self._field(*names)
        if field is None:
            return ()
        typed = field.value.split(",") if isinstance(field.value, str) else field.value
        return tuple(filter(None, map(_spelt, typed if isinstance(typed, list) else [typed])))[: limits.TAGS]

    def ids(self, *names: str) -> tuple[str, ...]:
        field = self._document.field(*names)
        values = [] if field is None else field.value if isinstance(field.value, list) else [field.value]
        return tuple(value for value in values if value and isinstance(value, str))

    def properties(self, but: Collection[str]) -> dict[str, str]:
        """Return each other key that has a value, with that value on one line."""
        values = {field.name: field.value for field in self._document.fields if field.name not in but}
        if self._document.yaml_fault:
            values.setdefault("text", self._stray_lines())
        return {name: text for name, value in values.items() if (text := _spelt(value))}

    def check_syntax(self) -> None:
        """Warn of a slip, unless the file is a template or one of Cursor's rules, which need not be YAML."""
        slip, front = self._document.yaml_fault, self._document.front
        if slip and not _PLACEHOLDER.search(front) and not self._path.lower().endswith(".mdc"):
            self.warnings.append(Problem(self._path, slip.line, "yaml", slip.message, withheld=False))

    def date(self, *names: str) -> datetime | None:
        value = self.text(*names)
        if value is None:
            return None
        readings = _readings(value)
        if len(readings) == 1:
            return readings.pop()
        fault = "could have its day or its month first" if readings else "is not a whole date"
        self._warn(self._document.field(*names), f"{fault}. Write it as YYYY-MM-DD")
        return None

    def _stray_lines(self) -> str:
        """The lines of broken front matter that belong to no key."""
        front = self._document.front
        for field in reversed(self._document.fields):
            front = front[: field.start] + front[field.end :]
        return " ".join(line for line in front.splitlines() if not line.lstrip().startswith("#"))

    def _field(self, *names: str) -> Field | None:
        field = self._document.field(*names)
        if field and any(
            other.name == field.name and other.line != field.line for other in self._document.fields
        ):
            self._warn(field, "is given twice, and the last one counts. Remove one")
        return field

    def _warn(self, field: Field | None, fault: str) -> None:
        assert field
        self.warnings.append(Problem(self._path, field.line, "front-matter", f"{field.name} {fault}.", False))


def scalars(value: object) -> Iterator[str]:
    """Give each piece of text in a YAML value, nested keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in chain.from_iterable(value.items()) if isinstance(value, dict) else value:
            yield from scalars(item)


def _spelt(value: object) -> str:
    """Give a YAML value on one line, without the parts that are empty."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, item in value.items() if (text := _spelt(item)))
    if isinstance(value, list):
        return ", ".join(filter(None, map(_spelt, value)))
    return "" if (text := " ".join(str(value).split())) in _NOTHING else text


def _readings(value: str) -> set[datetime]:
    """Give every moment that `value` could mean. A time without a zone is taken as UTC."""
    try:
        moments = {datetime.fromisoformat(value)}
    except ValueError:
        moments = _loose_readings(value)
    return {
        moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        for moment in moments
        if moment.year in _YEARS
    }


def _loose_readings(value: str) -> set[datetime]:
    from dateutil import parser

    if re.fullmatch(r"[0-9]{10}(?:[0-9]{3})?", value):
        return {datetime.fromtimestamp(int(value[:10]), UTC)}
    value = re.sub("[年月년월] ?", "-", value).replace("日", " ").replace("일", " ")
    # Year-first dates go on with the month, and dotted dates start with the day, wherever they are used.
    orders = (
        [False] if re.match(r"\d{4}", value) else [True] if re.match(r"\d\d?\.", value) else [False, True]
    )
    readings = set()
    for day_first in orders:
        with suppress(ValueError, OverflowError):
            # A missing year would come from the default, which is outside the years that we accept.
            default = datetime(1900, 1, 1, tzinfo=UTC)
            moment = parser.parse(
                value, default=default, dayfirst=day_first, tzinfos=lambda _, offset: offset or 0
            )
            moment.utcoffset()  # refuses an impossible zone
            readings.add(moment)
    return readings
