"""The weights of a linear model over hashed features, and the steps that learn them.

A feature's key finds its row in an open hash table. A row is a run of cells, each the weight of
one output: sparse for a rare feature, and dense, in the order of the outputs, for a common one.
A label's score is the sum of its parts, parts[:, label], which are outputs. Labels that share a
part (NN+NOUN and NNS+NOUN) thus share what is learned about it.

Keys are uint32, and 0 stands for no feature. Scoring is safe from any thread; learning is not.
"""

from libc.math cimport copysignf, fabsf, sqrtf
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

cpdef enum UpdateRule:
    PERCEPTRON
    ADAGRAD
    ACCUMULATE

# An online step ignores a smaller gradient, and makes a new cell only for a larger one.
cdef float FAINT = 0.005
cdef float NOTABLE = 0.1


cdef inline Row* find(Weights weights, uint32_t key) noexcept nogil:
    """The key's row, or the free slot where it would go, whose size is 0."""
    cdef int64_t i = key & (weights.n_slots - 1)
    while (weights.slots[i].key != key) & (weights.slots[i].key != 0):
        i = (i + 1) & (weights.n_slots - 1)
    return &weights.slots[i]


cdef class Weights:
    """A hash table from a feature's key to its weights, which scores lists of keys."""

    def __init__(self, parts):
        """Start with every weight at 0. parts is int32[P, labels]."""
        self.part_table = self.parts = parts
        self.n_labels = parts.shape[1]
        self.n_outputs = parts.max() // 8 * 8 + 8  # whole vectors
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
        self, const uint32_t* keys, int64_t n_lists, int n, float* totals
    ) noexcept nogil:
        """Add the rows of keys[n_lists, n] to totals[n_lists, outputs]."""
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
                    column, totals = 0, totals + width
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

    cdef void compose(self, const float* totals, float* scores) noexcept nogil:
        """Turn totals[outputs] into scores[labels]."""
        cdef int n_parts = self.part_table.shape[0]
        vector_gather(scores, totals, &self.part_table[0, 0], n_parts, self.n_labels)

    def totals(self, const uint32_t[:, ::1] keys):
        """Return float32[N, outputs], the summed rows of each of N lists of keys."""
        result = np.zeros((keys.shape[0], self.n_outputs), np.float32)
        cdef float[:, ::1] totals = result
        with nogil:
            self.add(&keys[0, 0], keys.shape[0], keys.shape[1], &totals[0, 0])
        return result

    def scores(self, const uint32_t[:, ::1] keys, float[:, ::1] totals=None):
        """Return float32[N, labels]. `totals` brings the sums of further keys, and is used up."""
        if totals is None:
            totals = np.zeros((keys.shape[0], self.n_outputs), np.float32)
        result = np.empty((keys.shape[0], self.n_labels), np.float32)
        cdef float[:, ::1] scores = result
        cdef int64_t t
        with nogil:
            self.add(&keys[0, 0], keys.shape[0], keys.shape[1], &totals[0, 0])
            for t in range(keys.shape[0]):
                self.compose(&totals[t, 0], &scores[t, 0])
        return result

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


cdef class Learner(Weights):
    """Weights that follow gradients, by one of three rules.

    PERCEPTRON subtracts the gradient. ADAGRAD gives each weight a rate that falls with its
    squared gradients, and applies L1 and L2 in closed form (FTRL-Proximal, McMahan et al. 2013),
    so that a step touches only the features of its example. Both make cells as they need them.
    ACCUMULATE moves nothing, and sums the exact gradient of the cells there are.
    """

    def __init__(self, parts):
        super().__init__(parts)
        self.output_gradient = np.zeros(self.n_outputs, np.float32)
        self.active = np.zeros(self.n_outputs + 1, np.int32)
        self.gradient, self.inertia = np.zeros(0), np.zeros(0, np.float32)

    def __dealloc__(self):
        free(self.history)
        free(self.touched)

    cdef int reserve(self, int64_t n_cells) except -1 nogil:
        self.history = <History*>resized(self.history, n_cells * sizeof(History))
        return Weights.reserve(self, n_cells)

    cdef int64_t append(self, Row* row, int output) except -1 nogil:
        """Give a sparse row a cell for one more output. A full row moves to a larger place."""
        cdef int64_t i, cell, start
        cdef int capacity = max(2 * row.capacity, 2)
        cdef bint dense = 4 * capacity > self.n_outputs
        if row.size == row.capacity:
            if dense:
                capacity = self.n_outputs
            start = self.allocate(capacity)
            memset(self.history + start, 0, capacity * sizeof(History))
            for i in range(capacity if dense and row.size else 0):
                self.history[start + i].squares = self.inherited(row, i)
            for i in range(row.size):
                self.move(row.start + i)  # now, since `touched` points at its old place
                cell = start + (self.outputs[row.start + i] if dense else i)
                self.outputs[cell] = self.outputs[row.start + i]
                self.values[cell] = self.values[row.start + i]
                self.history[cell] = self.history[row.start + i]
            row.start = start
            row.capacity = capacity
            if dense:
                row.size = capacity
                return start + output
        cell = row.start + row.size
        self.outputs[cell] = output
        self.history[cell].squares = self.inherited(row, output) if row.size else 0
        row.size += 1
        return cell

    cdef float inherited(self, const Row* row, int output) noexcept nogil:
        """The squares that a row's new cell starts with. After `resume`, they follow its first."""
        if not self.inertia.shape[0]:
            return 0
        cdef float ratio = self.inertia[output] / self.inertia[self.outputs[row.start]]
        return self.history[row.start].squares * ratio * ratio

    cdef void move(self, int64_t cell) noexcept nogil:
        """Follow a cell's pending gradient."""
        cdef History* past = &self.history[cell]
        cdef float before, after, gradient = past.pending
        cdef float old = self.values[cell], new = old - gradient
        if gradient == 0:
            return
        past.pending = 0
        if self.rule == ADAGRAD:
            before = sqrtf(past.squares)
            past.squares += gradient * gradient
            after = sqrtf(past.squares)
            past.z += gradient - (after - before) / self.rate * old
            new = max(fabsf(past.z) - self.l1, <float>0) / ((1 + after) / self.rate + self.l2)
            new = copysignf(new, -past.z)
        self.values[cell] = new
        past.lag += self.clock * (new - old)

    cdef void step(self) noexcept nogil:
        """Follow the summed gradient of the examples that were noted since the last step."""
        cdef int64_t i
        for i in range(self.n_touched):
            self.move(self.touched[i])
        self.n_touched = 0
        self.clock += 1

    cdef int note(self, const uint32_t* keys, int n, const float* gradient) except -1 nogil:
        """Note an example: n keys, and the gradient of its loss by each label's score."""
        cdef float* output_gradient = &self.output_gradient[0]
        cdef int i, j, n_active = 0
        cdef int64_t cell
        cdef Row* row
        memset(output_gradient, 0, self.n_outputs * sizeof(float))
        for i in range(self.part_table.shape[0]):
            for j in range(self.n_labels):
                output_gradient[self.part_table[i, j]] += gradient[j]
        if self.rule == ACCUMULATE:
            for i in range(n):
                row = find(self, keys[i])
                for cell in range(row.start, row.start + row.size):
                    self.gradient[cell] += output_gradient[self.outputs[cell]]
            return 0
        for j in range(self.n_outputs):
            self.active[n_active] = j
            n_active += fabsf(output_gradient[j]) > FAINT
        if self.n_touched + n * n_active > self.touched_capacity:
            self.touched_capacity = 2 * (self.n_touched + n * n_active)
            self.touched = <int64_t*>resized(self.touched, self.touched_capacity * sizeof(int64_t))
        for i in range(n if n_active else 0):
            if keys[i]:
                self.note_row(keys[i], n_active)
        return 0

    cdef int note_row(self, uint32_t key, int n_active) except -1 nogil:
        cdef Row* row = find(self, key)
        cdef int64_t cell, end
        cdef int j, output
        for j in range(n_active):
            output = self.active[j]
            cell, end = row.start, row.start + row.size
            if row.size == self.n_outputs:
                cell += output
            while cell < end and self.outputs[cell] != output:
                cell += 1
            if cell == end:
                if fabsf(self.output_gradient[output]) < NOTABLE:
                    continue
                row = self.insert(key)
                cell = self.append(row, output)
            self.touched[self.n_touched] = cell
            self.n_touched += self.history[cell].pending == 0
            self.history[cell].pending += self.output_gradient[output]
        return 0

    def update(self, const uint32_t[:, ::1] keys, const float[:, ::1] gradient):
        """Take one step for N lists of keys together. gradient is float32[N, labels]."""
        cdef int64_t t
        with nogil:
            for t in range(keys.shape[0]):
                self.note(&keys[t, 0], keys.shape[1], &gradient[t, 0])
            self.step()

    def resume(
        self, float rate, const uint32_t[::1] keys, const float[::1] roots, float[::1] inertia
    ):
        """Go on by ADAGRAD, without a penalty, from the rows of these keys, which `fill` has set.

        A weight moves as if its squared gradients had summed to the square of its row's root times
        its output's inertia.
        """
        cdef int64_t i, cell
        cdef Row* row
        cdef float root
        self.rule, self.rate, self.l1, self.l2, self.inertia = ADAGRAD, rate, 0, 0, inertia
        for i in range(keys.shape[0]):
            row = find(self, keys[i])
            for cell in range(row.start, row.start + row.size):
                root = roots[i] * inertia[self.outputs[cell]]
                self.history[cell] = History(0, -self.values[cell] * (1 + root) / rate, root**2, 0)

    def cells(self, bint averaged):
        """Return the key, output and weight of every cell, as three arrays.

        An averaged weight is its mean over all steps, unless it has ended at exactly 0 by L1.
        """
        cdef uint32_t[::1] keys = np.empty(self.n_cells, np.uint32)
        cdef uint16_t[::1] outputs = np.empty(self.n_cells, np.uint16)
        cdef float[::1] values = np.empty(self.n_cells, np.float32)
        cdef int64_t i, cell, n = 0
        for i in range(self.n_slots):
            for cell in range(self.slots[i].start, self.slots[i].start + self.slots[i].size):
                keys[n] = self.slots[i].key
                outputs[n] = self.outputs[cell]
                values[n] = self.values[cell]
                if averaged and (values[n] != 0 or self.rule == PERCEPTRON):
                    values[n] -= self.history[cell].lag / self.clock
                n += 1
        return np.asarray(keys)[:n], np.asarray(outputs)[:n], np.asarray(values)[:n]

    def vector(self):
        """Return the weights as one float64 vector, with unused places among them."""
        cdef double[::1] vector = np.zeros(self.n_cells)
        cdef int64_t i, cell
        for i in range(self.n_slots):
            for cell in range(self.slots[i].start, self.slots[i].start + self.slots[i].size):
                vector[cell] = self.values[cell]
        return np.asarray(vector)

    def accumulate(self, const double[::1] vector, double[::1] gradient):
        """Take `vector` as the weights, and from now on add their gradient to `gradient`."""
        cdef int64_t cell
        if not vector.shape[0] == gradient.shape[0] == self.n_cells:
            raise ValueError("the vectors must be as long as that of the weights")
        for cell in range(self.n_cells):
            self.values[cell] = vector[cell]
        self.gradient = gradient
        self.rule = ACCUMULATE
