"""The LSTM's recurrence on a CPU, and a step of it with its gradient. lstm.py has the equations."""

from cython cimport floating
from libc.math cimport tanh
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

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
    cdef float* c = <float*>resized(NULL, 4 * n * (sizes[0] + 1))
    cdef float* tanh_c = c + n * sizes[0]
    try:
        with nogil:
            memset(c, 0, 4 * n * sizes[0])
            for t in range(sizes.shape[0]):
                if t:
                    U.apply(
                        &sums[first, 0], &h[first - sizes[t - 1], 0], sizes[t], NULL, IDENTITY, True
                    )
                for i in range(sizes[t]):
                    vector_lstm_step(&sums[first + i, 0], c + i * n, tanh_c, &h[first + i, 0], n)
                first += sizes[t]
    finally:
        free(c)


cdef inline int check_step(
    const floating[:, ::1] sums, const floating[:, ::1] first, const floating[:, ::1] second
) except -1:
    if not (
        sums.shape[0] == first.shape[0] == second.shape[0]
        and sums.shape[1] == 4 * first.shape[1] == 4 * second.shape[1]
    ):
        raise ValueError("the LSTM's arrays do not fit each other")
    return 0


def cell(
    floating[:, ::1] sums, const floating[:, ::1] c_before, floating[:, ::1] c,
    floating[:, ::1] tanh_c, floating[:, ::1] h,
):
    """Turn sums[rows, 4 n] into the gates, and fill in the rest. Doubles are for checking."""
    cdef int64_t r, i, n = c.shape[1]
    check_step[floating](sums, c_before, c)
    check_step[floating](sums, tanh_c, h)
    with nogil:
        for r in range(c.shape[0]):
            if floating is float:
                memcpy(&c[r, 0], &c_before[r, 0], 4 * n)
                vector_lstm_step(&sums[r, 0], &c[r, 0], &tanh_c[r, 0], &h[r, 0], n)
            else:
                for i in range(4 * n):
                    sums[r, i] = tanh(sums[r, i]) if i >= 3 * n else (1 + tanh(sums[r, i] / 2)) / 2
                for i in range(n):
                    c[r, i] = sums[r, n + i] * sums[r, 3 * n + i]
                    c[r, i] += sums[r, 2 * n + i] * c_before[r, i]
                    tanh_c[r, i] = tanh(c[r, i])
                    h[r, i] = sums[r, i] * tanh_c[r, i]


def cell_back(
    const floating[:, ::1] gates, const floating[:, ::1] c_before, const floating[:, ::1] tanh_c,
    const floating[:, ::1] d_h, floating[:, ::1] d_c, floating[:, ::1] d_sums,
):
    """Fill in the gradient of the sums, and turn that of c into that of `c_before`."""
    cdef int64_t r, i, n = d_c.shape[1]
    cdef const floating* y
    cdef const floating* x
    cdef const floating* t
    cdef floating* d
    cdef floating* cells
    cdef floating one = 1
    check_step[floating](gates, c_before, tanh_c)
    check_step[floating](gates, d_h, d_c)
    check_step[floating](d_sums, d_h, d_c)
    with nogil:
        for r in range(d_c.shape[0]):  # a loop for each gate, which compilers can vectorise
            y, d, cells, t, x = &gates[r, 0], &d_sums[r, 0], &d_c[r, 0], &tanh_c[r, 0], &d_h[r, 0]
            for i in range(n):
                cells[i] += x[i] * y[i] * (one - t[i] * t[i])
            for i in range(n):
                d[i] = x[i] * t[i] * y[i] * (one - y[i])
            x, t = y + n, y + 3 * n
            for i in range(n):
                d[n + i] = cells[i] * t[i] * x[i] * (one - x[i])
            for i in range(n):
                d[3 * n + i] = cells[i] * x[i] * (one - t[i] * t[i])
            x, t = y + 2 * n, &c_before[r, 0]
            for i in range(n):
                cells[i] *= x[i]
                d[2 * n + i] = cells[i] * t[i] * (one - x[i])
