"""The inverted index of one segment, in Whoosh's format. The only module that imports Whoosh.

Whoosh's codec is used directly, on bytes in memory. Its writers need temporary files and take several
times as long, and its compound matchers lose hits, so scoring reads one term's postings at a time.
"""

import sys
import threading
import warnings
from collections.abc import Mapping, Sequence

with warnings.catch_warnings():
    # Whoosh 2.7.4 compiles with warnings on current Pythons.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from whoosh.codec.whoosh3 import W3Codec
    from whoosh.fields import ID
    from whoosh.filedb.filestore import RamStorage

_CODEC = W3Codec(blocklimit=sys.maxsize, compression=1)
_FIELD_NAME = "text"
_FIELD = ID()  # terms arrive analysed, and a posting is only a document number and a weight


def write(weights: Mapping[str, Mapping[int, float]]) -> dict[str, bytes]:
    """Whoosh's files for these terms, each with its weight in rising document numbers."""
    storage = RamStorage()
    writer = _CODEC.field_writer(storage, _segment(storage))
    writer.start_field(_FIELD_NAME, _FIELD)
    for term in sorted(weights):
        writer.start_term(term.encode())
        for number, weight in weights[term].items():
            writer.add(number, weight, b"", 1)
        writer.finish_term()
    writer.finish_field()
    writer.close()
    return dict(storage.files)


class Reader:
    def __init__(self, files: dict[str, bytes]) -> None:
        storage = RamStorage()
        storage.files = files
        self._terms = _CODEC.terms_reader(storage, _segment(storage))
        self._lock = threading.Lock()  # all matchers share one file position

    def count(self, term: str) -> int:
        """How many documents hold the term."""
        key = (_FIELD_NAME, term.encode())
        return int(self._terms.doc_frequency(*key)) if key in self._terms else 0

    def postings(self, term: str) -> tuple[Sequence[int], Sequence[float]]:
        """The numbers of the documents that hold the term, and its weight in each."""
        key = (_FIELD_NAME, term.encode())
        if key not in self._terms:
            return (), ()
        with self._lock:
            matcher = self._terms.matcher(*key, _FIELD.format)
        # A term has one block. Taking it whole is several times faster than stepping through it.
        matcher._read_ids()
        matcher._read_weights()
        return matcher._ids, matcher._weights


def _segment(storage: RamStorage) -> object:
    segment = _CODEC.new_segment(storage, "vault")
    segment.segid = "0"  # the files' names hold the id, which is otherwise random
    return segment
