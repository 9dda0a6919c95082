"""Naive Bayes, as the weights of a linear classifier.

    score(y)     = log P(y) + the sum over the features f of  x(f) log P(f | y)
    P(f | y)     = (count(f, y) + a(f)) / (count(y) + A)

The pseudo-counts a(f), out of A in all, are the smoothing. Laplace's are the same for every
feature. Those of a Dirichlet prior follow the feature's share over all the labels.
"""

import numpy as np
from numpy import ndarray
from scipy import sparse

from .convex import Linear, Weights


def log_likelihoods(
    counts: ndarray, totals: ndarray, pseudo_counts: ndarray | float, pseudo_total: float
) -> ndarray:
    """Return log P(f | y), from count(f, y), count(y), a(f) and A. The arrays broadcast."""
    return np.log((counts + pseudo_counts) / (totals + pseudo_total))


def log_priors(n_examples: ndarray, smoothing: float) -> ndarray:
    """Return log P(y), up to a constant, from how many examples each label has."""
    return np.log(n_examples + smoothing)


def multinomial_naive_bayes(
    X: sparse.csr_array, Y: ndarray, smoothing: float, *, exclusive: bool, weights: Weights = 1.0
) -> Linear:
    """Return W and b for counts X and labels Y, with `smoothing` added to each count.

    Where labels are not exclusive, each stands against the rest, and W is the log-count ratios.
    """

    def estimate(members: ndarray) -> Linear:
        counts = X.T @ members
        W = log_likelihoods(counts, counts.sum(axis=0), smoothing, smoothing * len(counts))
        return W, log_priors(members.sum(axis=0), smoothing)

    W, b = estimate(weights * np.nan_to_num(Y))
    if exclusive:
        return W - W.mean(axis=1, keepdims=True), b - b.mean()
    W_rest, b_rest = estimate(weights * np.nan_to_num(1 - Y))
    return W - W_rest, b - b_rest
