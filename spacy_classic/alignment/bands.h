/* Sums over the diagonals of a band matrix. Row r of A starts at A + r a, and n is a multiple of 8. */
#ifndef SPACY_CLASSIC_BANDS_H
#define SPACY_CLASSIC_BANDS_H

#include "products.h"

/* y[i] += the sum over r of A[r][i] B[r][i] */
VECTORISED void add_band_sums(const float *A, int64_t a, const float *B, int64_t b, int64_t rows,
                              int64_t n, float *__restrict y) {
    for (int64_t i = 0; i < n; i += 8) {
        Lanes even = {0}, odd = {0};
        for (int64_t r = 0; r < rows; r += 2) {
            ADD_PRODUCT(even, AT(A + r * a + i), AT(B + r * b + i));
            ADD_PRODUCT(odd, AT(A + (r + 1) * a + i), AT(B + (r + 1) * b + i));
        }
        ADD_SCALED(even, 1.0f, odd);
        ADD_SCALED(AT(y + i), 1.0f, even);
    }
}

/* A[r][i] += x[i] y[i + r] */
VECTORISED void add_band(float *__restrict A, int64_t a, int64_t rows, int64_t n, const float *x,
                         const float *y) {
    for (int64_t i = 0; i < n; i += 8)
        for (int64_t r = 0; r < rows; r++) ADD_PRODUCT(AT(A + r * a + i), AT(x + i), AT(y + i + r));
}

/* The sum of x[i] y[i] */
VECTORISED float dot(const float *x, const float *y, int64_t n) {
    Lanes sum = {0};
    for (int64_t i = 0; i < n; i += 8) ADD_PRODUCT(sum, AT(x + i), AT(y + i));
    return LANE_SUM(sum);
}

#endif
