"""Multi-head attention over unpadded sequences on a CPU. multihead.py has the equations.

Q, K and V are float[rows, heads * d], and their rows may lie any distance apart. Sequence s has the
queries offsets[s]:offsets[s + 1] and the keys starts[s]:ends[s]. If it is `causal`, its last query
sees all its keys, and each query before that one fewer. O(queries keys d) for a head, in time, and
O(keys d) in memory: the gradient works the weights out again.
"""

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._matrices cimport IDENTITY, Kernels, Product, Strided, kernels
from ..native._memory cimport resized

cdef enum:
    BLOCK = 96  # queries whose weights are held at once


cdef inline Strided rows_of(const float[:, :] X) except *:
    if X.shape[0] and X.shape[1] > 1 and X.strides[1] != 4:
        raise ValueError("the rows must be contiguous")
    return Strided(&X[0, 0], X.strides[0] // 4, 1)


cdef inline Strided part(Strided X, int64_t row, int64_t column) noexcept nogil:
    return Strided(X.at + row * X.down + column, X.down, 1)


cdef inline Strided transposed(Strided X) noexcept nogil:
    return Strided(X.at, X.across, X.down)


@cython.final
cdef class Heads:
    """The inputs, and room for the work on one head of one sequence."""

    cdef const Kernels* kernels
    cdef object arrays
    cdef Strided Q, K, V
    cdef const int64_t[::1] offsets, starts, ends
    cdef int64_t n_queries, n_keys, width, d, longest, packed_size
    cdef bint causal
    cdef float scale

    def __cinit__(
        self, const float[:, :] Q, const float[:, :] K, const float[:, :] V,
        const int64_t[::1] offsets, const int64_t[::1] starts, const int64_t[::1] ends,
        int64_t heads, bint causal,
    ):
        cdef int64_t s, n = starts.shape[0]
        self.n_queries, self.n_keys, self.width = Q.shape[0], K.shape[0], Q.shape[1]
        cdef bint fits = (
            heads > 0 and self.width >= heads and self.width % heads == 0
            and K.shape[1] == V.shape[1] == self.width and V.shape[0] == self.n_keys
            and ends.shape[0] == n == offsets.shape[0] - 1
            and offsets[0] == 0 and offsets[n] == self.n_queries
        )
        for s in range(n * fits):
            fits &= offsets[s] <= offsets[s + 1] and 0 <= starts[s] <= ends[s] <= self.n_keys
            self.longest = max(self.longest, ends[s] - starts[s])
        if not fits:
            raise ValueError("the queries, keys and values do not fit each other")
        self.Q, self.K, self.V, self.arrays = rows_of(Q), rows_of(K), rows_of(V), (Q, K, V)
        self.offsets, self.starts, self.ends, self.causal = offsets, starts, ends, causal
        self.kernels, self.d = kernels(), self.width // heads
        self.scale = 1 / sqrtf(self.d)
        s = self.kernels.panel
        self.packed_size = (max(self.longest, <int64_t>BLOCK) + s) * (self.d + s)

    cdef void multiply(
        self, Strided C, Strided A, const float* B, int64_t m, int64_t k, int64_t n, bint adds
    ) noexcept nogil:
        cdef Product product = Product(<float*>C.at, C.down, A, B, m, k, n, NULL, IDENTITY, adds)
        self.kernels.multiply(&product)

    cdef int64_t weigh(
        self, float* P, const float* keys, int64_t s, int64_t top, int64_t left
    ) noexcept nogil:
        """Fill in P[m, the sequence's keys] for a block of m queries from `top`, and return m."""
        cdef int64_t i, n = self.ends[s] - self.starts[s], end = self.offsets[s + 1]
        cdef int64_t seen = n, m = min(end - top, <int64_t>BLOCK)
        self.multiply(Strided(P, n, 1), part(self.Q, top, left), keys, m, self.d, n, False)
        for i in range(m):
            if self.causal:
                seen = max(0, n - (end - 1 - top - i))
                memset(P + i * n + seen, 0, 4 * (n - seen))
            if seen:
                self.kernels.softmax(P + i * n, self.scale, seen)
        return m

    def attend(self, float[:, ::1] outputs):
        """Fill in outputs[queries, heads * d]."""
        if outputs.shape[0] != self.n_queries or outputs.shape[1] != self.width:
            raise ValueError("the outputs do not fit the queries")
        cdef Strided Y = rows_of(outputs)
        cdef int64_t s, head, left, top, m, n, d = self.d
        cdef float* keys = <float*>resized(NULL, 4 * (2 * self.packed_size + BLOCK * self.longest))
        cdef float* values = keys + self.packed_size
        cdef float* P = values + self.packed_size
        with nogil:
            for s in range(self.starts.shape[0]):
                n = self.ends[s] - self.starts[s]
                for head in range(self.width // d):
                    left, top = head * d, self.offsets[s]
                    if n and self.offsets[s + 1] == top + 1:  # as in decoding
                        self.kernels.attend_once(
                            &outputs[top, left], part(self.Q, top, left).at,
                            part(self.K, self.starts[s], left), part(self.V, self.starts[s], left),
                            n, d, self.scale, P,
                        )
                        continue
                    self.kernels.pack(transposed(part(self.K, self.starts[s], left)), d, n, keys)
                    self.kernels.pack(part(self.V, self.starts[s], left), n, d, values)
                    while top < self.offsets[s + 1]:
                        m = self.weigh(P, keys, s, top, left)
                        self.multiply(part(Y, top, left), Strided(P, n, 1), values, m, n, d, False)
                        top += m
        free(keys)

    def add_gradients(
        self, const float[:, :] d_outputs, float[:, :] d_queries, float[:, :] d_keys,
        float[:, :] d_values,
    ):
        """Add to the gradients of Q, K and V, given that of the outputs."""
        if not (
            d_outputs.shape[0] == d_queries.shape[0] == self.n_queries
            and d_keys.shape[0] == d_values.shape[0] == self.n_keys
            and d_outputs.shape[1] == d_queries.shape[1] == self.width
            and d_keys.shape[1] == d_values.shape[1] == self.width
        ):
            raise ValueError("the gradients do not fit the queries, keys and values")
        cdef Strided dY = rows_of(d_outputs), dQ = rows_of(d_queries)
        cdef Strided dK = rows_of(d_keys), dV = rows_of(d_values)
        cdef int64_t s, head, left, top, first, i, m, n, d = self.d, size = self.packed_size
        cdef float* keys = <float*>resized(NULL, 4 * (4 * size + 2 * BLOCK * self.longest))
        cdef float* key_rows = keys + size
        cdef float* values = keys + 2 * size
        cdef float* block = keys + 3 * size
        cdef float* P = keys + 4 * size
        cdef float* dP = P + BLOCK * self.longest
        with nogil:
            for s in range(self.starts.shape[0]):
                first, n = self.starts[s], self.ends[s] - self.starts[s]
                for head in range(self.width // d):
                    left, top = head * d, self.offsets[s]
                    self.kernels.pack(transposed(part(self.K, first, left)), d, n, keys)
                    self.kernels.pack(part(self.K, first, left), n, d, key_rows)
                    self.kernels.pack(transposed(part(self.V, first, left)), d, n, values)
                    while top < self.offsets[s + 1]:
                        m = self.weigh(P, keys, s, top, left)
                        self.multiply(Strided(dP, n, 1), part(dY, top, left), values, m, d, n, 0)
                        for i in range(m):
                            self.kernels.softmax_back(dP + i * n, P + i * n, self.scale, n)
                        self.multiply(part(dQ, top, left), Strided(dP, n, 1), key_rows, m, n, d, 1)
                        self.kernels.pack(part(self.Q, top, left), m, d, block)
                        self.multiply(part(dK, first, left), Strided(dP, 1, n), block, n, m, d, 1)
                        self.kernels.pack(part(dY, top, left), m, d, block)
                        self.multiply(part(dV, first, left), Strided(P, 1, n), block, n, m, d, 1)
                        top += m
        free(keys)
