"""Minimum risk training (Smith and Eisner 2006): the weights with the highest expected BLEU.

Each sentence has a pool of translations, and the weights give those probabilities by a softmax.
The BLEU of the expected n-gram counts is smooth in the weights, so L-BFGS can climb it. A Gaussian
prior keeps the softmax soft, since a broad hill holds on new text and a spike does not.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from scipy.optimize import minimize

from .bleu import ORDER

PRIOR = 0.5  # the penalty on a squared weight, against log BLEU times the number of sentences
SMOOTHING = 0.01  # added to each count, so that a tiny dev set has a BLEU above 0
SOFTNESS = 0.005  # the share of the length over which the brevity penalty sets in
MAX_STEPS = 100

Bounds = tuple[float | None, float | None]


class ExpectedBleu:
    """The pools of a dev set. Each has features [translations, weights], and BLEU's counts."""

    def __init__(self, features: Sequence[ndarray], counts: Sequence[ndarray]) -> None:
        self.sizes = np.array(list(map(len, features)))
        self.firsts = self.sizes.cumsum() - self.sizes
        self.features = np.concatenate([pool - pool.mean(axis=0) for pool in features])
        self.counts = np.concatenate(counts).astype(np.float64)

    def __call__(self, weights: ndarray) -> tuple[float, ndarray]:
        """Return the logarithm of the BLEU of the expected counts, and its gradient."""
        scores = self.features @ weights
        shares = np.exp(scores - self._each(np.maximum, scores))
        shares /= self._each(np.add, shares)
        value, d_counts = _log_bleu(shares @ self.counts + SMOOTHING)
        gains = self.counts @ d_counts
        return value, (shares * (gains - self._each(np.add, shares * gains))) @ self.features

    def best_weights(self, start: ndarray, bounds: Sequence[Bounds] | None = None) -> ndarray:
        """Return the best weights near `start`, each within its bounds."""
        prior = PRIOR / len(self.sizes)

        def loss(weights: ndarray) -> tuple[float, ndarray]:
            (value, gradient), change = self(weights), weights - start
            return prior * change @ change - value, 2 * prior * change - gradient

        options = {"maxiter": MAX_STEPS, "ftol": 1e-7}
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x

    def _each(self, combine: np.ufunc, values: ndarray) -> ndarray:
        """For each translation, the values of its whole pool combined."""
        return combine.reduceat(values, self.firsts).repeat(self.sizes)


def _log_bleu(counts: ndarray) -> tuple[float, ndarray]:
    """With a rounded corner in the brevity penalty, and with its gradient."""
    signs = np.repeat([1, -1, 0], [ORDER, ORDER, 1]) / ORDER
    length, right_length = counts[ORDER], counts[-1]
    shortfall = (right_length / length - 1) / SOFTNESS
    penalty = np.logaddexp(0, shortfall)
    gradient, slope = signs / counts, np.exp(shortfall - penalty)
    gradient[ORDER] += slope * right_length / length**2
    gradient[-1] -= slope / length
    return float(signs @ np.log(counts) - SOFTNESS * penalty), gradient
