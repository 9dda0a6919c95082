"""What a symbol's derivations weigh in all, whatever words they have.

    x[A] = terminals[A] + sum over A -> B C of  p x[B] x[C]          with x[-1] = 1

With terminals of 0 this is the probability of deriving nothing. With 1 it is that of ever
finishing. Rules are as in grammar.py.
"""

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..features.sentences import ranges

NEWTON_STEPS = 100
PRECISION = 1e-13


def best_weights(rules: ndarray, log_probs: ndarray, terminals: ndarray) -> ndarray:
    """Return the log weight of each symbol's best derivation. Round k settles height k."""
    parents, left, right = rules.T
    x = np.append(terminals, [0.0])
    children = np.concatenate([left, right])
    order = np.argsort(children, kind="stable")
    firsts, users = children[order].searchsorted(np.arange(len(x))), order % max(len(rules), 1)
    due = np.arange(len(rules))  # after the first round, the rules whose children have improved
    while len(due):
        offers = log_probs[due] + x[left[due]] + x[right[due]]
        better = offers > x[parents[due]]
        np.maximum.at(x, parents[due[better]], offers[better])
        improved = np.unique(parents[due[better]])
        due = users[ranges(firsts[improved], firsts[improved + 1] - firsts[improved])]
    return x[:-1]


def total_weights(rules: ndarray, log_probs: ndarray, terminals: ndarray) -> ndarray:
    """Return the least solution x, by Newton's method (Etessami and Yannakakis 2009).

    Plain iteration would crawl on a grammar that only just finishes, as S -> S S | 'a' does
    with even odds.
    """
    best = np.append(best_weights(rules, log_probs, np.where(terminals > 0, 0.0, -np.inf)), [0.0])
    useful = log_probs + best[rules[:, 1]] + best[rules[:, 2]] > -np.inf
    (parents, left, right), p = rules[useful].T, np.exp(log_probs[useful])
    n, x = len(terminals), np.append(terminals, [1.0])
    places = np.tile(parents, 2), np.concatenate([left, right]) % (n + 1)
    for _ in range(NEWTON_STEPS):
        residual = terminals + np.bincount(parents, p * x[left] * x[right], n) - x[:-1]
        if (residual <= PRECISION * x[:-1]).all():
            break
        jacobian = sparse.csc_array(
            (np.concatenate([p * x[right], p * x[left]]), places), (n, n + 1)
        )
        step = _geometric_sum(jacobian[:, :-1], residual)
        if step is None or step.min() < -1e-6:  # sums of just over 1 have no solution
            break
        x[:-1] += np.maximum(step, 0)
    return x[:-1]


def endless_cycle(steps: ndarray, weights: ndarray, n_symbols: int) -> int | None:
    """Return the first symbol of a cycle of (from, to) steps with no finite sum, or None."""
    matrix = sparse.csc_array((weights, tuple(steps.T)), (n_symbols, n_symbols))
    _, parts = sparse.csgraph.connected_components(matrix, connection="strong")
    for part in np.unique(parts[steps[parts[steps[:, 0]] == parts[steps[:, 1]], 0]]):
        members = np.flatnonzero(parts == part)
        sums = _geometric_sum(matrix[:, members][members], np.ones(len(members)))
        if sums is None or (sums <= 0).any():
            return int(members[0])
    return None


def _geometric_sum(matrix: sparse.csc_array, vector: ndarray) -> ndarray | None:
    """(1 + M + M^2 + ...) v, where that converges."""
    try:
        return sparse.linalg.splu(sparse.csc_array(sparse.identity(len(vector)) - matrix)).solve(
            vector
        )
    except RuntimeError:  # singular
        return None
