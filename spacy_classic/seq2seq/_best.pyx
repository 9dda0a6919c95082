"""The largest few numbers of each row."""

import numpy as np

from libc.stdint cimport int64_t


def largest(const float[:, ::1] P, int64_t k):
    """Return their columns and the numbers, largest first. Those that are not above 0 give zeros.

    O(columns) for a row whose larger numbers mostly come first, as common words do.
    """
    cdef int64_t row, first, i, place, n = P.shape[1]
    cdef const float* p
    cdef float least
    cdef int is_any_above
    columns, values = np.zeros((P.shape[0], k), np.int64), np.zeros((P.shape[0], k), np.float32)
    cdef int64_t[:, ::1] ids = columns
    cdef float[:, ::1] best = values
    with nogil:
        for row in range(P.shape[0] if k > 0 else 0):
            p, least, first = &P[row, 0], 0, 0
            while first < n:
                is_any_above = 0
                for i in range(first, min(first + 64, n)):
                    is_any_above |= p[i] > least
                for i in range(first, min(first + 64, n) if is_any_above else 0):
                    if p[i] > least:
                        place = k - 1
                        while place and best[row, place - 1] < p[i]:
                            best[row, place] = best[row, place - 1]
                            ids[row, place] = ids[row, place - 1]
                            place -= 1
                        best[row, place], ids[row, place] = p[i], i
                        least = best[row, k - 1]
                first += 64
    return columns, values
