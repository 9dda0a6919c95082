"""Matrix products on the caller's thread, in floats or in 8 bits. dense.h has the kernels.

A BLAS packs the weights again for every product, which is most of the work on a short text. It also
starts a thread for each core, and they spin. On a busy machine that makes small products several
times dearer, and the setting that stops it is the whole program's.
"""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uintptr_t
from libc.stdlib cimport free

from ._memory cimport resized


cdef extern from "dense_sets.h":
    int usable_kernels(const Kernels** sets)


ACTIVATIONS = {None: 0, "relu": 1, "gelu": 2}

cdef const Kernels* usable[3]
cdef int n_usable = usable_kernels(usable)
cdef const Kernels* chosen = usable[n_usable - 1]

INSTRUCTION_SETS = tuple([usable[i].name.decode() for i in range(n_usable)])


cdef const Kernels* kernels() noexcept nogil:
    return chosen


def use_instruction_set(name):
    """Use one of INSTRUCTION_SETS from now on, in place of the last, which is the fastest."""
    global chosen
    chosen = usable[<int>INSTRUCTION_SETS.index(name)]


cdef class Matrix:
    """A copy of W[k, n], packed for products. It is in 8 bits if that is asked for and pays."""

    def __cinit__(self, const float[:, :] W, bint quantize=False):
        self.kernels, self.k, self.n = chosen, W.shape[0], W.shape[1]
        self.is_quantized = quantize and chosen.panel_bytes != NULL and min(self.k, self.n) >= CHUNK
        cdef int64_t size = 4 * self.k * chosen.panel
        if self.is_quantized:
            size = chosen.panel_bytes(self.k)
        self.memory = np.empty(size * ((self.n + chosen.panel - 1) // chosen.panel) + 64, np.uint8)
        cdef uint8_t[::1] memory = self.memory
        self.packed = <void*>((<uintptr_t>&memory[0] + 63) // 64 * 64)
        cdef Strided B = Strided(&W[0, 0], W.strides[0] // 4, W.strides[1] // 4)
        cdef void* room = resized(NULL, self.is_quantized * 4 * (self.k + CHUNK) * chosen.panel)
        with nogil:
            if self.is_quantized:
                self.kernels.pack_bytes(B, self.k, self.n, self.packed, <float*>room)
            else:
                self.kernels.pack(B, self.k, self.n, <float*>self.packed)
        free(room)

    def multiply(self, const float[:, ::1] X, const float[::1] bias=None, activation=None):
        """Return the activation of X W + bias. A row of it does not depend on the other rows."""
        if X.shape[1] != self.k or (bias is not None and bias.shape[0] != self.n):
            raise ValueError("the matrices do not fit each other")
        result = np.empty((X.shape[0], self.n), np.float32)
        cdef float[:, ::1] Y = result
        cdef const float* added = NULL
        if bias is not None:
            added = &bias[0]
        cdef int kind = ACTIVATIONS[activation]
        with nogil:
            self.apply(&Y[0, 0], &X[0, 0], X.shape[0], added, kind, False)
        return result

    cdef int apply(
        self, float* C, const float* A, int64_t m, const float* bias, int activation, bint adds
    ) except -1 nogil:
        """Do a Product of dense.h, for contiguous C[m, n] and A[m, k]."""
        cdef Product product = Product(
            C, self.n, Strided(A, self.k, 1), self.packed, m, self.k, self.n, bias, activation, adds
        )
        if not self.is_quantized:
            self.kernels.multiply(&product)
            return 0
        cdef void* room = resized(NULL, m * (self.k + CHUNK + 4))
        self.kernels.multiply_bytes(&product, room)
        free(room)
        return 0
