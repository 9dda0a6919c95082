"""The weighted overlap of each candidate's signature with its target's context.

    overlap = the sum over terms of  signature[term] * context[term]

context[term] is nearness[d] for the nearest word that brings the term, d such words from the
target. Word w brings context_terms[brought[w]:brought[w + 1]]. A target's context is the words
from around[t, 0] to around[t, 1] on its left, and from around[t, 2] to around[t, 3] on its right.
The target's term is never in it. Time is O(the context and the signatures) for each target.
"""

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
