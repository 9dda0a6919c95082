"""The weighted overlap of each candidate's signature with its target's context.

    overlap = the sum over terms of  signature[term] * context[term]

context[term] is nearness[d] for the nearest word that brings the term, d such words from the
target. Word w brings context_terms[brought[w]:brought[w + 1]]. A target's context is the words
from around[t, 0] to around[t, 1] on its left, and from around[t, 2] to around[t, 3] on its right.
The target's term is never in it. Time is O(the context and the signatures) for each target.
"""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t

import numpy as np


def overlaps(
    const int32_t[::1] context_terms,
    const int64_t[::1] brought,
    const int64_t[:, ::1] around,
    const int32_t[::1] target_terms,
    const float[::1] nearness,
    const int64_t[::1] offsets,
    const int64_t[:, ::1] signatures,
    const int32_t[::1] terms,
    const float[::1] weights,
    int n_terms,
):
    """Candidate c has terms and weights signatures[c, 0]:signatures[c, 1]. Returns float32[c]."""
    cdef float[::1] context = np.zeros(n_terms + 1, np.float32)
    cdef float[::1] result = np.zeros(signatures.shape[0], np.float32)
    cdef int64_t t, c, i, w, d
    cdef float total
    with nogil:
        for t in range(around.shape[0]):
            for d in range(nearness.shape[0] - 1, -1, -1):
                if (w := around[t, 1] - 1 - d) >= around[t, 0]:
                    for i in range(brought[w], brought[w + 1]):
                        context[context_terms[i]] = nearness[d]
                if (w := around[t, 2] + d) < around[t, 3]:
                    for i in range(brought[w], brought[w + 1]):
                        context[context_terms[i]] = nearness[d]
            if target_terms[t] >= 0:
                context[target_terms[t]] = 0
            for c in range(offsets[t], offsets[t + 1]):
                total = 0
                for i in range(signatures[c, 0], signatures[c, 1]):
                    total += weights[i] * context[terms[i]]
                result[c] = total
            for i in range(brought[around[t, 0]], brought[around[t, 3]]):
                context[context_terms[i]] = 0
    return np.asarray(result)


def extend_glosses(
    const int64_t[::1] concepts,
    const int32_t[::1] bag_starts,
    const int32_t[::1] bag_terms,
    const int32_t[::1] link_starts,
    const int32_t[::1] links,
    const float[::1] link_weights,
    const float[::1] idf,
    float related,
    float[::1] counts,
):
    """Return for these concepts the number of their terms, those terms, and their weights.

    A term's weight is idf times the root of its count, which is 1 for the concept's bag and
    `related` for that of each linked one. The bags and the links are the arrays of CSR matrices.
    `counts` has a 0 for each term, and is left so.
    """
    cdef int64_t row, c, k, i, other, first, n = 0
    cdef float count
    for c in concepts:
        for k in range(link_starts[c] - 1, link_starts[c + 1]):
            other = c if k < link_starts[c] else links[k]
            n += bag_starts[other + 1] - bag_starts[other]
    result = np.empty(concepts.shape[0], np.int64), np.empty(n, np.int32), np.empty(n, np.float32)
    cdef int64_t[::1] sizes = result[0]
    cdef int32_t[::1] terms = result[1]
    cdef float[::1] weights = result[2]
    n = 0
    for row, c in enumerate(concepts):
        first = n
        for k in range(link_starts[c] - 1, link_starts[c + 1]):
            other, count = c, 1
            if k >= link_starts[c]:
                other, count = links[k], related * link_weights[k]
            for i in range(bag_starts[other], bag_starts[other + 1]):
                terms[n] = bag_terms[i]
                n += counts[bag_terms[i]] == 0
                counts[bag_terms[i]] += count
        for i in range(first, n):
            weights[i], counts[terms[i]] = sqrtf(counts[terms[i]]) * idf[terms[i]], 0
        sizes[row] = n - first
    return result[0], result[1][:n], result[2][:n]
