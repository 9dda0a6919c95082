"""The posteriors of IBM Models 1 and 2, whose links are independent, and agreement between two."""

from libc.math cimport exp, fabs, log
from libc.stdint cimport int64_t

from ._grid cimport TINY, Grid, clear_null, grid

import numpy as np


cdef inline double weigh(float* p, Grid g, const double* prior) noexcept nogil:
    """Multiply one generated word's t by the prior of each link, and return the sum."""
    cdef int64_t i
    cdef double total = 0
    for i in range(g.l + 1):
        p[i * g.i_step] = prior[i] * (p[i * g.i_step] + TINY)
        total += p[i * g.i_step]
    return total


def model1_posteriors(
    float[::1] p, const int64_t[:, ::1] starts, int direction, bint has_null=True
):
    """Replace p[cell] = t(generated word j | given word i) with that link's posterior in Model 1.

    For l given words and m generated ones, each link has the prior 1 / (l + 1), or 1 / l without
    the null word, and this takes O(l m). Return each pair's log likelihood.
    """
    cdef double[::1] likelihoods = np.zeros(starts.shape[0] - 1)
    cdef double[::1] prior = np.empty(np.diff(starts, axis=0)[:, direction].max(initial=0))
    cdef int64_t s, i, j, c
    cdef double total
    cdef Grid g
    with nogil:
        for s in range(starts.shape[0] - 1):
            g = grid(starts, s, direction)
            for i in range(g.l + 1):
                prior[i] = 1.0 / (g.l + has_null)
            prior[0] *= has_null
            for j in range(1, g.m + 1):
                c = g.first + j * g.j_step
                total = weigh(&p[c], g, &prior[0])
                for i in range(g.l + 1):
                    p[c + i * g.i_step] *= <float>(1 / total)
                likelihoods[s] += log(total)
            clear_null(&p[0], g)
    return np.asarray(likelihoods)


def model2_posteriors(
    float[::1] p, const int64_t[:, ::1] starts, int direction, double null, double tension,
    const int64_t[::1] places, const float[::1] table,
):
    """Replace p[cell] with that link's posterior in Model 2, in O(l m). The prior of a link is

        table[places[s] + its cell in the pair]                     if the pair has a place
        null for i = 0, and (1 - null) exp(-tension h) / Z          with h = |i / l - j / m|

    Return each pair's log likelihood, and the sums over the generated words, weighted by their
    chance of a link, of the posterior mean of h, its prior mean, and its prior variance.
    """
    cdef double[::1] likelihoods = np.zeros(starts.shape[0] - 1), moments = np.zeros(3)
    cdef int64_t s, i, j, c, longest = np.diff(starts, axis=0)[:, direction].max(initial=0)
    cdef double[::1] prior = np.empty(longest), falling = np.empty(longest)
    cdef double[::1] rising = np.empty(longest), h = np.zeros(longest)
    cdef double total, z, mean, square, found, down, up
    cdef Grid g
    with nogil:
        for s in range(starts.shape[0] - 1):
            g = grid(starts, s, direction)
            for i in range(g.l + 1):
                falling[i] = exp(-tension * i / g.l)
                rising[i] = 1 / falling[i]
            for j in range(1, g.m + 1):
                c, z, mean, square, found = j * g.j_step, 1, 0, 0, 0
                if places[s] >= 0:
                    for i in range(g.l + 1):
                        prior[i] = table[places[s] + c + i * g.i_step]
                else:
                    down, up, z = exp(-tension * j / g.m), exp(tension * j / g.m), 0
                    for i in range(1, g.l + 1):
                        h[i] = fabs(i * (1.0 / g.l) - j * (1.0 / g.m))
                        prior[i] = min(falling[i] * up, rising[i] * down)
                        z, mean = z + prior[i], mean + prior[i] * h[i]
                        square += prior[i] * h[i] * h[i]
                    mean, square, z = mean / z, square / z, z / (1 - null)
                    prior[0] = null * z
                c += g.first
                total = weigh(&p[c], g, &prior[0])
                for i in range(g.l + 1):
                    p[c + i * g.i_step] *= <float>(1 / total)
                    found += p[c + i * g.i_step] * h[i]
                likelihoods[s] += log(total / z)
                moments[0] += found
                moments[1] += (1 - p[c]) * mean
                moments[2] += (1 - p[c]) * (square - mean * mean)
            clear_null(&p[0], g)
    return np.asarray(likelihoods), np.asarray(moments)


def agree(float[:, ::1] p, const int64_t[:, ::1] starts):
    """Give both directions the product of their posteriors, and the null words what is left."""
    cdef int64_t s, i, j
    cdef float* nulls
    cdef float* forward
    cdef float* reverse
    cdef float total
    cdef Grid g
    with nogil:
        for s in range(starts.shape[0] - 1):
            g = grid(starts, s, 0)
            nulls = &p[0, g.first]
            for j in range(1, g.m + 1):
                nulls[j] = 1
            for i in range(1, g.l + 1):
                forward, reverse, total = nulls + i * g.i_step, &p[1, g.first + i * g.i_step], 0
                for j in range(1, g.m + 1):
                    forward[j] = reverse[j] = forward[j] * reverse[j]
                    nulls[j] = max(nulls[j] - forward[j], 0)
                for j in range(1, g.m + 1):
                    total += forward[j]
                reverse[0] = max(1 - total, 0)
