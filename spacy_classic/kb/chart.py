"""A chart over chains of steps, each of which takes some words on either side of those before it.

This is the hybrid tree of Lu (2014), for forms that are a chain. With n words, an array [n + 1,
n + 1] has a weight for each stretch. A step's weights for what it takes on the left and on the
right are two such arrays, so to take a step is to multiply by both. All is in float64, and not in
logs.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray


class Weights(NamedTuple):
    """The weights of a chart with S states, or their gradients."""

    left: ndarray  # [S, n + 1, n + 1]
    right: ndarray
    starts: ndarray  # [S, n + 1, n + 1], for the stretch from which a first state grows
    moves: ndarray  # [S, S], from a state to the one around it
    ends: ndarray  # [S]


def stretches(scores: ndarray, taking: ndarray) -> ndarray:
    """Return the weight of each stretch, from scores[S, n] for its words and taking[S] for any."""
    sums = np.pad(scores, [(0, 0), (1, 0)]).cumsum(axis=1)
    steps = np.arange(sums.shape[1])
    logs = sums[:, None, :] - sums[:, :, None] + taking[:, None, None] * (steps[:, None] < steps)
    return np.exp(np.where(steps[:, None] <= steps, logs, -np.inf))


def word_shares(shares: ndarray) -> tuple[ndarray, ndarray]:
    """From the expected count of each stretch, return that of each word and of taking any."""
    filled = np.triu(shares, 1)
    return (filled.sum(axis=2) - filled.sum(axis=1)).cumsum(axis=1)[:, :-1], filled.sum(axis=(1, 2))


def outside(weights: Weights, depth: int) -> list[ndarray]:
    """Return for each depth the weight of all the ways to finish from each state and stretch."""
    left, right, _, moves, ends = weights
    last = np.zeros_like(left)
    last[:, 0, -1], tables = ends, [last]
    for _ in range(depth - 1):
        inner = _turned(left) @ tables[-1] @ _turned(right)
        tables.append(last + (moves @ inner.reshape(len(moves), -1)).reshape(last.shape))
    return tables[::-1]


def expectations(weights: Weights, depth: int) -> tuple[float, Weights]:
    """Return the log of the total weight of chains up to a depth, and how often each is used."""
    left, right, inner, moves, _ = weights
    counts, before, total = Weights(*map(np.zeros_like, weights)), None, 0.0
    for rest in outside(weights, depth):
        taken, back = left @ inner, _turned(left) @ rest @ _turned(right)
        counts.left[:] += rest @ _turned(inner @ right)
        counts.right[:] += _turned(taken) @ rest
        if before is None:
            counts.starts[:], total = back, float((back * inner).sum())
        else:
            counts.moves[:] += before @ back.reshape(len(moves), -1).T
        before = (taken @ right).reshape(len(moves), -1)
        counts.ends[:] += before[:, left.shape[1] - 1]
        inner = (moves.T @ before).reshape(left.shape)
    return float(np.log(total)), Weights(
        *(w * c / total for w, c in zip(weights, counts, strict=True))
    )


def _turned(tables: ndarray) -> ndarray:
    return tables.swapaxes(1, 2)
