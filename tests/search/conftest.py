from datetime import UTC, datetime, timedelta

import pytest

from vault_memory.search.index import Record, SearchIndex


class Notes:
    """An index and the records it should hold. Each note is written an hour after the last."""

    now = datetime(2026, 6, 17, 12, tzinfo=UTC)

    def __init__(self, directory=None):
        self.directory = directory
        self.index = SearchIndex(directory)
        self.records = {}
        self.loaded = []
        self._last_key = 0

    def add(self, *texts, labels="", names="", date=None, session=None):
        for text in texts:
            self._last_key += 1
            written = date or datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=self._last_key)
            self.records[self._last_key] = Record(
                self._last_key, text, labels, written, written, session, names
            )
        return self._last_key

    def load(self, keys):
        self.loaded += keys
        return [self.records[key] for key in keys]

    def reconcile(self):
        self.index.reconcile(self.records.keys(), self.load)

    def reopen(self):
        self.index = SearchIndex(self.directory)
        self.loaded = []

    def find(self, query, among=None, limit=10):
        self.reconcile()
        matches = self.index.search(query, among=among, limit=limit, now=self.now)
        return [self.records[key].text for key in matches]


@pytest.fixture(scope="session")
def make_notes():
    return Notes


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def stored(tmp_path):
    return Notes(tmp_path / "index")
