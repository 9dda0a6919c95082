"""The fused elementwise steps on a CPU, each in one pass. cuda.py has their twins for a GPU."""

from libc.stdint cimport int64_t

from ..native._matrices cimport kernels


cdef extern from "adam.h" nogil:
    void adam_step(
        float* w, float* gradient, float* mean, float* square, int64_t n, float scale, float rest1,
        float rest2, float rate, float epsilon, float decay,
    )


cdef inline int check(bint fits) except -1:
    if not fits:
        raise ValueError("the arrays do not fit each other")
    return 0


cdef inline bint alike(const float[:, ::1] X, const float[:, ::1] Y) noexcept:
    return X.shape[0] == Y.shape[0] and X.shape[1] == Y.shape[1]


def gelu(const float[::1] bias, float[:, ::1] Z, float[:, ::1] Y):
    """Fill in Y = gelu(Z + bias), and replace Z by the slope there."""
    cdef int64_t i, n = bias.shape[0]
    check(alike(Y, Z) and Z.shape[1] == n)
    with nogil:
        for i in range(Z.shape[0]):
            kernels().gelu(&Y[i, 0], &Z[i, 0], &bias[0], n)


def softmax(float[:, ::1] X):
    """Turn each row into probabilities."""
    cdef int64_t i
    with nogil:
        for i in range(X.shape[0] if X.shape[1] else 0):
            kernels().softmax(&X[i, 0], 1, X.shape[1])


def normalize(
    const float[:, ::1] X, const float[:, ::1] residual, const float[::1] gain,
    const float[::1] bias, float epsilon, float[:, ::1] Y, float[:, ::1] unit, float[::1] scales,
):
    """Fill in Y, the layer norm of X and any residual, and what its gradient needs.

    `unit` is Y before the gain and the bias, and may be Y itself.
    """
    cdef int64_t i, n = X.shape[1]
    cdef bint adds = residual is not None
    cdef const float* added = NULL
    check(alike(X, Y) and alike(X, unit) and (not adds or alike(X, residual)))
    check(gain.shape[0] == bias.shape[0] == n and scales.shape[0] == X.shape[0])
    with nogil:
        for i in range(X.shape[0]):
            if adds:
                added = &residual[i, 0]
            scales[i] = kernels().normalize(
                &Y[i, 0], &unit[i, 0], &X[i, 0], added, &gain[0], &bias[0], epsilon, n
            )


def normalize_back(
    const float[:, ::1] dY, const float[:, ::1] unit, const float[::1] scales,
    const float[::1] gain, float[:, ::1] dX, float[::1] d_gain, float[::1] d_bias,
):
    """Fill in the gradient of `normalize`'s X, and add to those of its gain and bias."""
    cdef int64_t i, n = dY.shape[1]
    check(alike(dY, unit) and alike(dY, dX) and scales.shape[0] == dY.shape[0])
    check(gain.shape[0] == d_gain.shape[0] == d_bias.shape[0] == n)
    with nogil:
        for i in range(dY.shape[0]):
            kernels().normalize_back(
                &dX[i, 0], &d_gain[0], &d_bias[0], &dY[i, 0], &unit[i, 0], &gain[0], scales[i], n
            )


def adam(
    float scale, float rest1, float rest2, float rate, float epsilon, float decay,
    float[::1] w, float[::1] gradient, float[::1] mean, float[::1] square,
):
    """Take a step of AdamW, and clear the gradient."""
    cdef int64_t n = w.shape[0]
    check(gradient.shape[0] == mean.shape[0] == square.shape[0] == n)
    with nogil:
        adam_step(
            &w[0], &gradient[0], &mean[0], &square[0], n, scale, rest1, rest2, rate, epsilon, decay
        )
