"""The full-text index. It is derived from the stored messages, and rebuilt when the rules change.

After an upgrade, a server of the first release may still use the same file. Both share one index, so that
neither rebuilds the other's and whatever one erases is gone for both. That release knows nothing of the table
`outdated`, so triggers list there each message that it writes, to be redacted and indexed again.
"""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from vault_memory.base.text import sentences
from vault_memory.conversations.database.schema import set_setting, setting, value, writing
from vault_memory.scanner import RULES_VERSION
from vault_memory.search.language import word_forms
from vault_memory.search.language.analysis import ANALYSER_VERSION, terms
from vault_memory.search.language.query import Phrase

SIZE_MARKS = {"#long": 150, "#huge": 600}
"""Terms that no text can produce, which mark the messages of more than so many terms."""

# Raise the number after "privacy" to apply new rules for private text to what is stored.
_VERSION = f"layout 4, privacy 1, analyser {ANALYSER_VERSION}, scanner {RULES_VERSION}"
# The first release rebuilds the index unless the setting "index" has this value.
_FIRST_RELEASE = "layout 1, analyser 2, scanner 3eae50d9041a6d99"

# The analyser has already made the terms, so FTS5 only has to split them at spaces. `forms` has the stems of
# languages other than English. Only the first release uses `label`. It also indexes whatever `unindexed`
# lists, so a message that is listed there must have no row in `words`, and is always outdated too.
_TABLES = (
    *(
        f"DROP TABLE IF EXISTS {name}"
        for name in ("words", "vocabulary", "languages", "unindexed", "outdated")
    ),
    """CREATE VIRTUAL TABLE words USING fts5(
        terms, forms, asked UNINDEXED, label UNINDEXED, columnsize=0, tokenize="ascii tokenchars '+#.-'"
    )""",
    "CREATE TABLE vocabulary (term TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE languages (name TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE unindexed (id INTEGER PRIMARY KEY)",
    "CREATE TABLE outdated (id INTEGER PRIMARY KEY)",
    "INSERT INTO unindexed SELECT id FROM messages",
    "INSERT INTO outdated SELECT id FROM messages",
    *(
        f"""CREATE TRIGGER IF NOT EXISTS outdated_by_{event} AFTER {event} ON messages WHEN {condition}
        BEGIN INSERT OR IGNORE INTO outdated VALUES (new.id); END"""
        for event, condition in (("insert", "1"), ("update", "NOT new.copy"))
    ),
    f"INSERT OR IGNORE INTO settings VALUES ('index', '{_FIRST_RELEASE}')",
)


class IndexedMessage(NamedTuple):
    """A message as the index has it. In `terms` and `asked`, each term has a space on both sides."""

    terms: str
    asked: str  # the terms that it uses only in questions
    length: int


def prepare(db: sqlite3.Connection) -> None:
    """Start a new index if this one was built by other rules. `rebuild.some` then fills it."""

    def is_current() -> bool:
        # With the time, the setting no longer matches once another release has recreated the tables.
        return setting(db, "index rules") == f"{_VERSION}, made {created(db)}"

    if not is_current():
        with writing(db):
            if not is_current():
                for statement in _TABLES:
                    db.execute(statement)
                set_setting(db, "index made", str(time.time()))
                set_setting(db, "index rules", f"{_VERSION}, made {created(db)}")


def created(db: sqlite3.Connection) -> str | None:
    """Return when the index was created, which identifies it."""
    return setting(db, "index made")


def outdated(db: sqlite3.Connection, limit: int = -1) -> list[int]:
    """Return the messages that wait for `rebuild.some`. They may hold a secret that older rules missed."""
    return ids(db, "SELECT id FROM outdated ORDER BY id LIMIT ?", limit)


def add(db: sqlite3.Connection, messages: Collection[int]) -> None:
    """Index stored messages that the current rules have redacted. Copies and deleted ones are skipped."""
    vocabulary: set[str] = set()
    seen_languages: set[str] = set()
    rows = []
    for number, text in texts(db, messages, "NOT copy"):
        found = terms(text)
        vocabulary.update(found)
        detected = word_forms.detect(text)
        seen_languages.update(detected or ())
        forms = " ".join(dict.fromkeys(word_forms.forms(text, detected)))
        sizes = [mark for mark, size in SIZE_MARKS.items() if len(found) > size]
        rows.append((number, " ".join(["", *found, *sizes, ""]), forms, _only_asked(text, found)))
    for table in ("unindexed", "outdated"):
        db.execute(f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?))", (_json(messages),))
    db.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?)", zip(filter(str.isalpha, vocabulary)))
    db.executemany("INSERT OR IGNORE INTO languages VALUES (?)", zip(seen_languages))
    db.executemany("INSERT INTO words (rowid, terms, forms, asked) VALUES (?, ?, ?, ?)", rows)


def remove(db: sqlite3.Connection, messages: Collection[int]) -> None:
    """Take messages out of the index. Those that are outdated stay so, since they still need redacting."""
    db.executemany("DELETE FROM words WHERE rowid = ?", zip(messages))
    db.executemany("DELETE FROM unindexed WHERE id = ?", zip(messages))


def postpone(db: sqlite3.Connection, messages: Collection[int]) -> None:
    """Take changed messages out of the index, and leave them for `rebuild.some`."""
    remove(db, messages)
    for table in ("unindexed", "outdated"):
        db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?)", zip(messages))


def request_scrub(db: sqlite3.Connection) -> None:
    """Note that text was removed, for `forget.scrub_if_requested`."""
    set_setting(db, "scrub", "requested")


def scrub(db: sqlite3.Connection) -> None:
    """Drop the terms of removed messages, which FTS5 otherwise keeps in its segments."""
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.live_terms USING fts5vocab(main, words, row)")
    db.execute("DELETE FROM vocabulary WHERE term NOT IN (SELECT term FROM live_terms)")
    db.execute("DELETE FROM settings WHERE name = 'scrub'")


def with_any(db: sqlite3.Connection, phrases: Iterable[Phrase]) -> list[int]:
    """Return the ids, in order, of the messages that have any of the phrases."""
    return _matching(db, " OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases))


def with_all(db: sqlite3.Connection, wanted: Iterable[str]) -> list[int]:
    """Return the ids, in order, of the messages that have every term."""
    return _matching(db, " AND ".join(f'"{term}"' for term in wanted))


def languages(db: sqlite3.Connection) -> list[str]:
    """Return the languages that were detected in any message."""
    return [name for (name,) in db.execute("SELECT name FROM languages")]


def ids(db: sqlite3.Connection, select: str, *parameters: object) -> list[int]:
    """Return the `id` column of a query. One JSON array reaches Python several times faster than rows."""
    found: list[int] = json.loads(value(db, f"SELECT json_group_array(id) FROM ({select})", *parameters))
    return found


def read(db: sqlite3.Connection, messages: Iterable[int]) -> dict[int, IndexedMessage]:
    sql = "SELECT words.rowid, terms, asked FROM json_each(?) CROSS JOIN words ON words.rowid = value"
    rows = db.execute(sql, (_json(messages),))
    return {number: IndexedMessage(text, asked, text.count(" ")) for number, text, asked in rows}


def terms_starting(db: sqlite3.Connection, prefix: str, limit: int = -1) -> list[str]:
    """Return the indexed terms that begin with `prefix` and consist of letters alone."""
    select = "SELECT term FROM vocabulary WHERE term BETWEEN ? AND ? LIMIT ?"
    joined = value(
        db, f"SELECT group_concat(term, ' ') FROM ({select})", prefix, prefix + "\U0010ffff", limit
    )
    return str(joined or "").split()


def texts(db: sqlite3.Connection, messages: Iterable[int], where: str = "1") -> list[tuple[int, str]]:
    sql = f"SELECT messages.id, text FROM json_each(?) CROSS JOIN messages ON messages.id = value AND {where}"
    return db.execute(sql, (_json(messages),)).fetchall()


def _json(messages: Iterable[int]) -> str:
    return json.dumps(sorted(messages))


def _matching(db: sqlite3.Connection, match: str) -> list[int]:
    # Terms contain no quotation marks, so nothing in a query can become FTS5 syntax.
    return sorted(ids(db, "SELECT rowid AS id FROM words WHERE words MATCH ?", match)) if match else []


def _only_asked(text: str, found: list[str]) -> str:
    """Return the terms that a message uses in questions and nowhere else."""
    if "?" not in text and "？" not in text:
        return ""
    asked = terms(" ".join(part for part in sentences(text) if part.endswith(("?", "？"))))
    everywhere = Counter(found)
    return " ".join(["", *(term for term, count in Counter(asked).items() if count == everywhere[term]), ""])
