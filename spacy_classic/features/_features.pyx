"""The keys of feature templates, and the numbering of ids.

N words lie end to end; sentence s is offsets[s]:offsets[s + 1].
"""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._hashing cimport GOLDEN, mix
from ..native._memory cimport resized

import numpy as np

cpdef enum:
    NEAREST = 10_000  # as a distance: the nearest word on that side whose attribute has a value
    EMPTY = 1  # the hash of no text

cdef enum:
    AT_ONCE = 128  # templates


@cython.final
cdef class Templates:
    """Compiled templates. A key hashes a template's seed with the values of its atoms."""

    def __init__(self, atoms, terms, seeds):
        """atoms is int32[M, 2]: a place and a column of attributes. terms is int32[F, K]: each
        template's atoms, and then -1. seeds is uint64[F].
        """
        # The longest go first, so that each round of hashing is one plain loop.
        order = np.argsort(-(terms >= 0).sum(axis=1), kind="stable")
        self.atoms, self.seeds, self.order = atoms, seeds[order], order.astype(np.int32)
        self.terms, self.counts = terms[order].T.copy(), (terms >= 0).sum(axis=0, dtype=np.int32)
        self.n_atoms, self.n_templates = len(atoms), len(seeds)

    cdef void hash(self, const uint32_t* context, uint32_t* keys) noexcept nogil:
        """From the value of each atom, give the key of each template. A key is never 0."""
        cdef uint64_t[AT_ONCE] h
        cdef int first = 0, f, j, n
        cdef const int32_t* terms
        cdef const int32_t* order
        cdef uint32_t key
        while first < self.n_templates:
            n, order = min(self.n_templates - first, <int>AT_ONCE), &self.order[first]
            for f in range(n):
                h[f] = self.seeds[first + f]
            for j in range(self.terms.shape[0]):
                terms = &self.terms[j, first]
                for f in range(min(n, self.counts[j] - first)):
                    h[f] = (h[f] + context[terms[f]]) * GOLDEN
            for f in range(n):
                key = <uint32_t>mix(h[f])
                keys[order[f]] = key + (key == 0)
            first += n

    cdef int slide(
        self,
        const uint32_t[:, ::1] values,
        const int64_t[::1] offsets,
        const uint8_t* wanted,
        uint32_t* keys,
    ) except -1 nogil:
        """Write the keys of each word, or of each that is `wanted`. The places are distances."""
        cdef int64_t* found = <int64_t*>resized(NULL, self.n_atoms * 12)  # each atom's NEAREST word
        cdef uint32_t* context = <uint32_t*>(found + self.n_atoms)
        cdef const int32_t* atoms = &self.atoms[0, 0]
        cdef int64_t s, t, u, m, column, first, end
        memset(found, 255, self.n_atoms * sizeof(int64_t))
        for s in range(offsets.shape[0] - 1):
            first, end = offsets[s], offsets[s + 1]
            for t in range(first, end):
                for m in range(self.n_atoms):
                    u, column = t + atoms[2 * m], atoms[2 * m + 1]
                    if atoms[2 * m] == -NEAREST:
                        u = found[m] = t - 1 if t and values[t - 1, column] != EMPTY else found[m]
                    elif atoms[2 * m] == NEAREST:
                        u = max(found[m], t + 1)
                        while u < end and values[u, column] == EMPTY:
                            u += 1
                        found[m] = min(u, end)
                    context[m] = values[u, column] if first <= u < end else 0
                if not wanted or wanted[t]:
                    self.hash(context, keys)
                    keys += self.n_templates
        free(found)
        return 0

    def window_keys(self, const uint32_t[:, ::1] values, const int64_t[::1] offsets, wanted=None):
        """Return uint32[N, F], the key of each of F templates at each word, in O(N F).

        values[t, a] is attribute a of word t, and reads as 0 outside the sentence. With a mask of
        the words that are `wanted`, there are rows for those alone.
        """
        cdef const uint8_t[::1] mask = wanted
        n = values.shape[0] if wanted is None else np.count_nonzero(wanted)
        result = np.empty((n, self.n_templates), np.uint32)
        cdef uint32_t[:, ::1] keys = result
        cdef const uint8_t* chosen = NULL
        if mask is not None:
            chosen = &mask[0]
        with nogil:
            self.slide(values, offsets, chosen, &keys[0, 0])
        return result


def row_hashes(columns):
    """Return one uint64 for each row of these uint64 columns."""
    result = np.zeros(len(columns[0]), np.uint64)
    cdef uint64_t[::1] joined = result
    cdef const uint64_t[:] column
    cdef int64_t i
    for given in columns:
        column = np.asarray(given, np.uint64)
        if column.shape[0] != joined.shape[0]:
            raise ValueError("the columns differ in length")
        for i in range(joined.shape[0]):
            joined[i] = (joined[i] ^ (joined[i] >> 32) ^ column[i]) * GOLDEN
    return result


@cython.final
cdef class Index:
    """Numbers distinct 64-bit ids. Any threads may find them, but none while one adds."""

    def __init__(self, int64_t expected=0):
        self.rehash(4 << int(max(expected, 1) - 1).bit_length() >> 1)

    def __dealloc__(self):
        free(self.entries)

    cdef int rehash(self, int64_t n_slots) except -1:
        cdef Entry* old = self.entries
        cdef int64_t i, n_old = self.mask + 1 if old else 0
        self.entries, self.mask = <Entry*>resized(NULL, n_slots * sizeof(Entry)), n_slots - 1
        memset(self.entries, 255, n_slots * sizeof(Entry))
        for i in range(n_old):
            if old[i].number >= 0:
                self.entry(old[i].id)[0] = old[i]
        free(old)
        return 0

    cdef Entry* entry(self, uint64_t id) noexcept nogil:
        cdef uint64_t i = mix(id) & self.mask
        while self.entries[i].number >= 0 and self.entries[i].id != id:
            i = (i + 1) & self.mask
        return &self.entries[i]

    cdef int32_t number(self, uint64_t id) noexcept nogil:
        """The number of one id, or -1."""
        return self.entry(id).number

    cdef int32_t put(self, uint64_t id, int32_t number) except -1:
        """Give an id this number unless it has one. Return the one that it then has."""
        cdef Entry* entry = self.entry(id)
        if entry.number >= 0:
            return entry.number
        entry[0] = Entry(id, number)
        self.size += 1
        if 2 * <uint64_t>self.size > self.mask + 1:
            self.rehash(2 * (self.mask + 1))
        return number

    def find(self, const uint64_t[:] ids):
        """Return the number of each id as int32, or -1."""
        result = np.empty(ids.shape[0], np.int32)
        cdef int32_t[::1] numbers = result
        cdef int64_t i
        with nogil:
            for i in range(ids.shape[0]):
                numbers[i] = self.entry(ids[i]).number
        return result

    def extend(self, const uint64_t[:] ids):
        """Number new ids in the order of their arrival.

        Return the number of each id as int32, and a list of the places at which new ones came.
        """
        result = np.empty(ids.shape[0], np.int32)
        cdef int32_t[::1] numbers = result
        cdef list firsts = []
        cdef int64_t i, size
        for i in range(ids.shape[0]):
            size = self.size
            numbers[i] = self.put(ids[i], self.size)
            if self.size > size:
                firsts.append(i)
        return result, firsts
