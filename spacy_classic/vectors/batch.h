/* One step of negative sampling for eight examples that share their negatives (Ji et al. 2016).
 *
 * Example i has the hidden vector h[i] and the target's vector t[i], and v[j] are the negatives'.
 * All are n floats long, a multiple of 8. Sums are taken in a fixed order, as in vector.h.
 */
#ifndef SPACY_CLASSIC_BATCH_H
#define SPACY_CLASSIC_BATCH_H

#include "products.h"

#define BATCH 8
#define EACH(i) for (int i = 0; i < BATCH; i++)

/* out = some lanes of a and b, plus others of them. Compilers turn these into shuffles. */
#define PICK(a, b, p, q, r, s, t, u, v, w) \
    {LANE(a, p), LANE(a, q), LANE(b, r), LANE(b, s), LANE(a, t), LANE(a, u), LANE(b, v), LANE(b, w)}
#define HALF(v, k) LANE(v, k), LANE(v, k + 1), LANE(v, k + 2), LANE(v, k + 3)
#define ADD_NEIGHBOURS(out, a, b)                                                                 \
    Lanes out = PICK(a, b, 0, 2, 0, 2, 4, 6, 4, 6), out##_ = PICK(a, b, 1, 3, 1, 3, 5, 7, 5, 7); \
    ADD_SCALED(out, 1.0f, out##_)

/* out[i] = the sum of the lanes of s[i] */
static inline void sum_each(float *out, const Lanes *s) {
    ADD_NEIGHBOURS(s01, s[0], s[1]);
    ADD_NEIGHBOURS(s23, s[2], s[3]);
    ADD_NEIGHBOURS(s45, s[4], s[5]);
    ADD_NEIGHBOURS(s67, s[6], s[7]);
    ADD_NEIGHBOURS(first, s01, s23);
    ADD_NEIGHBOURS(last, s45, s67);
    Lanes low = {HALF(first, 0), HALF(last, 0)}, high = {HALF(first, 4), HALF(last, 4)};
    ADD_SCALED(low, 1.0f, high);
    AT(out) = low;
}

/* x[0, i] = -h[i] . t[i] and x[1 + j, i] = h[i] . v[j]: the log odds of each wrong answer. */
VECTORISED void batch_scores(float *__restrict x, float *const *h, float *const *t,
                             float *const *v, int negatives, int64_t n) {
    Lanes targets[BATCH] = {0};
    for (int64_t c = 0; c < n; c += 8) EACH(i) ADD_PRODUCT(targets[i], AT(h[i] + c), AT(t[i] + c));
    sum_each(x, targets);
    EACH(i) x[i] = -x[i];
    for (int j = 0; j < negatives; j++) {
        Lanes sums[BATCH] = {0};
        for (int64_t c = 0; c < n; c += 8)
            EACH(i) ADD_PRODUCT(sums[i], AT(h[i] + c), AT(v[j] + c));
        sum_each(x + BATCH * (1 + j), sums);
    }
}

/* x = 1 / (1 + exp(-x)), to five digits, with x held within 15 of 0. */
VECTORISED void batch_sigmoids(float *__restrict x, int n) {
    for (int i = 0; i < n; i++) x[i] = x[i] > 15 ? 15 : x[i];
    for (int i = 0; i < n; i++) x[i] = x[i] < -15 ? -15 : x[i];
    for (int i = 0; i < n; i++) {
        const float z = x[i] * (-1.0f / 64);
        float e = 1 + z * (1 + z * (0.5f + z * (1.0f / 6 + z * (1.0f / 24 + z * (1.0f / 120)))));
        for (int square = 0; square < 6; square++) e *= e;
        x[i] = 1 / (1 + e);
    }
}

/* With the steps g, laid out as x is: dh[i] += g[0, i] t[i] + the sum of g[1 + j, i] v[j], and if
 * the outputs `learn`, t[i] += g[0, i] h[i] and v[j] += the sum of g[1 + j, i] h[i].
 * dh[i] may be h[i]. */
VECTORISED void batch_update(const float *__restrict g, float *const *h, float *const *dh,
                             float *const *t, float *const *v, int negatives, int64_t n,
                             int learn) {
    for (int64_t c = 0; c < n; c += 8) {
        Lanes hidden[BATCH], change[BATCH] = {0};
        EACH(i) {
            hidden[i] = AT(h[i] + c);
            ADD_SCALED(change[i], g[i], AT(t[i] + c));
            if (learn) ADD_SCALED(AT(t[i] + c), g[i], hidden[i]);
        }
        for (int j = 0; j < negatives; j++) {
            const float *steps = g + BATCH * (1 + j);
            const Lanes old = AT(v[j] + c);
            Lanes sums[2] = {old};
            EACH(i) {
                ADD_SCALED(change[i], steps[i], old);
                ADD_SCALED(sums[i % 2], steps[i], hidden[i]);
            }
            ADD_SCALED(sums[0], 1.0f, sums[1]);
            if (learn) AT(v[j] + c) = sums[0];
        }
        EACH(i) ADD_SCALED(AT(dh[i] + c), 1.0f, change[i]);
    }
}

#endif
