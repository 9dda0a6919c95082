"""The LSTM's recurrence on a CPU, where no gradient is wanted. lstm.py has the equations."""

from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._matrices cimport IDENTITY, Matrix
from ..native._memory cimport resized
from ..native._vector cimport vector_lstm_step


def recur(const int64_t[::1] sizes, Matrix U not None, float[:, ::1] sums, float[:, ::1] h):
    """Fill in h[words, n] from sums[words, 4 n], which hold x W + b and are used up.

    The words are in the order of time, and step t has sizes[t] of them. O(words n^2).
    """
    cdef int64_t t, i, first = 0, n = U.k
    if not sizes.shape[0]:
        return
    cdef float* c = <float*>resized(NULL, 4 * n * sizes[0])
    try:
        with nogil:
            memset(c, 0, 4 * n * sizes[0])
            for t in range(sizes.shape[0]):
                if t:
                    U.apply(
                        &sums[first, 0], &h[first - sizes[t - 1], 0], sizes[t], NULL, IDENTITY, True
                    )
                for i in range(sizes[t]):
                    vector_lstm_step(&sums[first + i, 0], c + i * n, &h[first + i, 0], n)
                first += sizes[t]
    finally:
        free(c)
