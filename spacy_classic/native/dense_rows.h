/* The elementwise steps of the networks, each in one pass over a row. See dense_sets.h. */

/* The sum of x[i] y[i], or without y that of x[i], in an order that no vector width changes. */
INLINED float NAMED(total)(const float *x, const float *y, int64_t n) {
    float lanes[16] = {0};
    int64_t i = 0;
    for (; i + 16 <= n; i += 16)
        KEEP_LOOP EACH(j, 16) lanes[j] = MUL_ADD(x[i + j], y ? y[i + j] : 1.0f, lanes[j]);
    float rest = 0;
    for (; i < n; i++) rest = MUL_ADD(x[i], y ? y[i] : 1.0f, rest);
    KEEP_LOOP EACH(j, 8) lanes[j] += lanes[j + 8];
    KEEP_LOOP EACH(j, 4) lanes[j] += lanes[j + 4];
    return rest + ((lanes[0] + lanes[2]) + (lanes[1] + lanes[3]));
}

/* The normal distribution's mass above t >= 0, to 2e-7 (Abramowitz and Stegun, 26.2.19). */
INLINED float NAMED(upper_tail)(float t) {
    float p = MUL_ADD(t, 0.0000053830f, 0.0000488906f);
    p = MUL_ADD(t, p, 0.0000380036f);
    p = MUL_ADD(t, p, 0.0032776263f);
    p = MUL_ADD(t, p, 0.0211410061f);
    p = MUL_ADD(t, p, 0.0498673470f);
    p = MUL_ADD(t, p, 1.0f);
    p *= p, p *= p, p *= p, p *= p;
    return 0.5f / p;
}

/* z Phi(z) */
INLINED float NAMED(gelu_of)(float z) {
    const float t = fabsf(z);
    return MUL_ADD(-t, NAMED(upper_tail)(t), above_zero(z));
}

/* y = gelu(z + bias), and z becomes the slope there */
TARGET static void NAMED(gelu)(float *__restrict y, float *__restrict z,
                               const float *__restrict bias, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        const float x = z[i] + bias[i], below = 0.5f + copysignf(0.5f - NAMED(upper_tail)(fabsf(x)), x);
        y[i] = x * below;
        z[i] = MUL_ADD(0.39894228f * x, rough_exp(-0.5f * x * x), below);
    }
}

/* x = softmax(scale x), for a scale above 0 and n > 0 */
TARGET static void NAMED(softmax)(float *x, float scale, int64_t n) {
    union { int32_t bits; float real; } top = {INT32_MIN};
    for (int64_t i = 0; i < n; i++) top.bits = sortable(x[i]) > top.bits ? sortable(x[i]) : top.bits;
    top.bits = sortable(top.real);
    for (int64_t i = 0; i < n; i++) x[i] = rough_exp(scale * (x[i] - top.real));
    const float share = 1 / NAMED(total)(x, NULL, n);
    for (int64_t i = 0; i < n; i++) x[i] *= share;
}

/* y[d] = the attention of one query to n > 0 keys, which are not worth packing. p has room for n. */
TARGET static void NAMED(attend_once)(float *__restrict y, const float *query, Strided K, Strided V,
                                      int64_t n, int64_t d, float scale, float *p) {
    for (int64_t j = 0; j < n; j++) p[j] = NAMED(total)(query, K.at + j * K.down, d);
    NAMED(softmax)(p, scale, n);
    memset(y, 0, d * sizeof(float));
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < d; i++) y[i] = MUL_ADD(p[j], V.at[j * V.down + i], y[i]);
}

/* Turn d from the gradient of p = softmax(scale x) into that of x. */
TARGET static void NAMED(softmax_back)(float *__restrict d, const float *__restrict p, float scale,
                                       int64_t n) {
    const float expected = NAMED(total)(d, p, n);
    for (int64_t i = 0; i < n; i++) d[i] = scale * p[i] * (d[i] - expected);
}

/* unit = (x + residual - their mean) scale, with a variance of 1, and y = gain unit + bias.
 * Return the scale. The residual may be NULL or y. `unit` may be y, or with a residual x. */
TARGET static float NAMED(normalize)(float *y, float *unit, const float *x, const float *residual,
                                     const float *gain, const float *bias, float epsilon,
                                     int64_t n) {
    if (residual) for (int64_t i = 0; i < n; i++) unit[i] = x[i] + residual[i];
    else memcpy(unit, x, n * sizeof(float));
    const float mean = NAMED(total)(unit, NULL, n) / n;
    for (int64_t i = 0; i < n; i++) unit[i] -= mean;
    const float scale = 1 / sqrtf(NAMED(total)(unit, unit, n) / n + epsilon);
    if (y == unit) {
        for (int64_t i = 0; i < n; i++) y[i] = MUL_ADD(y[i] * scale, gain[i], bias[i]);
        return scale;
    }
    for (int64_t i = 0; i < n; i++) y[i] = MUL_ADD(unit[i] *= scale, gain[i], bias[i]);
    return scale;
}

/* Set the gradient of `normalize`'s x, and add to those of its gain and bias. */
TARGET static void NAMED(normalize_back)(float *__restrict d_x, float *__restrict d_gain,
                                         float *__restrict d_bias, const float *__restrict d_y,
                                         const float *__restrict unit, const float *__restrict gain,
                                         float scale, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        d_gain[i] = MUL_ADD(d_y[i], unit[i], d_gain[i]);
        d_bias[i] += d_y[i];
        d_x[i] = d_y[i] * gain[i];
    }
    const float mean = NAMED(total)(d_x, NULL, n) / n, along = NAMED(total)(d_x, unit, n) / n;
    for (int64_t i = 0; i < n; i++) d_x[i] = scale * (d_x[i] - MUL_ADD(unit[i], along, mean));
}
