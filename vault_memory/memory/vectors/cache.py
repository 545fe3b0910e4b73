"""The entries' vectors on disk. They are found by content, so a moved entry is not embedded again."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from vault_memory.base.hashing import fingerprint
from vault_memory.store.read.reader import View

_VERSION = 1  # raise this when the same text and model would give other vectors
_SCHEMA = """
    CREATE TABLE vectors (key INTEGER PRIMARY KEY, digest INTEGER, vector BLOB);
    CREATE INDEX by_digest ON vectors (digest);
    CREATE INDEX waiting ON vectors (key) WHERE vector IS NULL;
"""


class VectorCache:
    def __init__(self, db: sqlite3.Connection, model_fingerprint: int) -> None:
        self._db = db
        self._salt = f"{_VERSION} {model_fingerprint}".encode()

    def pending(self, view: View, among: Set[int]) -> Iterator[str]:
        """Keep exactly one row for each entry. Return the texts of those `among` them that have no vector."""
        version = fingerprint(self._salt) % 2**31
        if self._db.execute("PRAGMA user_version").fetchone()[0] != version:
            self._db.executescript(
                f"BEGIN; DROP TABLE IF EXISTS vectors; {_SCHEMA} PRAGMA user_version = {version}; COMMIT"
            )
        stored = {key for (key,) in self._db.execute("SELECT key FROM vectors INDEXED BY by_digest")}
        self._db.executemany(
            "INSERT INTO vectors VALUES (?1, ?2, (SELECT vector FROM vectors WHERE digest = ?2))",
            ((key, self._digest(text)) for key, text in _texts(view, view.keys() - stored)),
        )
        self._db.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in stored - view.keys()))
        keys = {key for (key,) in self._db.execute("SELECT key FROM vectors WHERE vector IS NULL")}
        return (text for _, text in _texts(view, keys & among))

    def save(self, vectors: Mapping[str, bytes]) -> None:
        """Fill only existing rows, so that a text that was purged meanwhile leaves nothing here."""
        if self._db.execute("PRAGMA user_version").fetchone()[0]:
            rows = ((vector, self._digest(text)) for text, vector in vectors.items())
            self._db.executemany("UPDATE vectors SET vector = ? WHERE digest = ?", rows)

    def vectors(self, keys: Iterable[int]) -> dict[int, bytes]:
        query = "SELECT key, vector FROM vectors WHERE key = ? AND vector IS NOT NULL"
        return dict(row for key in keys for row in self._db.execute(query, (key,)))

    def _digest(self, text: str) -> int:
        return fingerprint(self._salt, text.encode())


@contextmanager
def opened(folder: Path, model_fingerprint: int) -> Iterator[VectorCache]:
    """Open one transaction on the vectors of a model. A damaged file is deleted."""
    path = folder / "vectors.db"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
            yield VectorCache(db, model_fingerprint)
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):
            with suppress(OSError):
                path.unlink()
        raise OSError(None, f"Cannot keep the vectors ({error})", str(path)) from error


def _texts(view: View, keys: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Yield each entry's key with the text that is embedded."""
    for key, entry in view.catalog.by_keys(keys):
        yield key, " ".join(filter(None, (entry.title, entry.text, entry.failure_reason)))
