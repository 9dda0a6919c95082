/* The loops that pay for vector instructions, in plain C that compilers vectorise.
 *
 * Where the loader can choose, each is built for AVX2 too. Sums are taken in a fixed order, so
 * that every width gives the same bits.
 */
#ifndef SPACY_CLASSIC_VECTOR_H
#define SPACY_CLASSIC_VECTOR_H

#include <math.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default"), unused)) static
#else
#define VECTORISED static inline
#endif

#if defined(__SSE2__) && defined(__GNUC__)
#include <emmintrin.h>
#endif

#if defined(__GNUC__)
#define prefetch(address) __builtin_prefetch(address)
#define KEEP_LOOP _Pragma("GCC unroll 2") /* if it is unrolled first, it is not vectorised */
#else
#define KEEP_LOOP
#define prefetch(address) ((void)0)
#endif

/* y += x, where n is a multiple of 8 */
VECTORISED void vector_add(float *__restrict y, const float *__restrict x, int n) {
    for (int i = 0; i < n; i += 8, x += 8, y += 8)
        for (int k = 0; k < 8; k++) y[k] += x[k];
}

/* y += unit (sums + each of the rows), and sums = 0. Those are padded to a multiple of 32. */
VECTORISED void vector_add_levels(float *__restrict y, double unit, int16_t *__restrict sums,
                                  const int16_t *const *rows, int n_rows, int n) {
    for (int i = 0; i < n && n_rows; i += 32) {
#if defined(__GNUC__)
        typedef int16_t Levels __attribute__((vector_size(32), aligned(2), may_alias));
        Levels *at = (Levels *)(sums + i), low = at[0], high = at[1];
        for (int r = 0; r < n_rows; r++) {
            low += ((const Levels *)(rows[r] + i))[0];
            high += ((const Levels *)(rows[r] + i))[1];
        }
        at[0] = low, at[1] = high;
#else
        for (int r = 0; r < n_rows; r++)
            for (int k = i; k < i + 32; k++) sums[k] += rows[r][k];
#endif
    }
    for (int i = 0; i < n / 8 * 8; i++) {
        y[i] += (float)(unit * sums[i]);
        sums[i] = 0;
    }
}

/* y += a x */
VECTORISED void vector_add_scaled(double *__restrict y, double a, const double *__restrict x,
                                  int n) {
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}

/* y[i] = the sum over r of x[indices[r, i]] */
VECTORISED void vector_gather(float *__restrict y, const float *__restrict x,
                              const int32_t *__restrict indices, int rows, int n) {
    for (int i = 0; i < n; i++) y[i] = x[indices[i]];
    for (int r = 1; r < rows; r++)
        for (int i = 0; i < n; i++) y[i] += x[indices[r * n + i]];
}

/* y[i] = the most of y[i] and, over r, x[r] + table[r, i], where n is a multiple of 8 */
VECTORISED void vector_max_plus(float *__restrict y, const float *__restrict x,
                                const float *__restrict table, int64_t rows, int64_t n) {
    for (int64_t r = 0; r < rows; r++, table += n)
        for (int64_t i = 0; i < n / 8 * 8; i++) {
            float sum = x[r] + table[i];
            y[i] = sum > y[i] ? sum : y[i];
        }
}

VECTORISED double vector_dot(const double *x, const double *y, int n) {
    double lanes[8] = {0}, total = 0;
    int i = 0;
    for (; i + 8 <= n; i += 8)
        for (int k = 0; k < 8; k++) lanes[k] += x[i + k] * y[i + k];
    for (; i < n; i++) total += x[i] * y[i];
    for (int k = 0; k < 8; k++) total += lanes[k];
    return total;
}

/* An integer that sorts as the float does. Compilers vectorise a maximum over integers only. */
static inline int32_t sortable(float x) {
    union { float real; int32_t bits; } number = {x};
    return number.bits ^ ((number.bits >> 31) & INT32_MAX);
}

/* exp(x) for x <= 0, as 2^n times a polynomial in the rest. Below -60 it is exp(-60). */
static inline float rough_exp(float x) {
    union { float real; uint32_t bits; } number = {x}, lowest = {-60.0f};
    number.bits = number.bits > lowest.bits ? lowest.bits : number.bits;
    float t = number.real * 1.44269504f;
    int32_t n = (int32_t)(t - 0.5f);
    float r = (t - n) * 0.69314718f;
    number.bits = (uint32_t)(n + 127) << 23;
    return number.real *
           (1 + r * (1 + r * (0.5f + r * (0.16666667f + r * (0.04191753f + r * 0.00836915f)))));
}

static inline float rough_tanh(float x) {
    const float e = rough_exp(-2 * fabsf(x));
    return copysignf((1 - e) / (1 + e), x);
}

/* One step of an LSTM with n units. The sums become its output, input, forget and candidate gates. */
VECTORISED void vector_lstm_step(float *__restrict sums, float *__restrict c,
                                 float *__restrict tanh_c, float *__restrict h, int64_t n) {
    for (int64_t i = 0; i < 3 * n; i++) sums[i] = 0.5f + 0.5f * rough_tanh(0.5f * sums[i]);
    for (int64_t i = 3 * n; i < 4 * n; i++) sums[i] = rough_tanh(sums[i]);
    for (int64_t i = 0; i < n; i++) {
        c[i] = sums[n + i] * sums[3 * n + i] + sums[2 * n + i] * c[i];
        h[i] = sums[i] * (tanh_c[i] = rough_tanh(c[i]));
    }
}

/* The first index of the largest of n > 0 numbers. */
VECTORISED int vector_argmax(const float *x, int n) {
    int32_t top = INT32_MIN;
    int first = n;
    for (int i = 0; i < n; i++) top = sortable(x[i]) > top ? sortable(x[i]) : top;
    for (int i = 0; i < n; i++) {
        int index = sortable(x[i]) == top ? i : n;
        first = index < first ? index : first;
    }
    return first;
}

/* The sum of exp(x[i] - top), for a `top` that no x is above. Each is right to 3 in a million. */
VECTORISED float vector_sum_exp(const float *x, float top, int n) {
    float lanes[8] = {0};
    int i = 0;
    for (; i + 8 <= n; i += 8)
        KEEP_LOOP for (int k = 0; k < 8; k++) lanes[k] += rough_exp(x[i + k] - top);
    for (; i < n; i++) lanes[0] += rough_exp(x[i] - top);
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

/* List the i where x[i] + y[i] > floor, and return how many there are. Fast when they are few. */
static inline int vector_select(const float *x, const float *y, float floor, int n, int32_t *out) {
    int i = 0, count = 0;
#if defined(__SSE2__) && defined(__GNUC__)
    while (i + 4 <= n) {
        uint64_t mask = 0;
        int base = i;
        for (; i + 4 <= n && i < base + 64; i += 4) {
            __m128 sum = _mm_add_ps(_mm_loadu_ps(x + i), _mm_loadu_ps(y + i));
            mask |= (uint64_t)_mm_movemask_ps(_mm_cmpgt_ps(sum, _mm_set1_ps(floor))) << (i - base);
        }
        for (; mask; mask &= mask - 1) out[count++] = base + __builtin_ctzll(mask);
    }
#endif
    for (; i < n; i++)
        if (x[i] + y[i] > floor) out[count++] = i;
    return count;
}

#endif
