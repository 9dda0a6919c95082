"""A learned ranker of the passages that a search has found for a question."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from .ranker import Choice, softmax

FEATURES = (
    *("rank", "search score", "keywords", "keywords in one sentence", "longest match", "n-grams"),
    *("proximity", "entities of the right type", "such an entity beside the keywords", "length"),
)
L2 = 0.01


def passage_features(choice: Choice, rank: int, score: float) -> list[float]:
    """Return the FEATURES of the passage of a rank from 0, whose score is a share of the best."""
    passage, match, same = choice.passage, choice.match, choice.match.same
    runs, longest = same, 0
    while runs.any():
        runs, longest = runs[:-1, :-1] & same[longest + 1 :, longest + 1 :], longest + 1
    typical = passage.sentence[passage.firsts[choice.is_typical]]
    return [
        *(np.log1p(rank), score, same.any(axis=0) @ match.shares, match.cover.max()),
        *(np.log1p(longest), np.sqrt(match.paired.max()), (match.left + match.weights).max()),
        *(np.log1p(len(typical)), match.cover[typical].max(initial=0), np.log1p(len(passage)) / 5),
    ]


def passage_probabilities(features: Sequence[Sequence[float]], weights: ndarray) -> ndarray:
    """Return the probability that each passage is the one with the answer, if one is."""
    return softmax(np.array(features) @ weights) if features else np.zeros(0)


def fit_passage_weights(lists: Sequence[tuple[list[list[float]], int]]) -> ndarray:
    """Return the weights for lists of passages' features, each with the place of the right one."""
    from scipy.optimize import minimize

    tables = [(np.array(features), right) for features, right in lists]
    start = np.array([name == "search score" for name in FEATURES]) * 5.0

    def loss(weights: ndarray) -> tuple[float, ndarray]:
        total, gradient = L2 * ((weights - start) ** 2).sum(), 2 * L2 * (weights - start)
        for table, right in tables:
            p = softmax(table @ weights)
            total, gradient = total - np.log(p[right] + 1e-300), gradient + p @ table - table[right]
        return total, gradient

    return minimize(loss, start, jac=True, method="L-BFGS-B").x.round(3).astype(np.float32)
