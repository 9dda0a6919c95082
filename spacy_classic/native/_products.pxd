from libc.stdint cimport int64_t


cdef extern from "products.h" nogil:
    void add_outer(
        float* M, int64_t stride, int64_t rows, int64_t n, float a, const float* x, const float* y
    )
    void add_rows(
        const float* M, int64_t stride, int64_t rows, int64_t n, float a, const float* x, float* y
    )
    void add_dots(
        const float* M, int64_t stride, int64_t rows, int64_t n, float a, float* x, const float* y
    )
    void add_scaled(float* y, float a, const float* x, int64_t n)
