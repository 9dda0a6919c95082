"""How well a topic's top terms belong together (Lau et al. 2014).

With P the share of the documents that have a term or a pair, a topic's coherence is the mean of

    NPMI(a, b) = log(P(a, b) / (P(a) P(b))) / -log P(a, b)

over the pairs of its ten top terms. It runs from -1, for terms that never meet, to 1.
"""

import numpy as np
from numpy import ndarray
from scipy import sparse

TOP_TERMS = 10


def npmi(counts: sparse.csr_array, top_terms: ndarray) -> ndarray:
    """Return the coherence of each row of terms, in the documents that have any term at all."""
    n, present = np.count_nonzero(np.diff(counts.indptr)), (counts > 0).astype(float).tocsc()
    first, second = np.triu_indices(top_terms.shape[1], 1)
    result = np.zeros(len(top_terms))
    for topic, terms in enumerate(top_terms if len(first) and n else ()):
        P = (present[:, terms].T @ present[:, terms]).toarray() / n
        both, apart = P[first, second], P[first, first] * P[second, second]
        scores, varies = np.where(both > 0, 1.0, -1.0), (both > 0) & (both < 1)
        scores[varies] = np.log(both[varies] / apart[varies]) / -np.log(both[varies])
        result[topic] = scores.mean()
    return result
