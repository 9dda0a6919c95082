"""The steps by which a table of weights learns.

Examples are first noted in a Gradient, which only reads the table, so any thread may do that. A
step then follows one or more Gradients. Two threads can share that work too: each takes half of
the keys, and leaves for later whatever needs a new cell. The result does not depend on timing.
"""

cimport cython
from libc.math cimport copysignf, fabsf, sqrtf
from libc.stdint cimport uint16_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from ..native._hashing cimport mix
from ..native._memory cimport resized
from ..native._vector cimport prefetch
from ._weights cimport find

import numpy as np

cpdef enum UpdateRule:
    PERCEPTRON
    ADAGRAD
    ACCUMULATE

cdef enum:
    WHOLE = -1  # not one half of the keys

# An online step ignores a smaller gradient, and makes a new cell only for a larger one.
cdef float FAINT = 0.005
cdef float NOTABLE = 0.1


cdef class Gradient:
    """Examples that wait for a step: the keys of each, and its gradient by the outputs."""

    def __init__(self, Learner learner):
        self.parts, self.by_output = learner.parts, np.zeros(learner.n_outputs, np.float32)
        self.faint = 0 if learner.rule == ACCUMULATE else FAINT

    def __dealloc__(self):
        free(self.data)

    cdef Example* append(self, int n_keys, int n_terms) except NULL nogil:
        cdef int64_t start = self.size
        self.size += sizeof(Example) + n_terms * sizeof(Term) + n_keys * sizeof(uint32_t)
        if self.size > self.capacity:
            self.capacity = 2 * self.size
            self.data = <char*>resized(self.data, self.capacity)
        (<Example*>(self.data + start))[0] = Example(n_keys, n_terms)
        return <Example*>(self.data + start)

    cdef int note(self, const uint32_t* keys, int n, const float* gradient) except -1 nogil:
        """Note an example: n keys, and the gradient of its loss by each label's score."""
        cdef float* by_output = &self.by_output[0]
        cdef int i, j, n_terms = 0, n_outputs = self.by_output.shape[0]
        memset(by_output, 0, n_outputs * sizeof(float))
        for j in range(self.parts.shape[1]):
            for i in range(self.parts.shape[0] if gradient[j] != 0 else 0):
                by_output[self.parts[i, j]] += gradient[j]
        for j in range(n_outputs):
            n_terms += fabsf(by_output[j]) > self.faint
        if not n_terms:
            return 0
        cdef Term* term = <Term*>(self.append(n, n_terms) + 1)
        for j in range(n_outputs):
            if fabsf(by_output[j]) > self.faint:
                term[0] = Term(j, by_output[j])
                term += 1
        memcpy(term, keys, n * sizeof(uint32_t))
        return 0


@cython.final
cdef class Lane:
    """What one thread keeps during a step."""

    def __init__(self, Learner learner):
        self.deferred = Gradient(learner)

    def __dealloc__(self):
        free(self.touched)


cdef class Learner(GrowingWeights):
    """Weights that follow gradients, by one of three rules.

    PERCEPTRON subtracts the gradient. ADAGRAD gives each weight a rate that falls with its
    squared gradients, and applies L1 and L2 in closed form (FTRL-Proximal, McMahan et al. 2013),
    so that a step touches only the features of its example. Both make cells as they need them.
    ACCUMULATE moves nothing, and sums the exact gradient of the cells there are.

    Most features of a large corpus are too rare to keep a weight. So in a shared step, a missing
    cell is made only with the probability |gradient| / `patience` (the same paper).
    """

    def __init__(self, parts):
        super().__init__(parts)
        self.sums, self.inertia = np.zeros(0), np.zeros(0, np.float32)
        self.first, self.second = Lane(self), Lane(self)

    def __dealloc__(self):
        free(self.history)

    cdef int reserve(self, int64_t n_cells) except -1 nogil:
        self.history = <History*>resized(self.history, n_cells * sizeof(History))
        return GrowingWeights.reserve(self, n_cells)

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

    cdef void settle(self, Lane lane) noexcept nogil:
        cdef int64_t i
        for i in range(lane.n_touched):
            self.move(lane.touched[i])
        lane.n_touched = 0

    cdef int spread(self, Gradient gradient, Lane lane, int half) except -1 nogil:
        """Add a gradient to what is pending in the cells of one half of the keys, or the WHOLE."""
        cdef char* at = gradient.data
        cdef const Example* example
        cdef const Term* terms
        cdef const uint32_t* keys
        cdef Row* row
        cdef int i
        cdef int64_t most
        while at < gradient.data + gradient.size:
            example = <Example*>at
            terms = <Term*>(example + 1)
            keys = <uint32_t*>(terms + example.n_terms)
            at = <char*>(keys + example.n_keys)
            if self.rule == ACCUMULATE:
                self.add_to_sums(example, &lane.deferred.by_output[0], half)
                continue
            most = lane.n_touched + example.n_keys * <int64_t>example.n_terms
            if most > lane.capacity:
                lane.capacity = 2 * most
                lane.touched = <int64_t*>resized(lane.touched, lane.capacity * sizeof(int64_t))
            for i in range(example.n_keys):
                if <int>(keys[i] >> 31) == half:
                    row = find(self, keys[i])
                    prefetch(self.history + row.start)
            for i in range(example.n_keys):
                if is_in(keys[i], half):
                    self.spread_row(keys[i], terms, example.n_terms, lane, half == WHOLE)
        return 0

    cdef void add_to_sums(self, const Example* example, float* by_output, int half) noexcept nogil:
        """An exact gradient has nearly all the outputs, so this goes by each row's cells."""
        cdef const Term* terms = <Term*>(example + 1)
        cdef const uint32_t* keys = <uint32_t*>(terms + example.n_terms)
        cdef Row* row
        cdef int64_t i, cell
        memset(by_output, 0, self.n_outputs * sizeof(float))
        for i in range(example.n_terms):
            by_output[terms[i].output] = terms[i].gradient
        for i in range(example.n_keys):
            if not is_in(keys[i], half):
                continue
            row = find(self, keys[i])
            for cell in range(row.start, row.start + row.size):
                self.sums[cell] += by_output[self.outputs[cell]]

    cdef int spread_row(
        self, uint32_t key, const Term* terms, int n, Lane lane, bint may_grow
    ) except -1 nogil:
        cdef Row* row = find(self, key)
        cdef int64_t cell, end
        cdef int j, output
        cdef float size
        cdef Term* deferred
        for j in range(n):
            output, size = terms[j].output, fabsf(terms[j].gradient)
            cell, end = row.start, row.start + row.size
            if row.size == self.n_outputs:
                cell += output
            while cell < end and self.outputs[cell] != output:
                cell += 1
            if cell == end:
                if size < NOTABLE:
                    continue
                if not may_grow:
                    if size > self.patience * draw(key, self.clock):
                        deferred = <Term*>(lane.deferred.append(1, 1) + 1)
                        deferred[0], (<uint32_t*>(deferred + 1))[0] = terms[j], key
                    continue
                row = self.insert(key)
                cell = self.append(row, output)
            lane.touched[lane.n_touched] = cell
            lane.n_touched += self.history[cell].pending == 0
            self.history[cell].pending += terms[j].gradient
        return 0

    cdef int step(self, Gradient gradient) except -1 nogil:
        """Follow the summed gradient of the examples that were noted, and forget them."""
        self.spread(gradient, self.first, WHOLE)
        self.settle(self.first)
        gradient.size = 0
        self.clock += 1
        return 0

    def gradient(self, const uint32_t[:, ::1] keys, const float[:, ::1] by_label):
        """Return the Gradient of N lists of keys. by_label is float32[N, labels]."""
        cdef Gradient gradient = Gradient(self)
        cdef int64_t t
        with nogil:
            for t in range(keys.shape[0]):
                gradient.note(&keys[t, 0], keys.shape[1], &by_label[t, 0])
        return gradient

    def follow(self, Gradient gradient):
        """Take one step for all the examples of a Gradient together."""
        with nogil:
            self.step(gradient)

    def update(self, keys, by_label):
        """Take one step for N lists of keys together. by_label is float32[N, labels]."""
        self.follow(self.gradient(keys, by_label))

    def follow_half(self, gradients, int half):
        """Take half of a step for several Gradients. Another thread may take the other half."""
        cdef Lane lane = self.second if half else self.first
        cdef Gradient gradient
        for gradient in gradients:
            with nogil:
                self.spread(gradient, lane, half)
        with nogil:
            self.settle(lane)

    def join_halves(self):
        """End a step whose halves are done, with the new cells that they need."""
        with nogil:
            self.spread(self.first.deferred, self.first, WHOLE)
            self.first.deferred.size = 0
            self.step(self.second.deferred)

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

    def cells(self, bint averaged, float least=0):
        """Return the key, output, weight and use of each cell whose weight is over `least` in size.

        An averaged weight is its mean over all steps, unless it has ended at exactly 0 by L1. The
        use is the root of the summed squares of its gradients, or 0 for a perceptron.
        """
        cdef uint32_t[::1] keys = np.empty(self.n_cells, np.uint32)
        cdef uint16_t[::1] outputs = np.empty(self.n_cells, np.uint16)
        cdef float[::1] values = np.empty(self.n_cells, np.float32)
        cdef float[::1] uses = np.empty(self.n_cells, np.float32)
        cdef int64_t i, cell, n = 0
        for i in range(self.n_slots):
            for cell in range(self.slots[i].start, self.slots[i].start + self.slots[i].size):
                keys[n] = self.slots[i].key
                outputs[n] = self.outputs[cell]
                values[n] = self.values[cell]
                uses[n] = sqrtf(self.history[cell].squares)
                if averaged and (values[n] != 0 or self.rule == PERCEPTRON):
                    values[n] -= self.history[cell].lag / self.clock
                n += fabsf(values[n]) > least
        cdef list columns = [keys, outputs, values, uses]
        return tuple([np.asarray(column)[:n] for column in columns])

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
        self.sums = gradient
        self.rule = ACCUMULATE


cdef inline bint is_in(uint32_t key, int half) noexcept nogil:
    return key != 0 and (half == WHOLE or <int>(key >> 31) == half)


cdef inline float draw(uint32_t key, double clock) noexcept nogil:
    """A random number from 0 up to 1, which is the same for one key in one step."""
    return (mix((key + (<uint64_t>clock << 32)) * 0x9E3779B97F4A7C15ULL) >> 40) / <float>(1 << 24)
