/* Products of vectors with a matrix M of `rows` rows, `stride` floats apart, that are n long.
 *
 * n is a multiple of 8. Sums are taken in a fixed order, as in vector.h.
 */
#ifndef SPACY_CLASSIC_PRODUCTS_H
#define SPACY_CLASSIC_PRODUCTS_H

#include "vector.h"

/* Eight floats, with y += a x and y += w x for a number a and another eight w. */
#if defined(__GNUC__)
typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
#define LANE(v, k) (v)[k]
#define ADD_SCALED(y, a, x) (y) += (a) * (x)
#define ADD_PRODUCT(y, w, x) (y) += (w) * (x)
#else
typedef struct { float at[8]; } Lanes;
#define LANE(v, k) (v).at[k]
#define ADD_SCALED(y, a, x) for (int k = 0; k < 8; k++) LANE(y, k) += (a) * LANE(x, k)
#define ADD_PRODUCT(y, w, x) for (int k = 0; k < 8; k++) LANE(y, k) += LANE(w, k) * LANE(x, k)
#endif

#define AT(pointer) (*(Lanes *)(pointer))
#define HALF_SUM(v, k) ((LANE(v, k) + LANE(v, k + 4)) + (LANE(v, k + 2) + LANE(v, k + 6)))
#define LANE_SUM(v) (HALF_SUM(v, 0) + HALF_SUM(v, 1))

/* M += a x y' */
VECTORISED void add_outer(float *__restrict M, int64_t stride, int64_t rows, int64_t n, float a,
                          const float *__restrict x, const float *__restrict y) {
    if (n <= 40) {  /* short rows are not worth a loop or a test each */
        for (int64_t i = 0; i < n; i += 8) {
            Lanes scaled = {0};
            ADD_SCALED(scaled, a, AT(y + i));
            for (int64_t r = 0; r < rows; r++) ADD_SCALED(AT(M + r * stride + i), x[r], scaled);
        }
        return;
    }
    for (int64_t r = 0; r < rows; r++, M += stride) {
        const float factor = a * x[r];
        if (factor != 0)
            for (int64_t i = 0; i < n; i += 8) ADD_SCALED(AT(M + i), factor, AT(y + i));
    }
}

/* y += a x, for vectors too short to be worth a call */
static inline void add_scaled(float *__restrict y, float a, const float *__restrict x, int64_t n) {
    for (int64_t i = 0; i < n; i += 8) ADD_SCALED(AT(y + i), a, AT(x + i));
}

/* y += a M' x */
VECTORISED void add_rows(const float *__restrict M, int64_t stride, int64_t rows, int64_t n,
                         float a, const float *__restrict x, float *__restrict y) {
    if (n > 32) {
        for (int64_t r = 0; r < rows; r++, M += stride)
            if (x[r] != 0)
                for (int64_t i = 0; i < n; i += 8) ADD_SCALED(AT(y + i), a * x[r], AT(M + i));
        return;
    }
    for (int64_t i = 0; i < n; i += 8) {  /* short rows are summed in a register */
        Lanes sum = {0};
        for (int64_t r = 0; r < rows; r++) ADD_SCALED(sum, x[r], AT(M + r * stride + i));
        ADD_SCALED(AT(y + i), a, sum);
    }
}

/* x += a M y */
VECTORISED void add_dots(const float *__restrict M, int64_t stride, int64_t rows, int64_t n,
                         float a, float *__restrict x, const float *__restrict y) {
    int64_t r = 0;
    for (; r + 4 <= rows; r += 4, M += 4 * stride) {  /* four sums that need not wait for each other */
        Lanes sums[4] = {0};
        for (int64_t i = 0; i < n; i += 8)
            for (int j = 0; j < 4; j++) ADD_PRODUCT(sums[j], AT(M + j * stride + i), AT(y + i));
#if defined(__SSE2__) && defined(__GNUC__) /* the same sums, for four rows at once */
        __m128 h[4];
        for (int j = 0; j < 4; j++) {
            const Lanes v = sums[j];
            h[j] = (__m128){v[0], v[1], v[2], v[3]} + (__m128){v[4], v[5], v[6], v[7]};
        }
        _MM_TRANSPOSE4_PS(h[0], h[1], h[2], h[3]);
        _mm_storeu_ps(x + r, _mm_loadu_ps(x + r) + a * ((h[0] + h[2]) + (h[1] + h[3])));
#else
        for (int j = 0; j < 4; j++) x[r + j] += a * LANE_SUM(sums[j]);
#endif
    }
    for (; r < rows; r++, M += stride) {
        Lanes sum = {0};
        for (int64_t i = 0; i < n; i += 8) ADD_PRODUCT(sum, AT(M + i), AT(y + i));
        x[r] += a * LANE_SUM(sum);
    }
}

#endif
