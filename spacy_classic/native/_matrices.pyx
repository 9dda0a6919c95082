"""A matrix product on the caller's thread.

A BLAS starts a thread for each core, and they spin. On a busy machine that makes the small products
of our models several times dearer, and the setting that stops it is the whole program's.
"""

from libc.stdlib cimport free

from ._memory cimport resized
from ._products cimport add_matrix_product


def add_product(float[:, ::1] C, const float[:, ::1] A, const float[:, ::1] B):
    """C += A B. A row of the result does not depend on the other rows."""
    if (C.shape[0], C.shape[1], A.shape[1]) != (A.shape[0], B.shape[1], B.shape[0]):
        raise ValueError("the matrices do not fit each other")
    cdef float* panel = <float*>resized(NULL, 16 * B.shape[0] * sizeof(float))
    with nogil:
        add_matrix_product(&C[0, 0], &A[0, 0], &B[0, 0], C.shape[0], A.shape[1], C.shape[1], panel)
    free(panel)
