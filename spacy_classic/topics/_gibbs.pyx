"""The collapsed Gibbs sampler of LDA, and the shares of new documents.

Document d has the terms[offsets[d]:offsets[d + 1]]. With a token of term w left out of the counts,

    p(topic k) ~ (n[w, k] + beta) c[k],   c[k] = (n[d, k] + alpha[k]) / (n[k] + V beta)

As in SparseLDA (Yao et al. 2009), the part with n[w, k] is summed over the few topics that the term
has, and the part with beta, whose total is kept up to date, is searched only when it is drawn.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..native._hashing cimport mix
from ..native._products cimport add_dots, add_rows
from ..native._vector cimport prefetch

import numpy as np


cdef struct Cell:
    int32_t topic
    int32_t count


cdef inline double uniform(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return <int64_t>(mix(mix(state[0])) >> 11) * (1.0 / 9007199254740992.0)


def sweep(
    const int32_t[::1] terms,
    const int64_t[::1] offsets,
    int32_t[::1] topics,
    const int64_t[::1] starts,
    int32_t[::1] sizes,
    int32_t[:, ::1] table,
    int64_t[::1] totals,
    const double[::1] alpha,
    double beta,
    uint64_t seed,
):
    """Draw a new topic for every token, in time O(documents x K + tokens x a term's topics).

    Term w has the `sizes[w]` rows of `table` from `starts[w]`, each a topic and its n[w, k] > 0,
    with room for as many as it can have. `totals` is n[k].
    """
    cdef int K = alpha.shape[0], k, j, size, old, new, place
    cdef int64_t d, i, n = terms.shape[0]
    cdef double[:, ::1] work = np.zeros((4, K))
    cdef double* weight = &work[0, 0]  # n[d, k] + alpha[k]
    cdef double* inverse = &work[1, 0]  # 1 / (n[k] + V beta)
    cdef double* c = &work[2, 0]
    cdef double* running = &work[3, 0]
    cdef double smoothing = beta * sizes.shape[0], c_total, mass, draw, lowered
    cdef Cell* all_cells = <Cell*>&table[0, 0]
    cdef Cell* cells
    with nogil:
        for k in range(K):
            inverse[k] = 1 / (totals[k] + smoothing)
        for d in range(offsets.shape[0] - 1):
            for k in range(K):
                weight[k] = alpha[k]
            for i in range(offsets[d], offsets[d + 1]):
                weight[topics[i]] += 1
            c_total = 0
            for k in range(K):
                c[k] = weight[k] * inverse[k]
                c_total += c[k]

            for i in range(offsets[d], offsets[d + 1]):
                prefetch(all_cells + starts[terms[min(i + 3, n - 1)]])
                cells, size, old = all_cells + starts[terms[i]], sizes[terms[i]], topics[i]
                # Most tokens keep their topic, so the counts change only once one has not.
                lowered = (weight[old] - 1) / (totals[old] - 1 + smoothing)
                mass, place = 0, 0
                for j in range(size):
                    k = cells[j].topic
                    place += j * (k == old)
                    mass += (cells[j].count * (k != old)) * c[k]
                    running[j] = mass
                draw = (cells[place].count - 1 + beta) * lowered
                draw = uniform(&seed) * (mass + beta * (c_total - c[old]) + draw) - draw
                if draw < 0:
                    continue
                if draw < mass:
                    j = 0
                    for k in range(size):
                        j += running[k] <= draw
                    new = cells[j].topic
                else:
                    draw, new = (draw - mass) / beta, old
                    for k in range(K):
                        if k != old:
                            draw, new = draw - c[k], k
                            if draw < 0:
                                break
                    if new == old:
                        continue
                    j = 0
                    while j < size and cells[j].topic != new:
                        j += 1

                topics[i] = new
                if j == size and cells[place].count == 1:
                    cells[place].topic = new
                else:
                    if j == size:
                        cells[j] = Cell(new, 0)
                        size += 1
                    cells[j].count += 1
                    cells[place].count -= 1
                    if cells[place].count == 0:
                        size -= 1
                        cells[place] = cells[size]
                    sizes[terms[i]] = size
                for j in range(2):
                    k = new if j else old
                    totals[k] += 2 * j - 1
                    weight[k] += 2 * j - 1
                    inverse[k] = 1 / (totals[k] + smoothing)
                    c_total += weight[k] * inverse[k] - c[k]
                    c[k] = weight[k] * inverse[k]


def expected_counts(
    const int64_t[::1] offsets,
    const int32_t[::1] terms,
    const double[::1] counts,
    const float[:, ::1] phi,
    const float[::1] alpha,
    int rounds,
    double tolerance,
):
    """Return float32[documents, K]: how many of each document's tokens each topic explains.

    The documents are a CSR matrix, phi[w, k] is p(w | k), and K is padded to a multiple of 8. Each
    round of EM gives a token to the topics in proportion to phi[w, k] (n[d, k] + alpha[k]), until
    no share moves by `tolerance`. A round takes O(the document's terms x K).
    """
    cdef int K = alpha.shape[0], k, _
    cdef int64_t d, i
    cdef float[:, ::1] result = np.zeros((offsets.shape[0] - 1, K), np.float32)
    cdef float[::1] theta = np.zeros(K, np.float32), gain = np.zeros(K, np.float32)
    cdef float p
    cdef double length, moved
    with nogil:
        for d in range(result.shape[0]):
            length = 0
            for i in range(offsets[d], offsets[d + 1]):
                length += counts[i]
            for _ in range(rounds):
                for k in range(K):
                    theta[k], gain[k] = result[d, k] + alpha[k], 0
                for i in range(offsets[d], offsets[d + 1]):
                    p = 0
                    add_dots(&phi[terms[i], 0], K, 1, K, 1, &p, &theta[0])
                    p = counts[i] / p
                    add_rows(&phi[terms[i], 0], K, 1, K, 1, &p, &gain[0])
                moved = 0
                for k in range(K):
                    moved = max(moved, fabs(theta[k] * gain[k] - result[d, k]))
                    result[d, k] = theta[k] * gain[k]
                if moved <= tolerance * length:
                    break
    return np.asarray(result)
