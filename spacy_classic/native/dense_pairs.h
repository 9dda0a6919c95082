/* Products in bfloat16, for learning. See dense_sets.h.
 *
 * Two numbers that are neighbours along k are rounded to their upper 16 bits, and share a float's
 * place. One instruction multiplies two such pairs and adds in 32 bits, so the product of floats
 * does the rest, with half of k.
 */
typedef uint32_t Bits __attribute__((may_alias));

INLINED uint32_t NAMED(pair)(uint32_t first, uint32_t second) {
    return (first + 0x8000) >> 16 | ((second + 0x8000) & 0xffff0000);
}

/* Return X[m, k] as [m, (k + 1) / 2] pairs, which lie in `room` in the order that X has. */
TARGET static Strided NAMED(pair_up)(Strided X, int64_t m, int64_t k, float *room) {
    const int64_t half = (k + 1) / 2;
    const Bits *__restrict x = (const Bits *)X.at;
    Bits *__restrict out = (Bits *)room;
    const int by_rows = X.across == 1;
    const Strided pairs = {room, by_rows ? half : 1, by_rows ? 1 : m};
    if (by_rows)
        for (int64_t r = 0; r < m; r++)
            for (int64_t i = 0; i < k / 2; i++)
                out[r * half + i] = NAMED(pair)(x[r * X.down + 2 * i], x[r * X.down + 2 * i + 1]);
    else
        for (int64_t i = 0; i < k / 2; i++) {
            const Bits *first = x + 2 * i * X.across, *second = first + X.across;
            if (X.down == 1)
                for (int64_t r = 0; r < m; r++) out[i * m + r] = NAMED(pair)(first[r], second[r]);
            else
                for (int64_t r = 0; r < m; r++)
                    out[i * m + r] = NAMED(pair)(first[r * X.down], second[r * X.down]);
        }
    for (int64_t r = 0; r < m && k % 2; r++)
        out[r * pairs.down + k / 2 * pairs.across] =
            NAMED(pair)(x[r * X.down + (k - 1) * X.across], 0);
    return pairs;
}

TARGET NOT_INLINED static void NAMED(sum_pair_tile)(int rows, const Product *p, int64_t top,
                                                    const char *panel, uintptr_t ahead,
                                                    int64_t pace, float sums[][PANEL]) {
    const Strided A = {p->A.at + top * p->A.down, p->A.down, p->A.across};
    WITH_CONSTANT(rows, NAMED(sum_tile), 1, A, (const Floats *)panel, p->k, ahead, pace, sums)
}

TARGET static void NAMED(multiply_pairs)(const Product *p) {
    EACH_TILE(p, 4 * p->k, 4 * p->k * PANEL,
              NAMED(sum_pair_tile)(rows, p, top, panel, ahead, pace, sums))
}
