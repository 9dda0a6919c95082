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
        self._index, self._words = Index(0), np.empty(0, np.uint64)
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
                if (needed := self._index.size + len(new)) > max(
                    self._capacity, self._index.capacity
                ):
                    new = np.unique(words)
                    self._resize(max(self._capacity, len(new)), keep=0)
                elif needed > self._index.capacity:
                    self._resize(min(GROWTH * needed, self._capacity), keep=self._index.size)
                self._words[self._index.size : self._index.size + len(new)] = new
                computed = self._compute([strings[word] for word in new.tolist()])
                for table, values in zip(self._tables, computed, strict=True):
                    table[self._index.size : self._index.size + len(new)] = values
                self._index.extend(new)
                rows = self._index.find(words)
            return rows, self._tables

    def _resize(self, capacity: int, keep: int) -> None:
        old = (self._words, *self._tables)
        new = [np.empty((capacity, *table.shape[1:]), table.dtype) for table in old]
        for table, source in zip(new, old, strict=True):
            table[:keep] = source[:keep]
        index = Index(capacity)
        index.extend(new[0][:keep])
        self._index, self._words, self._tables = index, new[0], tuple(new[1:])
