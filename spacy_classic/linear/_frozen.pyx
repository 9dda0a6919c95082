"""Learned weights as they are used: whole numbers, in a table that never changes.

A weight is a level times the model's unit, so sums are exact and take 16 bits. The time goes on
waiting for memory and on branches that cannot be predicted. So a slot has 8 bytes, lookups are
made many at a time, and the cells of all the short rows are gathered into one loop.

A slot's place is the row's first cell times 16, plus its form: the size of a short row, or else
LONG for a row whose first cell is its size, or DENSE for one that has a level for every output.
"""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint16_t, uint32_t, uintptr_t
from libc.string cimport memcpy, memset

from ..native._vector cimport prefetch, vector_add_levels
from ._weights cimport Weights

import numpy as np

cdef enum:
    SHORT = 8  # cells
    LONG = 14
    DENSE = 15
    GROUP = 128  # how many lookups wait for memory together
    WIDEST = 30_016  # outputs

cdef struct Slot:
    uint32_t key  # 0 marks a free one
    uint32_t place

cdef struct Cell:
    uint16_t output
    int16_t level


@cython.final
cdef class FrozenWeights(Weights):
    """Weights that are filled once, and then only score."""

    cdef object memory  # numpy asks the system for large pages
    cdef Slot* slots
    cdef Cell* cells
    cdef uint32_t mask
    cdef int padded  # the levels of a dense row
    cdef int safe  # so many rows cannot overflow a sum
    cdef double unit

    def fill(
        self,
        const uint32_t[::1] keys,
        const uint16_t[::1] sizes,
        const uint16_t[::1] outputs,
        const int16_t[::1] levels,
        double unit,
    ):
        """Set the rows of distinct keys. Row i is the next sizes[i] outputs and levels."""
        cdef int64_t i, j, first = 0, dense = 0, sparse = 0, n_slots = 16
        cdef int size, form, largest = 1
        self.unit, self.padded = unit, (self.n_outputs + 31) // 32 * 32
        for i in range(keys.shape[0]):
            form = self.form(sizes[i])
            dense += self.padded // 2 * (form == DENSE)
            sparse += (sizes[i] + (form == LONG)) * (form != DENSE)
        for j in range(levels.shape[0]):
            largest = max(largest, abs(<int>levels[j]))
        if dense + sparse >= 1 << 28 or self.padded > WIDEST:
            raise MemoryError("a linear model holds at most 2^28 weights")
        while n_slots < 2 * keys.shape[0]:
            n_slots *= 2
        self.safe, self.mask = max(1, min(32767 // largest, <int>GROUP)), n_slots - 1
        self.memory = np.zeros(2 * n_slots + dense + sparse + SHORT + 16, np.uint32)
        self.slots = <Slot*>((<uintptr_t>self.memory.ctypes.data + 63) // 64 * 64)
        self.cells = <Cell*>(self.slots + n_slots)

        dense, sparse = 0, dense  # the dense rows come first, each from the start of a cache line
        for i in range(keys.shape[0]):
            prefetch(self.slots + (keys[min(i + 16, keys.shape[0] - 1)] & self.mask))
            size, form = sizes[i], self.form(sizes[i])
            self.find(keys[i])[0] = Slot(keys[i], (dense if form == DENSE else sparse) << 4 | form)
            if form == DENSE:
                for j in range(first, first + size):
                    (<int16_t*>(self.cells + dense))[outputs[j]] = levels[j]
                dense += self.padded // 2
            else:
                if form == LONG:
                    self.cells[sparse].output = size
                    sparse += 1
                for j in range(size):
                    self.cells[sparse + j] = Cell(outputs[first + j], levels[first + j])
                sparse += size
            first += size

    cdef inline int form(self, int size) noexcept nogil:
        return size if size <= SHORT else DENSE if 12 * size > self.n_outputs else LONG

    cdef inline Slot* find(self, uint32_t key) noexcept nogil:
        """The key's slot, or the free one where it would go, whose place is 0."""
        cdef Slot* slots = self.slots
        cdef uint32_t i = key & self.mask
        # Most searches end at the first slot or the second, and then take no branch.
        i = (i + is_other(slots[i].key, key)) & self.mask
        while is_other(slots[i].key, key):
            i = (i + 1) & self.mask
        return slots + i

    cdef void add(
        self, const uint32_t* keys, int64_t n_lists, int n, float* totals, int64_t stride
    ) noexcept nogil:
        cdef uint32_t[GROUP] places
        cdef int16_t[WIDEST] sums
        cdef int64_t i, count, lists, first
        memset(sums, 0, self.padded * sizeof(int16_t))
        while n_lists > 0 and n > 0:
            lists, first = min(n_lists, GROUP // n if n <= self.safe else 1), 0
            while first < n:  # only a list that goes alone can need more than one round
                count = min(n - first, self.safe)
                self.locate(keys + first, lists * count, places)
                for i in range(lists):
                    self.add_rows(places + i * count, count, sums, totals + i * stride)
                first += count
            keys, totals, n_lists = keys + lists * n, totals + lists * stride, n_lists - lists

    cdef inline void locate(self, const uint32_t* keys, int n, uint32_t* places) noexcept nogil:
        cdef int i
        for i in range(n):
            prefetch(self.slots + (keys[i] & self.mask))
        for i in range(n):
            places[i] = self.find(keys[i]).place
            prefetch(self.cells + (places[i] >> 4))
            prefetch(self.cells + (places[i] >> 4) + SHORT - 1)

    cdef inline void add_rows(
        self, const uint32_t* places, int n, int16_t* sums, float* totals
    ) noexcept nogil:
        cdef Cell[GROUP * SHORT] gathered
        cdef const int16_t* dense[GROUP]
        cdef const Cell* row
        cdef int i, j, form, n_cells = 0, n_dense = 0
        for i in range(n):
            row, form = self.cells + (places[i] >> 4), places[i] & 15
            memcpy(gathered + n_cells, row, SHORT * sizeof(Cell))
            dense[n_dense] = <const int16_t*>row
            n_cells += form & -<int>(form <= SHORT)
            n_dense += form == DENSE
            if form == LONG:
                for j in range(1, row.output + 1):
                    sums[row[j].output] += row[j].level
        for j in range(32, self.padded, 32):
            for i in range(n_dense):
                prefetch(dense[i] + j)
        for i in range(n_cells):
            sums[gathered[i].output] += gathered[i].level
        vector_add_levels(totals, self.unit, sums, dense, n_dense, self.n_outputs)


cdef inline bint is_other(uint32_t found, uint32_t key) noexcept nogil:
    return min(found, found ^ key) != 0
