"""Numbering the words of a text as it is read, without a Python string for each."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from ..native._hashing cimport mix
from ..native._memory cimport resized

import numpy as np

cdef enum:
    EXACT_KEY = 7  # no two words of one length, up to so many bytes, have the same key


@cython.final
cdef class WordTable:
    """A hash table that numbers words from 0, in the order of their arrival."""

    def __cinit__(self):
        self.grow()
        self.starts[0] = 0

    def __dealloc__(self):
        free(self.slots)
        free(self.text)
        free(self.starts)

    def spellings(self):
        """Return the words in the order of their numbers, as bytes with a line feed after each."""
        return self.text[: self.starts[self.n_words]] if self.n_words else b""

    def encode(self, bytes text not None):
        """Return int32: each word's number, and -1 for each line feed. New words are added.

        Only spaces, tabs and line feeds part the words.
        """
        cdef int64_t n = 0
        result = np.empty(len(text) + 1, np.int32)
        cdef int32_t[::1] numbers = result
        cdef const uint8_t* at = text
        cdef const uint8_t* end = at + len(text)
        cdef Field word
        while at < end:
            word = Field(at, 0, 0)
            while at < end and at[0] != c" " and at[0] != c"\t" and at[0] != c"\n":
                word.key = with_byte(word.key, at[0])
                at += 1
            word.size = at - word.start
            if word.size:
                numbers[n] = self.number(&word, True)
                n += 1
            numbers[n] = -1
            n += at[0] == c"\n"  # a bytes object has a null after its end
            at += 1
        return result[:n].copy()

    cdef int32_t number(self, const Field* word, bint add) except -2 nogil:
        """The word's number. A new word is given one if `add`, and is otherwise -1."""
        cdef uint64_t i = mix(word.key) & (self.n_slots - 1)
        cdef Slot* slot
        while (slot := &self.slots[i]).size:
            if slot.key == word.key and slot.size == word.size and (
                word.size <= EXACT_KEY
                or not memcmp(self.text + self.starts[slot.id], word.start, word.size)
            ):
                return slot.id
            i = (i + 1) & (self.n_slots - 1)
        return self.append(word, slot) if add else -1

    cdef int32_t append(self, const Field* word, Slot* slot) except -2 nogil:
        cdef int64_t start = self.starts[self.n_words], end = start + word.size + 1
        if end > self.text_room:
            self.text = <uint8_t*>resized(self.text, 2 * end)
            self.text_room = 2 * end
        memcpy(self.text + start, word.start, word.size)
        self.text[end - 1] = c"\n"
        slot[0] = Slot(word.key, self.n_words, word.size)
        self.n_words += 1
        self.starts[self.n_words] = end
        if 2 * self.n_words == self.n_slots:
            self.grow()
        return self.n_words - 1

    cdef int grow(self) except -1 nogil:
        """Double the table, which is never more than half full."""
        cdef int64_t i, j, n_slots = max(2 * self.n_slots, 16)
        self.starts = <int64_t*>resized(self.starts, (n_slots // 2 + 1) * sizeof(int64_t))
        cdef Slot* slots = <Slot*>resized(NULL, n_slots * sizeof(Slot))
        memset(slots, 0, n_slots * sizeof(Slot))
        for i in range(self.n_slots):
            if self.slots[i].size:
                j = mix(self.slots[i].key) & (n_slots - 1)
                while slots[j].size:
                    j = (j + 1) & (n_slots - 1)
                slots[j] = self.slots[i]
        free(self.slots)
        self.slots, self.n_slots = slots, n_slots
        return 0
