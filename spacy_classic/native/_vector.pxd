from libc.stdint cimport int16_t, int32_t, int64_t


cdef extern from "vector.h" nogil:
    void prefetch(const void* address)
    void vector_add(float* y, const float* x, int n)
    void vector_add_levels(
        float* y, double unit, int16_t* sums, const int16_t** rows, int n_rows, int n
    )
    void vector_add_scaled(double* y, double a, const double* x, int n)
    void vector_gather(float* y, const float* x, const int32_t* indices, int rows, int n)
    void vector_max_plus(float* y, const float* x, const float* table, int64_t rows, int64_t n)
    double vector_dot(const double* x, const double* y, int n)
    int vector_argmax(const float* x, int n)
    float vector_sum_exp(const float* x, float top, int n)
    int vector_select(const float* x, const float* y, float floor, int n, int32_t* out)
    void vector_lstm_step(float* sums, float* c, float* tanh_c, float* h, int64_t n)
