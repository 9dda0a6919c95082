cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef struct Field:  # some bytes of a text
    const uint8_t* start
    int64_t size
    uint64_t key  # `with_byte` of each in turn, from 0


cdef struct Slot:
    uint64_t key
    int32_t id, size  # an empty slot has the size 0


cdef inline uint64_t with_byte(uint64_t key, uint8_t byte) noexcept nogil:
    """A key has the bytes as its digits in base 257, modulo 2^64."""
    return key * 257 + byte


@cython.final
cdef class WordTable:
    cdef Slot* slots
    cdef uint8_t* text  # each word, and a line feed after it
    cdef int64_t* starts  # of each word in the text, and of the next
    cdef int64_t n_slots, n_words, text_room

    cdef int32_t number(self, const Field* word, bint add) except -2 nogil
    cdef int32_t append(self, const Field* word, Slot* slot) except -2 nogil
    cdef int grow(self) except -1 nogil
