#include "vector.h"

/* A step of AdamW, as adam.py has it, which also clears the gradient. */
VECTORISED void adam_step(float *__restrict w, float *__restrict gradient, float *__restrict mean,
                          float *__restrict square, int64_t n, float scale, float rest1,
                          float rest2, float rate, float epsilon, float decay) {
    for (int64_t first = 0; first < n; first += 128) {
        const int64_t end = first + 128 < n ? first + 128 : n;
        int any = 0;
        for (int64_t i = first; i < end; i++) any |= gradient[i] != 0;
        if (!any) continue; /* as for most rows of an embedding */
        for (int64_t i = first; i < end; i++) {
            union { uint32_t bits; float real; } on = {-(uint32_t)(gradient[i] != 0) & 0x3f800000};
            const float g = scale * gradient[i];
            mean[i] += on.real * rest1 * (g - mean[i]);
            square[i] += on.real * rest2 * (g * g - square[i]);
            w[i] -= on.real * (rate * mean[i] / (sqrtf(square[i]) + epsilon) + decay * w[i]);
            gradient[i] = 0;
        }
    }
}
