"""The full-text index. It is derived from the stored messages, and rebuilt when the rules change."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault_memory.base.text import sentences
from vault_memory.conversations.database.schema import remember, setting, value, writing
from vault_memory.conversations.privacy import Policy
from vault_memory.scanner import RULES_VERSION
from vault_memory.search.language import word_forms
from vault_memory.search.language.analysis import ANALYSER_VERSION, terms
from vault_memory.search.language.query import Phrase

SIZE_MARKS = {"#long": 150, "#huge": 600}
"""Terms that no text yields, given to messages of more than so many terms."""

_VERSION = f"layout 3, analyser {ANALYSER_VERSION}, scanner {RULES_VERSION}"
_REBUILD_MESSAGES = 500

# The analyser has already made the terms, so FTS5 only has to split them at spaces.
# `forms` has the stems of languages other than English, which no other term looks like.
_TABLES = (
    "DROP TABLE IF EXISTS words",
    "DROP TABLE IF EXISTS vocabulary",
    "DROP TABLE IF EXISTS languages",
    "DROP TABLE IF EXISTS unindexed",
    """CREATE VIRTUAL TABLE words USING fts5(
        terms, forms, asked UNINDEXED, columnsize=0, tokenize="ascii tokenchars '+#.-'"
    )""",
    "CREATE TABLE vocabulary (term TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE languages (name TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE unindexed (id INTEGER PRIMARY KEY)",
    "INSERT INTO unindexed SELECT id FROM messages",
)


class Analysed(NamedTuple):
    """A message as the index has it. In `terms` and `asked`, each term stands between spaces."""

    terms: str
    asked: str  # the terms that it uses only in questions
    length: int


def prepare(db: sqlite3.Connection) -> None:
    """Start a new index if this one was built by other rules. `rebuild_some` then fills it."""
    if setting(db, "index") != _VERSION:
        with writing(db):
            if setting(db, "index") != _VERSION:
                for statement in _TABLES:
                    db.execute(statement)
                remember(db, "index", _VERSION)
                remember(db, "index made", str(time.time()))


def created(db: sqlite3.Connection) -> str | None:
    """Return when the index was created, which identifies it."""
    return setting(db, "index made")


def backlog(db: sqlite3.Connection) -> int:
    return int(value(db, "SELECT count(*) FROM unindexed"))


def rebuild_some(db: sqlite3.Connection, policy: Policy) -> bool:
    """Redact and index some stored messages by today's rules. False when none was waiting."""
    if value(db, "SELECT 1 FROM unindexed") is None:
        return False
    with writing(db):
        rows = db.execute(
            "SELECT id, copy, text FROM unindexed LEFT JOIN messages USING (id) ORDER BY id LIMIT ?",
            (_REBUILD_MESSAGES,),
        ).fetchall()
        texts = {number: policy.stored(text) for number, _, text in rows if text}
        changed = [(texts[number], number) for number, _, text in rows if text and texts[number] != text]
        db.executemany("UPDATE messages SET text = ? WHERE id = ?", changed)
        db.executemany("DELETE FROM unindexed WHERE id = ?", (row[:1] for row in rows))
        add(db, {number: texts[number] for number, copy, text in rows if text and not copy})
    return True


def add(db: sqlite3.Connection, texts: Mapping[int, str]) -> None:
    """Index messages by id. FTS5 is far faster when they come together and in order."""
    seen: set[str] = set()
    spoken: set[str] = set()
    rows = []
    for number, text in sorted(texts.items()):
        found = terms(text)
        seen.update(found)
        detected = word_forms.detect(text)
        spoken.update(detected or ())
        forms = " ".join(dict.fromkeys(word_forms.forms(text, detected)))
        sizes = [mark for mark, size in SIZE_MARKS.items() if len(found) > size]
        rows.append((number, " ".join(["", *found, *sizes, ""]), forms, _only_asked(text, found)))
    db.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?)", zip(filter(str.isalpha, seen)))
    db.executemany("INSERT OR IGNORE INTO languages VALUES (?)", zip(spoken))
    db.executemany("INSERT INTO words (rowid, terms, forms, asked) VALUES (?, ?, ?, ?)", rows)


def postpone(db: sqlite3.Connection, messages: Iterable[int]) -> None:
    """Have `rebuild_some` index stored messages, which it redacts by today's rules first."""
    db.executemany("INSERT OR IGNORE INTO unindexed VALUES (?)", zip(messages))


def remove(db: sqlite3.Connection, first: int, last: int) -> None:
    db.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", (first, last))
    db.execute("DELETE FROM unindexed WHERE id BETWEEN ? AND ?", (first, last))


def scrub(db: sqlite3.Connection) -> None:
    """Drop the terms of removed messages, which FTS5 otherwise keeps in its segments."""
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.living USING fts5vocab(main, words, row)")
    db.execute("DELETE FROM vocabulary WHERE term NOT IN (SELECT term FROM living)")


def holding(db: sqlite3.Connection, phrases: Iterable[Phrase]) -> set[int]:
    return set(holding_any(db, phrases))


def holding_any(db: sqlite3.Connection, phrases: Iterable[Phrase]) -> list[int]:
    """The ids, in order, of the messages that hold any of the phrases."""
    return _matching(db, " OR ".join(f'"{" ".join(phrase)}"' for phrase in phrases))


def holding_all(db: sqlite3.Connection, wanted: Iterable[str]) -> list[int]:
    """The ids, in order, of the messages that hold every term."""
    return _matching(db, " AND ".join(f'"{term}"' for term in wanted))


def holding_literally(db: sqlite3.Connection, symbols: str) -> list[int]:
    """The ids, in order, of the messages with this very text. It reads them all: symbols are not terms."""
    return sorted(ids(db, "SELECT id FROM messages WHERE NOT copy AND instr(text, ?)", symbols))


def spoken_languages(db: sqlite3.Connection) -> list[str]:
    """The languages that were detected in any message."""
    return [name for (name,) in db.execute("SELECT name FROM languages")]


def ids(db: sqlite3.Connection, select: str, *parameters: object) -> list[int]:
    """The `id` column of a query. One JSON array crosses into Python several times faster than rows."""
    found: list[int] = json.loads(value(db, f"SELECT json_group_array(id) FROM ({select})", *parameters))
    return found


def analysed(db: sqlite3.Connection, messages: Iterable[int]) -> dict[int, Analysed]:
    sql = "SELECT words.rowid, terms, asked FROM json_each(?) CROSS JOIN words ON words.rowid = value"
    rows = db.execute(sql, (json.dumps(sorted(messages)),))
    return {number: Analysed(text, asked, text.count(" ")) for number, text, asked in rows}


def starting(db: sqlite3.Connection, prefix: str, limit: int = -1) -> list[str]:
    """The indexed terms that begin with `prefix`, of those made of letters alone."""
    select = "SELECT term FROM vocabulary WHERE term BETWEEN ? AND ? LIMIT ?"
    joined = value(
        db, f"SELECT group_concat(term, ' ') FROM ({select})", prefix, prefix + "\U0010ffff", limit
    )
    return str(joined or "").split()


def _matching(db: sqlite3.Connection, match: str) -> list[int]:
    """Terms hold no quotation marks, so nothing in a query can become FTS5 syntax."""
    return sorted(ids(db, "SELECT rowid AS id FROM words WHERE words MATCH ?", match)) if match else []


def _only_asked(text: str, found: list[str]) -> str:
    """The terms that a message uses in questions and nowhere else."""
    if "?" not in text and "？" not in text:
        return ""
    asked = terms(" ".join(part for part in sentences(text) if part.endswith(("?", "？"))))
    everywhere = Counter(found)
    return " ".join(["", *(term for term, count in Counter(asked).items() if count == everywhere[term]), ""])
