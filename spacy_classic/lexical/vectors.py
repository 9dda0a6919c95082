"""Word vectors by factorising positive pointwise mutual information (Levy et al. 2015).

    PPMI[w, c] = max(0, log p(w, c) / (p(w) p(c))),  with p(c) smoothed by the power 0.75

A context c is a common word nearby, so close vectors mean a shared topic, which clusters do not
show. The vectors are the first left singular vectors of that matrix, at unit length.
"""

import numpy as np
from numpy import ndarray
from scipy import sparse

SMOOTHING = 0.75


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return the PPMI of each cell, where counts[w, c] is how often word w has context c."""
    cells = counts.tocoo()
    contexts = counts.sum(axis=0) ** SMOOTHING
    expected = counts.sum(axis=1)[cells.row] * (contexts / contexts.sum())[cells.col]
    values = np.log(cells.data / expected).clip(min=0).astype(np.float32)
    result = sparse.csr_array((values, (cells.row, cells.col)), shape=counts.shape)
    result.eliminate_zeros()
    return result


def word_vectors(counts: sparse.csr_array, dimensions: int) -> ndarray:
    """Return float32[words, dimensions], or fewer dimensions if the counts have no more."""
    from scipy.sparse.linalg import svds  # slow to import, and rarely needed

    matrix = ppmi(counts)
    dimensions = min(dimensions, min(matrix.shape) - 1)
    if not (dimensions and matrix.nnz):
        return np.zeros((matrix.shape[0], 0), np.float32)
    # At unit length, a rare word weighs as much in the factorisation as a common one.
    lengths = np.sqrt(matrix.power(2).sum(axis=1)).clip(min=1e-9)
    matrix = (sparse.diags_array(1 / lengths) @ matrix).astype(np.float32)
    start = np.random.default_rng(0).normal(size=min(matrix.shape)).astype(np.float32)
    left, values, _ = svds(matrix, dimensions, v0=start, tol=1e-4)
    vectors = left[:, np.argsort(-values)]
    vectors *= np.where(vectors.max(axis=0) < -vectors.min(axis=0), -1, 1)  # the sign is arbitrary
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
