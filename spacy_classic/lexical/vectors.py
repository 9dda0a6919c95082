"""Word vectors by factorising positive pointwise mutual information (Levy et al. 2015).

    PPMI[w, c] = max(0, log p(w, c) / (p(w) p(c))),  with p(c) smoothed by the power 0.75

A context c is a common word nearby, so close vectors mean a shared topic, which clusters do not
show. The vectors are the first left singular vectors of that matrix, at unit length.
"""

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..features.factorization import truncated_svd, unit_rows

SMOOTHING = 0.75


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return the PPMI of each cell, where counts[w, c] is how often word w has context c."""
    cells = counts.tocoo()
    contexts = counts.sum(axis=0) ** SMOOTHING
    expected = counts.sum(axis=1)[cells.row] * (contexts / (contexts.sum() or 1))[cells.col]
    values = np.log(cells.data / expected).clip(min=0).astype(np.float32)
    result = sparse.csr_array((values, (cells.row, cells.col)), shape=counts.shape)
    result.eliminate_zeros()
    return result


def word_vectors(weights: sparse.csr_array, dimensions: int, power: float = 0) -> ndarray:
    """Return float32[words, dimensions], or fewer dimensions if the weights have no more.

    Each dimension is scaled by this power of its singular value.
    """
    # At unit length, a rare word weighs as much in the factorisation as a common one.
    lengths = np.sqrt(weights.power(2).sum(axis=1)).clip(min=1e-9)
    left, values = truncated_svd(sparse.diags_array(1 / lengths) @ weights, dimensions)
    return unit_rows(left * values**power)
