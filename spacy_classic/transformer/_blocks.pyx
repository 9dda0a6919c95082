"""BERT's blocks in use on a CPU, as one call. layers/blocks.py has them with their gradients.

The steps are the same kernels, so the results are too. This saves Python's time between them, which
on one sentence in 8 bits is a quarter of the whole, and uses the same memory for every block.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t

from ..layers._attention import Heads
from ..native._matrices import ACTIVATIONS

from ..native._matrices cimport IDENTITY, Matrix, kernels


@cython.final
cdef class Dense:
    """A packed matrix and its bias."""

    cdef Matrix W
    cdef const float[::1] b

    def __cinit__(self, Matrix W not None, const float[::1] b not None, int64_t k, int64_t n):
        if not (W.k == k and W.n == b.shape[0] == n):
            raise ValueError("a block's weights do not fit each other")
        self.W, self.b = W, b

    cdef inline int run(self, float* Y, const float* X, int64_t m, int activation) except -1 nogil:
        return self.W.apply(Y, X, m, &self.b[0], activation, False)


@cython.final
cdef class Block:
    """A block with its norms last. Its dense layers are (Matrix, bias), and its norms (G, b)."""

    cdef Dense inputs, output, widen, narrow
    cdef const float[:, ::1] norms
    cdef int64_t width, hidden
    cdef int activation
    cdef float epsilon

    def __cinit__(self, dense, norms, activation, float epsilon):
        inputs, output, widen, narrow = dense
        self.norms = np.stack([array for norm in norms for array in norm]).reshape(4, -1)
        self.width, self.hidden = n, hidden = self.norms.shape[1], widen[0].n
        self.inputs, self.output = Dense(*inputs, n, 3 * n), Dense(*output, n, n)
        self.widen, self.narrow = Dense(*widen, n, hidden), Dense(*narrow, hidden, n)
        self.activation, self.epsilon = ACTIVATIONS[activation], epsilon

    cdef void add_and_norm(self, float* X, float* change, int64_t m, int which) noexcept nogil:
        """X = norm(change + X), where `change` is used up."""
        cdef int64_t i, n = self.width
        for i in range(m):
            kernels().normalize(
                X + i * n, change + i * n, change + i * n, X + i * n, &self.norms[2 * which, 0],
                &self.norms[2 * which + 1, 0], self.epsilon, n,
            )


def run_blocks(list blocks, float[:, ::1] X, offsets, int64_t heads):
    """Replace X[pieces, width] by the last block's output. The offsets are the windows'."""
    cdef Block block = blocks[0]
    cdef int64_t m = X.shape[0], n = X.shape[1], hidden = block.hidden
    room = np.empty(m * (n + max(3 * n, hidden)), np.float32)
    QKV, mixed = room[m * n : 4 * m * n].reshape(m, 3 * n), room[: m * n].reshape(m, n)
    Q, K, V = QKV[:, :n], QKV[:, n : 2 * n], QKV[:, 2 * n :]
    attention = Heads(Q, K, V, offsets, offsets[: len(offsets) - 1], offsets[1:], heads, False)
    cdef float[::1] memory = room
    cdef float* narrow = &memory[0]
    cdef float* wide = narrow + m * n
    for block in blocks:
        if (block.width, block.hidden) != (n, hidden):
            raise ValueError("the blocks do not fit each other")
        with nogil:
            block.inputs.run(wide, &X[0, 0], m, IDENTITY)
        attention.attend(mixed)
        with nogil:
            block.output.run(wide, narrow, m, IDENTITY)
            block.add_and_norm(&X[0, 0], wide, m, 0)
            block.widen.run(wide, &X[0, 0], m, block.activation)
            block.narrow.run(narrow, wide, m, IDENTITY)
            block.add_and_norm(&X[0, 0], narrow, m, 1)
