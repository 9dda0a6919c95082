"""Work that depends only on a word's spelling, done once for each word type."""

from collections.abc import Callable
from threading import Lock

import numpy as np
from numpy import ndarray

from ._features import Index
from .sentences import Strings

MAX_BYTES = 48_000_000
MAX_WORDS = 100_000
GROWTH = 8


class WordCache:
    """Tables with a row for each word type, which grow to a bound and then start again.

    `compute` turns a list of spellings into one array of rows for each table. Rows are only ever
    appended, and a new size makes new tables, so what one thread was given stays valid.
    """

    def __init__(self, compute: Callable[[list[str]], tuple[ndarray, ...]]) -> None:
        self._compute = compute
        self._lock = Lock()
        self._index: Index | None = None
        self._tables = compute([])
        row_bytes = sum(table.itemsize * int(np.prod(table.shape[1:])) for table in self._tables)
        self._capacity = min(MAX_WORDS, MAX_BYTES // max(row_bytes, 1))

    def lookup(self, words: ndarray, strings: Strings) -> tuple[ndarray, tuple[ndarray, ...]]:
        """Return the row of each word id, and the tables."""
        with self._lock:
            # The index is put back only once all its rows have been written.
            index, self._index = self._index or Index(), None
            start = index.size
            rows, firsts = index.extend(words)
            if start and index.size > max(self._capacity, len(self._tables[0])):
                index, start = Index(), 0
                rows, firsts = index.extend(words)
            if firsts:
                if not start or index.size > len(self._tables[0]):
                    self._resize(max(index.size, min(GROWTH * index.size, self._capacity)), start)
                computed = self._compute([strings[word] for word in words[firsts].tolist()])
                for table, values in zip(self._tables, computed, strict=True):
                    table[start : index.size] = values
            self._index = index
            return rows, self._tables

    def _resize(self, capacity: int, keep: int) -> None:
        old = self._tables
        self._tables = tuple(np.empty((capacity, *t.shape[1:]), t.dtype) for t in old)
        for table, source in zip(self._tables, old, strict=True):
            table[:keep] = source[:keep]
