"""Feature keys for a window of words, and the lookups of the word cache.

N words lie end to end; sentence s is offsets[s]:offsets[s + 1].
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ..native._hashing cimport feature_key, mix
from ..native._vector cimport prefetch, vector_add

import numpy as np

cpdef enum:
    NEAREST = 10_000  # as a distance: the nearest word on that side whose attribute has a value
    EMPTY = 1  # the hash of no text


def window_keys(
    const uint32_t[:, ::1] values,
    const int64_t[::1] offsets,
    const int32_t[:, ::1] atoms,
    const int32_t[:, ::1] terms,
    const uint64_t[::1] seeds,
):
    """Return uint32[N, F], the key of each of F templates at each word, in O(N F).

    values[t, a] is attribute a of word t. atoms[m] is (distance, a), and reads as 0 outside the
    sentence. terms[f] lists the atoms of template f.
    """
    result = np.empty((values.shape[0], seeds.shape[0]), np.uint32)
    cdef uint32_t[:, ::1] keys = result
    cdef uint32_t[::1] context = np.zeros(atoms.shape[0] + 1, np.uint32)
    cdef int64_t[::1] found = np.full(atoms.shape[0] + 1, -1, np.int64)  # each atom's NEAREST word
    cdef int64_t s, t, u, m, f, column, first, end
    with nogil:
        for s in range(offsets.shape[0] - 1):
            first, end = offsets[s], offsets[s + 1]
            for t in range(first, end):
                for m in range(atoms.shape[0]):
                    u, column = t + atoms[m, 0], atoms[m, 1]
                    if atoms[m, 0] == -NEAREST:
                        u = found[m] = t - 1 if t and values[t - 1, column] != EMPTY else found[m]
                    elif atoms[m, 0] == NEAREST:
                        u = max(found[m], t + 1)
                        while u < end and values[u, column] == EMPTY:
                            u += 1
                        found[m] = min(u, end)
                    context[m] = values[u, column] if first <= u < end else 0
                for f in range(seeds.shape[0]):
                    keys[t, f] = feature_key(seeds[f], &terms[f, 0], &context[0])
    return result


def sum_window(
    const float[:, :, ::1] table,
    const float[:, ::1] outside,
    const int32_t[::1] distances,
    const int32_t[::1] rows,
    const int64_t[::1] offsets,
):
    """Return float32[N, O]: at word t, the sum over p of table[rows[t + distances[p]], p].

    outside[p] stands in for a word beyond the sentence. O(N P O).
    """
    cdef int width = table.shape[2]
    result = np.zeros((rows.shape[0], width), np.float32)
    cdef float[:, ::1] out = result
    cdef int64_t s, t, u, p, i
    with nogil:
        for s in range(offsets.shape[0] - 1):
            for t in range(offsets[s], offsets[s + 1]):
                if t + 4 < rows.shape[0]:
                    for i in range(0, table.shape[1] * width, 16):
                        prefetch(&table[rows[t + 4], 0, 0] + i)
                for p in range(distances.shape[0]):
                    u = t + distances[p]
                    if offsets[s] <= u < offsets[s + 1]:
                        vector_add(&out[t, 0], &table[rows[u], p, 0], width)
                    else:
                        vector_add(&out[t, 0], &outside[p, 0], width)
    return result


cdef class Index:
    """Numbers up to `capacity` distinct 64-bit ids in the order of their arrival."""

    def __init__(self, int capacity):
        slots = 2 << int(capacity).bit_length()
        self.ids = np.zeros(slots, np.uint64)
        self.numbers = np.full(slots, -1, np.int32)
        self.capacity = capacity

    cdef inline uint64_t slot(self, uint64_t id) noexcept nogil:
        cdef uint64_t mask = self.ids.shape[0] - 1
        cdef uint64_t i = mix(id) & mask
        while self.numbers[i] >= 0 and self.ids[i] != id:
            i = (i + 1) & mask
        return i

    cdef int32_t number(self, uint64_t id) noexcept nogil:
        """The number of one id, or -1."""
        return self.numbers[self.slot(id)]

    def find(self, const uint64_t[:] ids):
        """Return the number of each id as int32, or -1."""
        result = np.empty(ids.shape[0], np.int32)
        cdef int32_t[::1] numbers = result
        cdef int64_t i
        with nogil:
            for i in range(ids.shape[0]):
                numbers[i] = self.numbers[self.slot(ids[i])]
        return result

    def extend(self, const uint64_t[:] ids):
        """Number ids that are distinct and new."""
        cdef int64_t i, slot
        if self.size + ids.shape[0] > self.capacity:
            raise OverflowError("the index is full")
        for i in range(ids.shape[0]):
            slot = self.slot(ids[i])
            self.ids[slot] = ids[i]
            self.numbers[slot] = self.size
            self.size += 1
