/* Products of floats. See dense_sets.h. A packed panel is float[k][PANEL], padded with zeros. */

TARGET static void NAMED(pack)(Strided B, int64_t k, int64_t n, float *__restrict packed) {
    for (int64_t left = 0; left < n; left += PANEL, packed += k * PANEL) {
        const float *from = B.at + left * B.across;
        const int width = (int)SMALLER(n - left, PANEL);
        if (width < PANEL) memset(packed, 0, k * PANEL * sizeof(float));
        if (B.across == 1 && width == PANEL)
            for (int64_t i = 0; i < k; i++)
                memcpy(packed + i * PANEL, from + i * B.down, PANEL * sizeof(float));
        else
            for (int64_t top = 0; top < k; top += 64)
                EACH(j, width)
                    for (int64_t i = top; i < SMALLER(k, top + 64); i++)
                        packed[i * PANEL + j] = from[i * B.down + j * B.across];
    }
}

INLINED void NAMED(write_columns)(int width, int rows, const Product *p, int64_t top, int64_t left,
                                  float (*__restrict sums)[PANEL]) {
    static const float zeros[PANEL];
    const float *__restrict b = p->bias ? p->bias + left : zeros;
    EACH(r, rows) {
        float *__restrict y = p->C + (top + r) * p->down + left;
        const float *z = sums[r];
        if (p->adds) KEEP_LOOP EACH(j, width) y[j] += z[j];
        else if (p->activation == GELU) KEEP_LOOP EACH(j, width) y[j] = NAMED(gelu_of)(z[j] + b[j]);
        else if (p->activation == RELU) KEEP_LOOP EACH(j, width) y[j] = above_zero(z[j] + b[j]);
        else KEEP_LOOP EACH(j, width) y[j] = z[j] + b[j];
    }
}

/* Finish the part of C that begins at (top, left), from its sums. */
TARGET static void NAMED(write_tile)(int rows, const Product *p, int64_t top, int64_t left,
                                     float sums[][PANEL]) {
    if (p->n - left >= PANEL) NAMED(write_columns)(PANEL, rows, p, top, left, sums);
    else NAMED(write_columns)((int)(p->n - left), rows, p, top, left, sums);
}

/* Go through C in tiles of at most ROWS rows and one panel. Meanwhile each tile fetches its share
 * of the next panel from memory, which is what a product with few rows would wait for. */
#define EACH_TILE(p, row_bytes, panel_bytes, statement)                                            \
    const int64_t blocks = 1 + p->m * (row_bytes) / BLOCK_BYTES;                                   \
    const int64_t height = ((p->m + blocks - 1) / blocks + ROWS - 1) / ROWS * ROWS;                \
    for (int64_t first = 0; first < p->m; first += height) {                                       \
        const int64_t m = SMALLER(height, p->m - first), tiles = (m + ROWS - 1) / ROWS;            \
        const int64_t fewest = m / tiles, taller = m % tiles, share = (panel_bytes) / tiles;       \
        const int64_t pace = (4 * PANEL + tiles - 1) / tiles;                                      \
        const char *panel = (const char *)p->B;                                                    \
        for (int64_t left = 0; left < p->n; left += PANEL, panel += (panel_bytes))                 \
            for (int64_t tile = 0, top = first; tile < tiles; tile++) {                            \
                const int rows = (int)fewest + (tile < taller);                                    \
                const uintptr_t ahead = (uintptr_t)panel + (panel_bytes) + tile * share;           \
                float sums[ROWS][PANEL];                                                           \
                statement;                                                                         \
                NAMED(write_tile)(rows, p, top, left, sums);                                       \
                top += rows;                                                                       \
            }                                                                                      \
    }

INLINED void NAMED(sum_tile)(int rows, int paired, Strided A, const Floats *panel, int64_t k,
                             uintptr_t ahead, int64_t pace, float sums[][PANEL]) {
    const Floats zeros = {0};
    Floats held[ROWS][VECTORS];
    UNROLLED EACH(r, rows) UNROLLED EACH(v, VECTORS) held[r][v] = zeros;
    PARTLY_UNROLLED
    for (int64_t i = 0; i < k; i++, panel += VECTORS, A.at += A.across, ahead += pace) {
        prefetch((const void *)ahead);
        UNROLLED EACH(r, rows)
            UNROLLED EACH(v, VECTORS) {
#ifdef ADD_PAIRS
                if (paired) ADD_PAIRS(held[r][v], A.at[r * A.down], panel[v]);
#endif
                if (!paired) ADD_TIMES(held[r][v], A.at[r * A.down], panel[v]);
            }
    }
    UNROLLED EACH(r, rows) UNROLLED EACH(v, VECTORS) ((Floats *)sums[r])[v] = held[r][v];
}

TARGET NOT_INLINED static void NAMED(sum_any_tile)(int rows, const Product *p, int64_t top,
                                                   const char *panel, uintptr_t ahead, int64_t pace,
                                                   float sums[][PANEL]) {
    const Strided A = {p->A.at + top * p->A.down, p->A.down, p->A.across};
    WITH_CONSTANT(rows, NAMED(sum_tile), 0, A, (const Floats *)panel, p->k, ahead, pace, sums)
}

TARGET static void NAMED(multiply)(const Product *p) {
    EACH_TILE(p, 4 * p->k, 4 * p->k * PANEL,
              NAMED(sum_any_tile)(rows, p, top, panel, ahead, pace, sums))
}
