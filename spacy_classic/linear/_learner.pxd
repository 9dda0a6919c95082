from libc.stdint cimport int32_t, int64_t, uint32_t

from ._weights cimport GrowingWeights, Row


cdef struct History:
    float pending  # the gradient of the examples since the last step
    float z  # as in FTRL-Proximal: the sum of the gradients, less what has been acted on
    float squares  # the sum of the squared gradients
    float lag  # the sum of each change times its time, from which the average follows


cdef struct Term:
    int32_t output
    float gradient


cdef struct Example:
    int32_t n_keys, n_terms


cdef class Gradient:
    cdef const int32_t[:, ::1] parts
    cdef float[::1] by_output
    cdef float faint
    cdef char* data  # each Example, followed by its Terms and its keys
    cdef int64_t size, capacity

    cdef int note(self, const uint32_t* keys, int n, const float* gradient) except -1 nogil
    cdef Example* append(self, int n_keys, int n_terms) except NULL nogil


cdef class Lane:
    cdef int64_t* touched  # the cells with a pending gradient
    cdef int64_t n_touched, capacity
    cdef Gradient deferred  # what needs a new cell


cdef class Learner(GrowingWeights):
    cdef History* history
    cdef public int rule
    cdef public float rate, l1, l2, patience
    cdef double clock
    cdef float[::1] inertia  # of each output, after `resume`
    cdef double[::1] sums  # of the gradients, under ACCUMULATE
    cdef Lane first, second

    cdef int64_t append(self, Row* row, int output) except -1 nogil
    cdef float inherited(self, const Row* row, int output) noexcept nogil
    cdef void move(self, int64_t cell) noexcept nogil
    cdef void settle(self, Lane lane) noexcept nogil
    cdef int spread(self, Gradient gradient, Lane lane, int half) except -1 nogil
    cdef void add_to_sums(self, const Example* example, float* by_output, int half) noexcept nogil
    cdef int spread_row(
        self, uint32_t key, const Term* terms, int n, Lane lane, bint may_grow
    ) except -1 nogil
    cdef int step(self, Gradient gradient) except -1 nogil
