"""Forward-backward for the HMM alignment model, with probabilities rescaled at each word.

A pair has l given words and m generated ones. The state is the last position that was linked to, at
first 0. The null word generates a word with probability `null`, which keeps the state. Otherwise
the state jumps from i to some k in 1..l + 1, where l + 1 is the end:

    p(k | i) = w[class of word i, k - i] / Z_i

All far jumps from a word have one weight, the last. So a step is a product with a band matrix,
plus a constant, and a pair takes O(l m TAPS) instead of O(l l m).
"""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from ._grid cimport TINY, Grid, clear_null, grid

import numpy as np


cdef extern from "bands.h" nogil:
    void add_band_sums(
        const float* A, int64_t a, const float* B, int64_t b, int64_t rows, int64_t n, float* y
    )
    void add_band(float* A, int64_t a, int64_t rows, int64_t n, const float* x, const float* y)
    float dot(const float* x, const float* y, int64_t n)


cdef enum:
    TAPS = 16  # the jumps from -BACK to TAPS - BACK - 1 are near
    BACK = 7


def hmm_posteriors(
    float[::1] p, const int64_t[:, ::1] starts, int direction, float null,
    const int32_t[::1] classes, const double[:, ::1] weights,
):
    """Replace p[cell] = t(generated word | given word) with the posterior of that link.

    Return each pair's log likelihood, and for each weight its expected count and its exposure:
    the expected sum of 1 / Z_i over the jumps that could have been it. Their ratio is a better
    weight, since it maximises a lower bound on the likelihood.
    """
    cdef double[::1] likelihoods = np.zeros(starts.shape[0] - 1)
    cdef double[:, :, ::1] sums = np.zeros((2, weights.shape[0], TAPS + 1))
    lengths = np.diff(starts, axis=0).max(axis=0, initial=0)
    cdef JumpTrellis trellis = JumpTrellis(lengths[direction], lengths[1 - direction], null)
    cdef int64_t s
    with nogil:
        for s in range(starts.shape[0] - 1):
            trellis.begin(grid(starts, s, direction), &classes[starts[s, direction]], weights)
            likelihoods[s] = trellis.forward(&p[0])
            trellis.backward(&p[0])
            trellis.count(&classes[starts[s, direction]], sums)
            clear_null(&p[0], trellis.g)
    return np.asarray(likelihoods), np.asarray(sums)


cdef enum:
    # The vectors over positions, each with TAPS zeros on both sides
    ONES, FAR, INVERSE_Z, EMITTED, AFTER, AHEAD, ONWARD, LEAVING
    BAND  # and on: p(near jump) - p(far jump)
    USES = BAND + TAPS  # and on: the expected count of each near jump, over its probability
    N_VECTORS = USES + TAPS


@cython.final
cdef class JumpTrellis:
    """The forward and backward vectors of one pair at a time, of up to l and m words."""

    cdef Grid g
    cdef float null, end
    cdef int64_t n, room  # a vector's length, padded to 8; and with its zeros
    cdef float[::1] memory, scales

    def __init__(self, int64_t l, int64_t m, float null):
        self.null, self.scales = null, np.empty(m + 2, np.float32)
        self.memory = np.empty((N_VECTORS + 2 * (m + 2)) * (l + 9 + 2 * TAPS), np.float32)

    cdef inline float* vector(self, int64_t k) noexcept nogil:
        return &self.memory[k * self.room + TAPS]

    cdef inline float* state(self, int64_t j) noexcept nogil:
        """The probability of each state before word j."""
        return self.vector(N_VECTORS + 2 * j)

    cdef inline float* linked(self, int64_t j) noexcept nogil:
        """The probability that word j links to each position, given the words up to it."""
        return self.vector(N_VECTORS + 2 * j + 1)

    cdef inline (int64_t, int64_t) near(self, int64_t i) noexcept nogil:
        """The taps that land in 1..l + 1."""
        return max(0, BACK + 1 - i), min(<int64_t>TAPS, BACK + self.g.l + 2 - i)

    cdef void begin(self, Grid g, const int32_t* classes, const double[:, ::1] w) noexcept nogil:
        self.g, self.n = g, (g.l + 9) // 8 * 8
        self.room = self.n + 2 * TAPS
        memset(&self.memory[0], 0, 4 * (N_VECTORS + 2 * (g.m + 2)) * self.room)
        cdef int64_t i, d, first, last
        cdef double z, far
        for i in range(g.l + 1):
            first, last = self.near(i)
            far = w[classes[i], TAPS]
            z = far * (g.l + 1 - (last - first))
            for d in range(first, last):
                z += w[classes[i], d]
            for d in range(first, last):
                self.vector(BAND + d)[i] = (w[classes[i], d] - far) / z
            self.vector(FAR)[i], self.vector(INVERSE_Z)[i] = far / z, 1 / z
            self.vector(ONES)[i] = 1
        self.vector(ONES)[g.l + 1] = 1

    cdef inline float emit(self, const float* p, int64_t j) noexcept nogil:
        """Fetch word j's weight at each position, and return that at the null word."""
        cdef const float* cells = p + self.g.first + j * self.g.j_step
        cdef float* emitted = self.vector(EMITTED)
        cdef int64_t i, step = self.g.i_step
        cdef float linking = 1 - self.null
        for i in range(1, self.g.l + 1):
            emitted[i] = linking * (cells[i * step] + TINY)
        return self.null * (cells[0] + TINY)

    cdef double forward(self, const float* p) noexcept nogil:
        cdef const float* emitted = self.vector(EMITTED)
        cdef const float* band = self.vector(BAND)
        cdef const float* ones = self.vector(ONES)
        cdef float* state
        cdef float* linked = NULL
        cdef float* following
        cdef float far = 0, stay, scale
        cdef double likelihood = 0
        cdef int64_t i, j, n = self.n
        self.state(1)[0] = 1
        for j in range(1, self.g.m + 2):
            state, linked, following = self.state(j), self.linked(j), self.state(j + 1)
            add_band_sums(state + BACK, -1, band + BACK, self.room - 1, TAPS, n, linked)
            far = dot(state, self.vector(FAR), n)
            if j > self.g.m:
                break
            stay = self.emit(p, j)
            for i in range(n):
                linked[i] = (linked[i] + far) * emitted[i]
            scale = self.scales[j] = 1 / (dot(linked, ones, n) + stay)
            for i in range(n):
                linked[i] *= scale
                following[i] = linked[i] + stay * scale * state[i]
                following[i] *= following[i] > 1e-20  # subnormal numbers are slow
            likelihood -= log(scale)
        self.end = linked[self.g.l + 1] + far
        return likelihood + log(self.end)

    cdef void backward(self, float* p) noexcept nogil:
        """ahead[k] is the weight of what follows a jump to k, and after[i] of what follows i."""
        cdef const float* emitted = self.vector(EMITTED)
        cdef const float* far = self.vector(FAR)
        cdef float* after = self.vector(AFTER)
        cdef float* ahead = self.vector(AHEAD)
        cdef float* onward = self.vector(ONWARD)
        cdef float* leaving = self.vector(LEAVING)
        cdef const float* state
        cdef const float* linked
        cdef float* cells
        cdef float stay = 0, total, scale
        cdef int64_t i, j, n = self.n, step = self.g.i_step
        ahead[self.g.l + 1] = 1 / self.end
        for j in reversed(range(1, self.g.m + 2)):
            state, linked = self.state(j), self.linked(j)
            if j <= self.g.m:
                scale, cells = self.scales[j], p + self.g.first + j * self.g.j_step
                stay = self.emit(p, j) * scale
                for i in range(n):
                    ahead[i] = after[i] * scale * emitted[i]
                for i in range(1, self.g.l + 1):
                    cells[i * step] = linked[i] * after[i]
                cells[0] = stay * dot(state, after, n)
            add_band(self.vector(USES), self.room, TAPS, n, state, ahead - BACK)
            total = dot(ahead, self.vector(ONES), n)
            for i in range(n):
                onward[i] = far[i] * total
            add_band_sums(ahead - BACK, 1, self.vector(BAND), self.room, TAPS, n, onward)
            for i in range(n):
                leaving[i] += state[i] * onward[i]
                after[i] = onward[i] + stay * after[i]

    cdef void count(self, const int32_t* classes, double[:, :, ::1] sums) noexcept nogil:
        cdef int64_t i, d, first, last
        cdef double jumps, exposure, count
        for i in range(self.g.l + 1):
            first, last = self.near(i)
            jumps = self.vector(LEAVING)[i]
            exposure = jumps * self.vector(INVERSE_Z)[i]
            for d in range(first, last):
                count = self.vector(USES + d)[i] * (self.vector(BAND + d)[i] + self.vector(FAR)[i])
                sums[0, classes[i], d] += count
                sums[1, classes[i], d] += exposure
                jumps -= count
            if last - first <= self.g.l:
                sums[0, classes[i], TAPS] += max(jumps, 0)
                sums[1, classes[i], TAPS] += exposure * (self.g.l + 1 - (last - first))
