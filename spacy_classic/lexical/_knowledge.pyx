"""Looking words up in the arrays of word knowledge. knowledge.py says what those hold."""

cimport cython
from libc.stdint cimport int8_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ..features._features cimport Index
from ..features._spelling cimport Word, lower, word_of, zeroed

import numpy as np

cdef enum:
    LEVELS = 4  # of clusters
    NOTABLE = 2  # a feature says whether a coordinate is this many steps from 0

cdef long n_tables = 0


@cython.final
cdef class WordTable:
    """The columns are the clusters, those of the word in its usual case, the casing, and the signs
    of the vector. Words are found by the 64 bits of Python's hash.
    """

    cdef Index written, usual
    cdef str lang
    cdef long number
    cdef const uint16_t[:, ::1] clusters
    cdef const uint8_t[::1] casing
    cdef const int8_t[:, ::1] levels

    def __init__(self, words, str lang, clusters, casing, levels):
        global n_tables
        cdef int row
        self.number = n_tables = n_tables + 1
        self.lang, self.clusters, self.casing, self.levels = lang, clusters, casing, levels
        self.written, self.usual = Index(len(words)), Index(len(words))
        for row, word in enumerate(words):
            self.written.put(<uint64_t>hash(word), row)
            self.usual.put(<uint64_t>hash(lower(word, lang)), row)

    cdef Word find(self, text):
        cdef Word word = word_of(text, self.lang)
        if word.table != self.number:
            key = zeroed(word.plain)
            word.usual_row = self.usual.number(<uint64_t>hash(word.folded))
            word.row, word.table = self.written.number(<uint64_t>hash(key)), self.number
            if word.row < 0:
                word.row = word.usual_row
        return word

    def rows(self, words):
        """Return each word's row as int64, or -1."""
        return np.array([self.find(word).row for word in words], np.int64)

    def values(self, words, list columns):
        """Return uint32[words, columns]: 1 for an unknown word, and otherwise more."""
        result = np.ones((len(words), len(columns)), np.uint32)
        cdef uint32_t[:, ::1] values = result
        cdef int64_t t, i, column
        cdef int level
        cdef Word word
        for t, text in enumerate(words):
            word = self.find(text)
            for i in range(values.shape[1] if word.row >= 0 else 0):
                column = columns[i]
                if column < LEVELS:
                    values[t, i] = 2 + self.clusters[column, word.row]
                elif column < 2 * LEVELS:
                    values[t, i] = 2 + self.clusters[column - LEVELS, max(word.usual_row, 0)]
                elif column == 2 * LEVELS:
                    values[t, i] = 2 + self.casing[word.row]
                else:
                    level = self.levels[word.row, column - 2 * LEVELS - 1]
                    values[t, i] = 3 + (level >= NOTABLE) - (level <= -NOTABLE)
        return result
