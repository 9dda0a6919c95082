"""Matrix products on the caller's thread, in 32, 16 or 8 bits. dense.h has the kernels.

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
    const bint HAS_BFLOAT16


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


cdef inline Strided strided(const float[:, :] X) noexcept:
    return Strided(&X[0, 0], X.strides[0] // 4, X.strides[1] // 4)


cdef inline Strided transposed(Strided X) noexcept nogil:
    return Strided(X.at, X.across, X.down)


cdef class Matrix:
    """A copy of W[k, n], packed for products, and in 8 or 16 bits if that is asked for and pays."""

    def __cinit__(self, const float[:, :] W, bint quantize=False, bint bfloat16=False):
        self.kernels, self.k, self.n = chosen, W.shape[0], W.shape[1]
        self.is_quantized = quantize and chosen.panel_bytes != NULL and min(self.k, self.n) >= CHUNK
        self.is_paired = bfloat16 and not quantize and chosen.pair_up != NULL and HAS_BFLOAT16
        cdef int64_t left, width, panel = chosen.panel
        cdef int64_t k = (self.k + 1) // 2 if self.is_paired else self.k
        cdef int64_t size = chosen.panel_bytes(k) if self.is_quantized else 4 * k * panel
        self.memory = np.empty(size * ((self.n + panel - 1) // panel) + 64, np.uint8)
        cdef uint8_t[::1] memory = self.memory
        self.packed = <void*>((<uintptr_t>&memory[0] + 63) // 64 * 64)
        cdef Strided B = strided(W), pairs
        cdef bint needs_room = self.is_quantized or self.is_paired
        cdef float* room = <float*>resized(NULL, needs_room * 4 * (k + CHUNK) * panel)
        with nogil:
            if self.is_quantized:
                self.kernels.pack_bytes(B, k, self.n, self.packed, room)
            elif self.is_paired:
                left = 0
                while left < self.n:
                    width = min(panel, self.n - left)
                    pairs = self.kernels.pair_up(transposed(B), width, self.k, room)
                    self.kernels.pack(transposed(pairs), k, width, <float*>self.packed + left * k)
                    B.at += panel * B.across
                    left += panel
            else:
                self.kernels.pack(B, k, self.n, <float*>self.packed)
        free(room)

    def multiply(
        self, const float[:, :] X, const float[::1] bias=None, activation=None, total=None
    ):
        """Return the activation of X W + bias, or add X W to a total and return that.

        A row of it does not depend on the other rows.
        """
        result = np.empty((X.shape[0], self.n), np.float32) if total is None else total
        cdef float[:, :] Y = result
        cdef const float* added = NULL
        if bias is not None:
            added = &bias[0]
        if not (
            X.shape[1] == self.k and Y.shape[0] == X.shape[0] and Y.shape[1] == self.n
            and (bias is None or bias.shape[0] == self.n)
        ):
            raise ValueError("the matrices do not fit each other")
        if X.shape[0] and (
            (self.n > 1 and Y.strides[1] != 4) or (self.is_quantized and X.strides[1] != 4)
        ):
            raise ValueError("the rows must be contiguous")
        cdef Product product = Product(
            &Y[0, 0], Y.strides[0] // 4, strided(X), self.packed, X.shape[0], self.k, self.n, added,
            ACTIVATIONS[activation], total is not None,
        )
        with nogil:
            self.run(product)
        return result

    cdef int apply(
        self, float* C, const float* A, int64_t m, const float* bias, int activation, bint adds
    ) except -1 nogil:
        """Do a Product of dense.h, for contiguous C[m, n] and A[m, k]."""
        return self.run(Product(
            C, self.n, Strided(A, self.k, 1), self.packed, m, self.k, self.n, bias, activation, adds
        ))

    cdef int run(self, Product product) except -1 nogil:
        cdef void* room = NULL
        if self.is_quantized:
            room = resized(NULL, product.m * (self.k + CHUNK + 4))
            self.kernels.multiply_bytes(&product, room)
        elif self.is_paired:
            product.k = (self.k + 1) // 2
            room = resized(NULL, 4 * product.m * product.k)
            product.A = self.kernels.pair_up(product.A, product.m, self.k, <float*>room)
            self.kernels.multiply_pairs(&product)
        else:
            self.kernels.multiply(&product)
        free(room)
        return 0
