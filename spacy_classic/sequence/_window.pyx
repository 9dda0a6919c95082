"""The scores of a window model. window.py says how its templates are divided.

N words, P distances, O outputs. Sentence s is offsets[s]:offsets[s + 1].
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..features._features cimport Templates
from ..linear._weights cimport Weights
from ..native._memory cimport resized
from ..native._vector cimport prefetch, vector_add

import numpy as np

cdef enum:
    AT_ONCE = 32  # words


@cython.final
cdef class Window:
    """`groups` has the templates that read only the word at each distance. The rest are joining."""

    cdef Weights weights
    cdef list groups
    cdef Templates joining
    cdef const int32_t[::1] distances
    cdef const float[:, ::1] outside  # stands in for a word beyond the sentence

    def __init__(self, Weights weights, dict groups, Templates joining):
        cdef Templates group
        self.weights, self.groups, self.joining = weights, list(groups.values()), joining
        self.distances = np.array(list(groups), np.int32)
        width = max([np.max(group.atoms[:, 1], initial=0) for group in self.groups]) + 1
        self.outside = self.contributions(np.zeros((1, width), np.uint32))[0]

    def contributions(self, const uint32_t[:, ::1] values):
        """Return float32[types, P, O]: what each type adds to a word that has it at distance p."""
        cdef int64_t p, t, m, f, n = values.shape[0], width = self.weights.n_outputs
        result = np.zeros((n, len(self.groups), width), np.float32)
        cdef float[:, :, ::1] table = result
        cdef Templates group
        cdef uint32_t* keys
        for p, group in enumerate(self.groups):
            f = group.n_templates
            keys = <uint32_t*>resized(NULL, (n * f + group.n_atoms) * sizeof(uint32_t))
            for t in range(n):
                for m in range(group.n_atoms):
                    keys[n * f + m] = values[t, group.atoms[m, 1]]
                group.hash(keys + n * f, keys + t * f)
            self.weights.add(keys, n, f, &table[0, p, 0], table.shape[1] * width)
            free(keys)
        return result

    def scores(
        self,
        const float[:, :, ::1] table,
        const int32_t[::1] rows,
        const uint32_t[:, ::1] values,
        const int64_t[::1] offsets,
        const uint32_t[:, ::1] bags,
    ):
        """Return float32[N, labels], in O(N (P O + joining templates)).

        Word t has the contributions table[rows[t]], the attributes values[t], and any further keys
        bags[t].
        """
        cdef int64_t n = rows.shape[0], width = self.weights.n_outputs, f = self.joining.n_templates
        result = np.empty((n, self.weights.n_labels), np.float32)
        cdef float[:, ::1] scores = result
        cdef float* totals = <float*>resized(NULL, 4 * (AT_ONCE * width + n * f))
        cdef uint32_t* keys = <uint32_t*>(totals + AT_ONCE * width)
        cdef int64_t s = 0, first = 0, size, t, u, p, i
        try:
            with nogil:
                self.joining.slide(values, offsets, NULL, keys)
                while first < n:
                    size = min(n - first, <int>AT_ONCE)
                    memset(totals, 0, size * width * sizeof(float))
                    self.weights.add(keys + first * f, size, f, totals, width)
                    if bags is not None:
                        self.weights.add(&bags[first, 0], size, bags.shape[1], totals, width)
                    for t in range(first, first + size):
                        while offsets[s + 1] <= t:
                            s += 1
                        for i in range(0, table.shape[1] * width if t + 4 < n else 0, 16):
                            prefetch(&table[rows[t + 4], 0, 0] + i)
                        for p in range(self.distances.shape[0]):
                            u = t + self.distances[p]
                            vector_add(
                                totals + (t - first) * width,
                                &table[rows[u], p, 0] if offsets[s] <= u < offsets[s + 1]
                                else &self.outside[p, 0],
                                width,
                            )
                        self.weights.compose(totals + (t - first) * width, &scores[t, 0])
                    first += size
        finally:
            free(totals)
        return result
