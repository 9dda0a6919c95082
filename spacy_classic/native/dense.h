/* The kernels of the networks on a CPU. dense_sets.h builds them once for each instruction set.
 *
 * A matrix B of k rows and n columns is packed into panels of `panel` columns, which a product then
 * reads in one sweep. A row of a result never depends on the rows beside it, and all the sets that
 * have fused multiply-add give the same bits.
 */
#ifndef SPACY_CLASSIC_DENSE_H
#define SPACY_CLASSIC_DENSE_H

#include <stdint.h>

enum { IDENTITY, RELU, GELU };
#define CHUNK 64 /* 8-bit rows are padded to a multiple of this */

/* A matrix whose item (i, j) is at[i * down + j * across] */
typedef struct {
    const float *at;
    int64_t down, across;
} Strided;

/* C = activation(A B + bias) for m rows, or with `adds` C += A B. The bias may be NULL. */
typedef struct {
    float *C;
    int64_t down;
    Strided A;
    const void *B;
    int64_t m, k, n;
    const float *bias;
    int activation, adds;
} Product;

typedef struct {
    const char *name;
    int64_t panel;
    void (*pack)(Strided B, int64_t k, int64_t n, float *packed);
    void (*multiply)(const Product *product);

    /* The 8-bit twins, which are NULL where they would be no faster. Packing needs room for one
     * panel of floats of padded length, and a product for m padded rows and a float with each. */
    int64_t (*panel_bytes)(int64_t k);
    void (*pack_bytes)(Strided B, int64_t k, int64_t n, void *packed, float *room);
    void (*multiply_bytes)(const Product *product, void *room);

    /* The twins in bfloat16, or NULL. They also need HAS_BFLOAT16. Both factors are paired. */
    Strided (*pair_up)(Strided X, int64_t m, int64_t k, float *room);
    void (*multiply_pairs)(const Product *product);

    void (*softmax)(float *x, float scale, int64_t n);
    void (*softmax_back)(float *d, const float *p, float scale, int64_t n);
    void (*gelu)(float *y, float *z, const float *bias, int64_t n);
    float (*normalize)(float *y, float *unit, const float *x, const float *residual,
                       const float *gain, const float *bias, float epsilon, int64_t n);
    void (*normalize_back)(float *d_x, float *d_gain, float *d_bias, const float *d_y,
                           const float *unit, const float *gain, float scale, int64_t n);
    void (*attend_once)(float *y, const float *query, Strided K, Strided V, int64_t n, int64_t d,
                        float scale, float *p);
} Kernels;

#endif
