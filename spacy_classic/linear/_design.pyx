"""A sparse matrix times a narrow dense one, whose rows each fit in a few vector registers."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

cpdef enum:
    LANES = 16

ctypedef fused index:
    int32_t
    int64_t


def product(
    const index[::1] starts, const index[::1] columns, const float[::1] values,
    const float[:, ::1] dense,
):
    """Return float32[N, LANES]: a CSR matrix [N, F] times dense[F, LANES], in O(cells)."""
    result = np.empty((starts.shape[0] - 1, LANES), np.float32)
    cdef float[:, ::1] out = result
    cdef float sums[LANES]
    cdef const float* row
    cdef int64_t i, cell, k
    with nogil:
        for i in range(out.shape[0]):
            for k in range(LANES):
                sums[k] = 0
            for cell in range(starts[i], starts[i + 1]):
                row = &dense[columns[cell], 0]
                for k in range(LANES):
                    sums[k] += values[cell] * row[k]
            for k in range(LANES):
                out[i, k] = sums[k]
    return result
