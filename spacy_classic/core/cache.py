"""Work that depends only on a word's spelling, done once for each word type."""

from collections.abc import Callable
from threading import Lock

import numpy as np
from numpy import ndarray

from ._features import Index
from .sentences import Strings

MAX_BYTES = 48_000_000
MAX_WORDS = 100_000


class WordCache:
    """Tables with a row for each word type, which start again when they are full.

    `compute` turns a list of spellings into one array of rows for each table. Rows are only ever
    appended, and a fresh start makes new tables, so what one thread was given stays valid.
    """

    def __init__(self, compute: Callable[[list[str]], tuple[ndarray, ...]]) -> None:
        self._compute = compute
        self._lock = Lock()
        self._index = Index(0)
        self._tables = compute([])
        row_bytes = sum(table.itemsize * int(np.prod(table.shape[1:])) for table in self._tables)
        self._capacity = min(MAX_WORDS, MAX_BYTES // max(row_bytes, 1))

    def lookup(self, words: ndarray, strings: Strings) -> tuple[ndarray, tuple[ndarray, ...]]:
        """Return the row of each word id, and the tables."""
        with self._lock:
            rows = self._index.find(words)
            new = words[rows < 0]
            if len(new):
                new = np.unique(new)
                if self._index.size + len(new) > self._index.capacity:
                    new = np.unique(words)
                    self._restart(max(self._capacity, len(new)))
                computed = self._compute([strings[word] for word in new.tolist()])
                for table, values in zip(self._tables, computed, strict=True):
                    table[self._index.size : self._index.size + len(new)] = values
                self._index.extend(new)
                rows = self._index.find(words)
            return rows, self._tables

    def _restart(self, capacity: int) -> None:
        self._index, self._tables = (
            Index(capacity),
            tuple(np.empty((capacity, *table.shape[1:]), table.dtype) for table in self._tables),
        )
