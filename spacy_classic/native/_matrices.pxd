from libc.stdint cimport int64_t


cdef extern from "dense.h" nogil:
    enum:
        IDENTITY
        CHUNK

    ctypedef struct Strided:
        const float* at
        int64_t down
        int64_t across

    ctypedef struct Product:
        float* C
        int64_t down
        Strided A
        const void* B
        int64_t m
        int64_t k
        int64_t n
        const float* bias
        int activation
        int adds

    ctypedef struct Kernels:
        const char* name
        int64_t panel
        void pack(Strided B, int64_t k, int64_t n, float* packed) nogil
        void multiply(const Product* product) nogil
        int64_t (*panel_bytes)(int64_t k) noexcept nogil
        void pack_bytes(Strided B, int64_t k, int64_t n, void* packed, float* room) nogil
        void multiply_bytes(const Product* product, void* room) nogil
        Strided (*pair_up)(Strided X, int64_t m, int64_t k, float* room) noexcept nogil
        void multiply_pairs(const Product* product) nogil
        void softmax(float* x, float scale, int64_t n) nogil
        void softmax_back(float* d, const float* p, float scale, int64_t n) nogil
        void gelu(float* y, float* z, const float* bias, int64_t n) nogil
        float normalize(
            float* y, float* unit, const float* x, const float* residual, const float* gain,
            const float* bias, float epsilon, int64_t n,
        ) nogil
        void normalize_back(
            float* d_x, float* d_gain, float* d_bias, const float* d_y, const float* unit,
            const float* gain, float scale, int64_t n,
        ) nogil
        void attend_once(
            float* y, const float* query, Strided K, Strided V, int64_t n, int64_t d, float scale,
            float* p,
        ) nogil


cdef const Kernels* kernels() noexcept nogil


cdef class Matrix:
    cdef readonly int64_t k, n
    cdef readonly bint is_quantized, is_paired
    cdef const Kernels* kernels
    cdef object memory
    cdef void* packed

    cdef int apply(
        self, float* C, const float* A, int64_t m, const float* bias, int activation, bint adds
    ) except -1 nogil
    cdef int run(self, Product product) except -1 nogil
