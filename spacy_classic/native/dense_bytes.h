/* Products in 8 bits. See dense_sets.h.
 *
 * Each row of A and each column of B has a scale, and is rounded to integers. The processor
 * multiplies unsigned bytes by signed ones, so A's have 128 added, which `offsets` take back.
 *
 * AVX2 is twice as fast if it may add products up in 16 bits. It takes them two by two, so each of
 * a column's two sums gets half of a CHUNK: the places 0, 1, 4, 5, ... or 2, 3, 6, 7, ... The scales
 * keep every such half to a length of LONGEST, so by Cauchy and Schwarz no sum overflows. The
 * integer results are therefore exact, and the same for every instruction set.
 *
 * A packed panel is PANEL scales, and then for each CHUNK:
 *     offsets    int16[PANEL][2] for the two sums, or where sums have 32 bits int32[PANEL]
 *     weights    int8[CHUNK / 4][PANEL][4]
 */
#define LONGEST 178.0f /* rounding adds up to sqrt(32) / 2, and the square must stay below 2^15 */
#define STEPS (CHUNK / 4)

TARGET static int64_t NAMED(panel_bytes)(int64_t k) {
    return 4 * PANEL * (1 + (k + CHUNK - 1) / CHUNK * (1 + STEPS));
}

/* What 1 stands for, given the largest magnitude and the largest squared length of a half. */
INLINED float NAMED(unit)(float largest, float square) {
    const float by_size = largest / 127, by_length = sqrtf(square) / LONGEST;
    return (by_size < by_length ? by_length : by_size) + 1e-20f;
}

TARGET static void NAMED(pack_bytes)(Strided B, int64_t k, int64_t n, void *packed, float *room) {
    const int64_t padded = (k + CHUNK - 1) / CHUNK * CHUNK;
    float(*w)[PANEL] = (float(*)[PANEL])room;
    memset(w[k], 0, (padded - k) * sizeof w[0]);
    for (int64_t left = 0; left < n; left += PANEL, B.at += PANEL * B.across) {
        NAMED(pack)(B, k, SMALLER(PANEL, n - left), room);
        /* The sum of a pair of products saturates, so it is the pair that must keep to 127. */
        float pair[PANEL] = {0}, square[PANEL] = {0}, factor[PANEL], *units = (float *)packed;
        for (int64_t half = 0; half < padded; half += half % CHUNK ? CHUNK - 2 : 2) {
            float sum[PANEL] = {0};
            for (int64_t i = half; i < half + CHUNK - 2; i += 4)
                KEEP_LOOP EACH(j, PANEL) {
                    const float size = fabsf(w[i][j]) + fabsf(w[i + 1][j]);
                    pair[j] = size > pair[j] ? size : pair[j];
                    sum[j] += w[i][j] * w[i][j] + w[i + 1][j] * w[i + 1][j];
                }
            KEEP_LOOP EACH(j, PANEL) square[j] = sum[j] > square[j] ? sum[j] : square[j];
        }
        EACH(j, PANEL) factor[j] = 1 / (units[j] = NAMED(unit)(pair[j], square[j]));
        uint32_t *out = (uint32_t *)packed + PANEL;
        for (int64_t top = 0; top < padded; top += CHUNK, out += (1 + STEPS) * PANEL) {
            uint32_t sums[2][PANEL] = {{0}};
            memset(out, 0, 4 * (1 + STEPS) * PANEL);
            EACH(i, CHUNK)
                KEEP_LOOP EACH(j, PANEL) {
                    const uint32_t level = (uint32_t)(int32_t)(w[top + i][j] * factor[j] + 128.5f) - 128;
                    out[(1 + i / 4) * PANEL + j] |= (level & 255) << 8 * (i % 4);
                    sums[i / 2 % 2][j] -= 128 * level;
                }
#ifdef ADD_WIDENED
            EACH(j, PANEL) out[j] = (sums[0][j] & 65535) | sums[1][j] << 16;
#else
            EACH(j, PANEL) out[j] = sums[0][j] + sums[1][j];
#endif
        }
        packed = out;
    }
}

INLINED float NAMED(longest_half)(const float *x) {
    float lanes[8] = {0};
    EACH(i, CHUNK / 8) KEEP_LOOP EACH(j, 8) lanes[j] = MUL_ADD(x[8 * i + j], x[8 * i + j], lanes[j]);
    const float even = (lanes[0] + lanes[4]) + (lanes[1] + lanes[5]);
    const float odd = (lanes[2] + lanes[6]) + (lanes[3] + lanes[7]);
    return even < odd ? odd : even;
}

/* Round a row of A to bytes, and return its scale. */
INLINED float NAMED(round_row)(uint8_t *__restrict levels, const float *__restrict x, int64_t k) {
    union { int32_t bits; float real; } largest = {0};
    float square = 0, last[CHUNK];
    for (int64_t i = 0; i < k; i++) {
        const int32_t size = sortable(fabsf(x[i]));
        largest.bits = size > largest.bits ? size : largest.bits;
    }
    for (int64_t i = 0; i < k; i += CHUNK) {
        const float *chunk = x + i;
        if (k - i < CHUNK) {
            memset(levels + i, 128, CHUNK);
            chunk = (const float *)memcpy(memset(last, 0, sizeof last), chunk, 4 * (k - i));
        }
        const float half = NAMED(longest_half)(chunk);
        square = half > square ? half : square;
    }
    const float unit = NAMED(unit)(largest.real, square), factor = 1 / unit;
    for (int64_t i = 0; i < k; i++) levels[i] = (uint8_t)(int32_t)MUL_ADD(x[i], factor, 128.5f);
    return unit;
}

INLINED void NAMED(sum_byte_tile)(int rows, const uint8_t *levels, const float *units,
                                  int64_t padded, const char *panel, uintptr_t ahead, int64_t pace,
                                  float sums[][PANEL]) {
    typedef int32_t Four __attribute__((may_alias));
    typedef int32_t Integers __attribute__((vector_size(4 * LANES), may_alias));
    const Bytes *w = (const Bytes *)panel + VECTORS;
    Bytes totals[ROWS][VECTORS], held[ROWS][VECTORS];
    UNROLLED EACH(r, rows) UNROLLED EACH(v, VECTORS) totals[r][v] = held[r][v] = SPREAD(0);
#ifndef ADD_WIDENED
    Integers offsets[VECTORS] = {{0}};
#endif
    for (int64_t top = 0; top < padded; top += CHUNK) {
#ifdef ADD_WIDENED
        UNROLLED EACH(r, rows) UNROLLED EACH(v, VECTORS) held[r][v] = w[v];
#else
        UNROLLED EACH(v, VECTORS) offsets[v] += (Integers)w[v];
#endif
        w += VECTORS;
        PARTLY_UNROLLED
        for (int step = 0; step < STEPS; step++, w += VECTORS, levels += 4, ahead += pace) {
            prefetch((const void *)ahead);
            UNROLLED EACH(r, rows) {
                const Bytes a = SPREAD(*(const Four *)(levels + r * padded));
                UNROLLED EACH(v, VECTORS) ADD_BYTES(held[r][v], a, w[v]);
            }
        }
#ifdef ADD_WIDENED
        UNROLLED EACH(r, rows) UNROLLED EACH(v, VECTORS) totals[r][v] = ADD_WIDENED(totals[r][v], held[r][v]);
        __asm__("" : "+m"(totals)); /* the registers are all taken */
#endif
    }
    UNROLLED EACH(r, rows)
        UNROLLED EACH(v, VECTORS) {
#ifndef ADD_WIDENED
            totals[r][v] = (Bytes)((Integers)held[r][v] + offsets[v]);
#endif
            const Floats whole = __builtin_convertvector((Integers)totals[r][v], Floats);
            ((Floats *)sums[r])[v] = whole * units[r] * ((const Floats *)panel)[v];
        }
}

TARGET NOT_INLINED static void NAMED(sum_any_byte_tile)(int rows, const uint8_t *levels,
                                                        const float *units, int64_t padded,
                                                        const char *panel, uintptr_t ahead,
                                                        int64_t pace, float sums[][PANEL]) {
    WITH_CONSTANT(rows, NAMED(sum_byte_tile), levels, units, padded, panel, ahead, pace, sums)
}

/* A's rows must be contiguous, and B aligned to 64 bytes. */
TARGET static void NAMED(multiply_bytes)(const Product *p, void *room) {
    const int64_t padded = (p->k + CHUNK - 1) / CHUNK * CHUNK, size = NAMED(panel_bytes)(p->k);
    uint8_t *levels = (uint8_t *)room;
    float *units = (float *)(levels + p->m * padded);
    for (int64_t r = 0; r < p->m; r++)
        units[r] = NAMED(round_row)(levels + r * padded, p->A.at + r * p->A.down, p->k);
    EACH_TILE(p, padded, size,
              NAMED(sum_any_byte_tile)(rows, levels + top * padded, units + top, padded, panel,
                                       ahead, pace, sums))
}
