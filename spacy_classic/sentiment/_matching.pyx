"""The loop that finds terms. matching.py describes the hashes and the marks."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from ..features._features cimport Index
from ..native._hashing cimport GOLDEN

import numpy as np

cpdef enum Mark:
    WORD = 1
    CAPITALS = 2
    SMALL = 4
    STRETCHED = 8
    CLOSES = 16
    EXCLAIMS = 32
    ASKS = 64
    TITLE = 128
    DASH = 256


def hash_and_power(str text):
    """Return a text's hash, and BASE to the power of its length in bytes."""
    cdef uint64_t hash = 0, power = 1
    cdef uint8_t byte
    for byte in text.encode():
        hash, power = hash * GOLDEN + byte, power * GOLDEN
    return hash, power


@cython.final
cdef class Terms:
    """The terms that may take several tokens, by the hash of every start of each."""

    cdef Index starts  # the number of a term for a whole one, and otherwise 0
    cdef const uint8_t[::1] is_emoticon, stands_apart

    def __init__(self, dict terms, is_emoticon, stands_apart):
        """`terms` has their numbers, by which the other two are indexed."""
        cdef uint64_t hash
        cdef uint8_t byte
        cdef str term
        self.starts, self.is_emoticon, self.stands_apart = Index(), is_emoticon, stands_apart
        for term, number in terms.items():
            self.starts.put(hash_and_power(term)[0], number)
        for term in terms:
            hash = 0
            for byte in term.encode():
                hash = hash * GOLDEN + byte
                self.starts.put(hash, 0)

    def find(
        self,
        const int32_t[::1] rows,
        const uint64_t[:, ::1] hashes,
        const uint64_t[:] spaced,
        const int64_t[::1] offsets,
        int32_t[::1] terms,
        uint16_t[::1] marks,
    ):
        """Put each word's longest term in the place of its own, and return their sizes as int32.

        hashes[rows[t]] has the hash and the power of word t, and those of it after a space.
        """
        result = np.ones(rows.shape[0], np.int32)
        cdef int32_t[::1] sizes = result
        cdef int64_t s, t, last
        cdef const uint64_t* after
        cdef uint64_t hash
        cdef int term
        for t in range(rows.shape[0]):
            marks[t] |= CLOSES * (marks[t] >= DASH and spaced[t] != 0)
        for s in range(offsets.shape[0] - 1):
            for t in range(offsets[s], offsets[s + 1]):
                if not self.can_stand(terms[t], t, t, spaced, marks):
                    terms[t] = 0
                hash, last = hashes[rows[t], 0], t
                term = self.starts.number(hash)
                while term >= 0 and last + 1 < offsets[s + 1] and ~marks[last] & (WORD | CLOSES):
                    after, last = &hashes[rows[last + 1], 2 * (spaced[last] != 0)], last + 1
                    hash = hash * after[1] + after[0]
                    term = self.starts.number(hash)
                    if term > 0 and self.can_stand(term, t, last, spaced, marks):
                        terms[t], sizes[t] = term, last - t + 1
        return result

    cdef inline bint can_stand(
        self, int term, int64_t first, int64_t last, const uint64_t[:] spaced, uint16_t[::1] marks
    ) noexcept:
        """An emoticon must not be the punctuation of the words around it."""
        if not self.is_emoticon[term]:
            return True
        if last + 1 < marks.shape[0] and not spaced[last] and marks[last + 1] & WORD:
            return False
        return not (first and not spaced[first - 1] and self.stands_apart[term])
