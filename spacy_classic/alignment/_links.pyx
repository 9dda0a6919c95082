"""From posteriors to links. A mark is a byte for each cell, as _table.pyx lays them out."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdio cimport snprintf

from ._grid cimport Grid, clear_null, grid

import numpy as np


def likeliest(const float[::1] p, const int64_t[:, ::1] starts, int direction):
    """Mark each generated word's likeliest link, unless it is null. Ties go to the first."""
    result = np.zeros(p.shape[0], bool)
    cdef uint8_t[::1] marks = result
    cdef int64_t s, i, j, c, best
    cdef Grid g
    with nogil:
        for s in range(starts.shape[0] - 1):
            g = grid(starts, s, direction)
            for j in range(1, g.m + 1):
                best = c = g.first + j * g.j_step
                for i in range(1, g.l + 1):
                    if p[c + i * g.i_step] > p[best]:
                        best = c + i * g.i_step
                marks[best] = best != c
    return result


def clear_nulls(float[::1] p, const int64_t[:, ::1] starts):
    """Set the cells of both null words to 0."""
    cdef int64_t s
    for s in range(starts.shape[0] - 1):
        clear_null(&p[0], grid(starts, s, 0))
        clear_null(&p[0], grid(starts, s, 1))


def grow(
    const uint8_t[::1] forward, const uint8_t[::1] reverse, const int64_t[:, ::1] starts, int final
):
    """Mark the links of grow-diag (Koehn, Och and Marcu 2003), from intersection towards union.

    A link is added if it touches one that is there, and one of its words has none. At last each
    direction's links are added where at least `final` of their words have none: 1, 2, or never.
    """
    result = np.bitwise_and(forward, reverse).view(bool)
    cdef uint8_t[::1] marks = result
    cdef uint8_t[:, ::1] free = np.empty((2, np.diff(starts, axis=0)[:, :2].max(initial=1)), bool)
    cdef int64_t s, i, j, c
    cdef int side
    cdef bint growing, offered
    cdef Grid g
    with nogil:
        for s in range(starts.shape[0] - 1):
            g = grid(starts, s, 0)
            free[0, :g.l + 1], free[1, :g.m + 1] = True, True
            for i in range(1, g.l + 1):
                for j in range(1, g.m + 1):
                    if marks[g.first + i * g.i_step + j]:
                        free[0, i] = free[1, j] = False
            growing = True
            while growing:
                growing = False
                for i in range(1, g.l + 1):
                    for j in range(1, g.m + 1):
                        c = g.first + i * g.i_step + j
                        if (forward[c] | reverse[c]) and (free[0, i] | free[1, j]):
                            if touches(&marks[g.first], g, i, j):
                                marks[c] = growing = True
                                free[0, i] = free[1, j] = False
            for side in range(2 if final else 0):
                for i in range(1, g.l + 1):
                    for j in range(1, g.m + 1):
                        c = g.first + i * g.i_step + j
                        offered = reverse[c] if side else forward[c]
                        if offered and free[0, i] + free[1, j] >= final:
                            marks[c], free[0, i], free[1, j] = True, False, False
    return result


cdef inline bint touches(const uint8_t* marks, Grid g, int64_t i, int64_t j) noexcept nogil:
    cdef int64_t a, b
    for a in range(max(i - 1, 1), min(i + 1, g.l) + 1):
        for b in range(max(j - 1, 1), min(j + 1, g.m) + 1):
            if marks[a * g.i_step + b]:
                return True
    return False


def pharaoh(const int32_t[:, ::1] links, const int64_t[::1] firsts):
    """Return a line "0-0 1-2" for each stretch firsts[s]:firsts[s + 1] of the links."""
    cdef char[::1] text = np.empty(24 * links.shape[0] + firsts.shape[0], "b")
    cdef int64_t s, k, n = 0
    with nogil:
        for s in range(firsts.shape[0] - 1):
            for k in range(firsts[s], firsts[s + 1]):
                n += snprintf(&text[n], 25, "%d-%d ", links[k, 0], links[k, 1])
            n -= firsts[s] < firsts[s + 1]
            text[n] = b"\n"
            n += 1
    return (&text[0])[:n]
