"""The weights of a linear model over hashed features.

_learner.pyx has the steps that learn them, and _frozen.pyx the quicker form in which they are used.

A feature's key finds its row in an open hash table. A row is a run of cells, each the weight of
one output: sparse for a rare feature, and dense, in the order of the outputs, for a common one.
A label's score is the sum of its parts, parts[:, label], which are outputs. Labels that share a
part (NN+NOUN and NNS+NOUN) thus share what is learned about it.

Keys are uint32, and 0 stands for no feature. Scoring is safe from any thread.
"""

from libc.stdlib cimport free
from libc.string cimport memset

from ..native._memory cimport resized
from ..native._vector cimport prefetch, vector_add, vector_gather

import numpy as np

cdef enum:
    GROUP = 128  # how many lookups wait for memory together

cdef struct Hit:
    float* totals
    uint32_t start
    uint32_t size


cdef class Weights:
    """What scores lists of keys. A subclass keeps the rows, and adds them up."""

    def __init__(self, parts):
        """parts is int32[P, labels]."""
        self.part_table = self.parts = parts
        self.n_labels = parts.shape[1]
        self.n_outputs = parts.max() // 8 * 8 + 8  # whole vectors

    cdef void add(
        self, const uint32_t* keys, int64_t n_lists, int n, float* totals, int64_t stride
    ) noexcept nogil:
        """Add the rows of keys[n_lists, n] to the lists' totals, which are `stride` apart."""

    cdef void compose(self, const float* totals, float* scores) noexcept nogil:
        """Turn totals[outputs] into scores[labels]."""
        cdef int n_parts = self.part_table.shape[0]
        vector_gather(scores, totals, &self.part_table[0, 0], n_parts, self.n_labels)

    def totals(self, const uint32_t[:, ::1] keys):
        """Return float32[N, outputs], the summed rows of each of N lists of keys."""
        result = np.zeros((keys.shape[0], self.n_outputs), np.float32)
        cdef float[:, ::1] totals = result
        with nogil:
            self.add(&keys[0, 0], keys.shape[0], keys.shape[1], &totals[0, 0], self.n_outputs)
        return result

    def scores(self, const uint32_t[:, ::1] keys, float[:, ::1] totals=None):
        """Return float32[N, labels]. `totals` brings the sums of further keys, and is used up."""
        if totals is None:
            totals = np.zeros((keys.shape[0], self.n_outputs), np.float32)
        result = np.empty((keys.shape[0], self.n_labels), np.float32)
        cdef float[:, ::1] scores = result
        cdef int64_t t
        with nogil:
            self.add(&keys[0, 0], keys.shape[0], keys.shape[1], &totals[0, 0], self.n_outputs)
            for t in range(keys.shape[0]):
                self.compose(&totals[t, 0], &scores[t, 0])
        return result


cdef class GrowingWeights(Weights):
    """A hash table of weights that can change, and gain rows and cells. They all start at 0."""

    def __init__(self, parts):
        super().__init__(parts)
        self.rehash(16)

    def __dealloc__(self):
        free(self.slots)
        free(self.outputs)
        free(self.values)

    cdef int rehash(self, int64_t n_slots) except -1 nogil:
        cdef Row* old = self.slots
        cdef int64_t i, n_old = self.n_slots
        self.slots = <Row*>resized(NULL, n_slots * sizeof(Row))
        self.n_slots = n_slots
        memset(self.slots, 0, n_slots * sizeof(Row))
        for i in range(n_old):
            if old[i].key:
                find(self, old[i].key)[0] = old[i]
        free(old)
        return 0

    cdef Row* insert(self, uint32_t key) except NULL nogil:
        if 2 * self.n_rows >= self.n_slots:
            self.rehash(2 * self.n_slots)
        cdef Row* row = find(self, key)
        self.n_rows += row.key == 0
        row.key = key
        return row

    cdef int reserve(self, int64_t n_cells) except -1 nogil:
        self.outputs = <uint16_t*>resized(self.outputs, n_cells * sizeof(uint16_t))
        self.values = <float*>resized(self.values, n_cells * sizeof(float))
        self.cell_capacity = n_cells
        return 0

    cdef int64_t allocate(self, int size) except -1 nogil:
        """Return the first of `size` new cells, set up as a dense row of zeros."""
        cdef int64_t i, start = self.n_cells
        if start + size > 0xFFFFFFFFLL:
            with gil:
                raise MemoryError("a linear model holds at most 2^32 weights")
        if start + size > self.cell_capacity:
            self.reserve((start + size) * 3 // 2)
        for i in range(size):
            self.outputs[start + i] = i
            self.values[start + i] = 0
        self.n_cells += size
        return start

    cdef void add(
        self, const uint32_t* keys, int64_t n_lists, int n, float* totals, int64_t stride
    ) noexcept nogil:
        cdef Hit dense[GROUP]
        cdef Hit sparse[GROUP]
        cdef Row* row
        cdef int i, j, n_dense, n_sparse, count, column = 0, width = self.n_outputs
        cdef int64_t cell, left = n_lists * n
        while left > 0:
            count = min(left, <int>GROUP)
            for i in range(count):
                prefetch(&self.slots[keys[i] & (self.n_slots - 1)])
            n_dense = n_sparse = 0
            for i in range(count):  # sorted without a branch, which could not be predicted
                row = find(self, keys[i])
                dense[n_dense] = sparse[n_sparse] = Hit(totals, row.start, row.size)
                n_dense += row.size == width
                n_sparse += (row.size != width) & (row.size != 0)
                prefetch(self.values + row.start)
                column += 1
                if column == n:
                    column, totals = 0, totals + stride
            for i in range(n_sparse):
                prefetch(self.outputs + sparse[i].start)
            for i in range(n_dense):
                for j in range(16, width + 15, 16):
                    prefetch(self.values + dense[i].start + j)
            for i in range(n_sparse):
                for cell in range(sparse[i].start, sparse[i].start + sparse[i].size):
                    sparse[i].totals[self.outputs[cell]] += self.values[cell]
            for i in range(n_dense):
                vector_add(dense[i].totals, self.values + dense[i].start, width)
            keys += count
            left -= count

    def fill(
        self,
        const uint32_t[::1] keys,
        const uint16_t[::1] sizes,
        const uint16_t[::1] outputs,
        const float[::1] values,
    ):
        """Set the rows of distinct keys. Row i is the next sizes[i] outputs and values."""
        cdef int64_t i, j, cell, first = 0
        cdef Row* row
        cdef bint dense
        lengths = np.where(np.asarray(sizes) > self.n_outputs // 8, self.n_outputs, sizes)
        cdef const int64_t[::1] room = lengths.astype(np.int64)
        self.rehash(2 << int(keys.shape[0] + self.n_rows).bit_length())
        self.reserve(self.n_cells + int(lengths.sum()))
        for i in range(keys.shape[0]):
            dense = room[i] == self.n_outputs
            row = self.insert(keys[i])
            row.size = row.capacity = room[i]
            row.start = self.allocate(row.size)
            for j in range(first, first + sizes[i]):
                cell = row.start + (outputs[j] if dense else j - first)
                self.outputs[cell] = outputs[j]
                self.values[cell] = values[j]
            first += sizes[i]
