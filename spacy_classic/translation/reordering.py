"""Lexicalised reordering (Tillmann 2004): how each phrase pair lies beside its neighbours.

Two phrases that follow each other in the translation are monotone if they do so in the source too,
swapped if the second comes just before the first there, and otherwise discontinuous. Each pair has
the probabilities of these orientations towards the phrase before it and towards the one after it.

In training, a neighbour is any other extracted pair (Galley and Manning 2008). Most pairs are seen
once, so each leans on its source phrase and its target phrase, and those on all pairs.
"""

import numpy as np
from numpy import ndarray

from .extraction import GAP

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = ("monotone", "swap", "discontinuous")
# What each log10 probability weighs before tuning
WEIGHTS = {f"{side} {name}": 0.5 for side in ("previous", "next") for name in ORIENTATIONS}
PRIOR_COUNT = 4.0  # the occurrences that a smoother distribution is worth


def orientation(first: ndarray, second: ndarray) -> ndarray:
    """Return how each second source span lies after its first. Both are rows of start and end."""
    is_monotone, is_swap = second[:, 0] == first[:, 1], second[:, 1] == first[:, 0]
    return np.where(is_monotone, MONOTONE, np.where(is_swap, SWAP, DISCONTINUOUS))


def find_orientations(source: ndarray, target: ndarray, extracted: ndarray) -> ndarray:
    """Return each extracted pair's orientation to what comes before it, and to what comes after.

    The gaps between sentences count as pairs, so a sentence can start and end monotonely.
    """
    gaps = [np.flatnonzero(side == GAP) for side in (source, target)]
    starts, places = (np.append(extracted[:, 2 * i], gaps[i]).astype(np.int64) for i in (0, 1))
    ones = np.ones(len(gaps[0]), np.int64)
    ends, stops = (
        starts + np.append(extracted[:, 1], ones),
        places + np.append(extracted[:, 3], ones),
    )
    width = len(target) + 1
    corners = [[i * width + j for j in (places, stops)] for i in (starts, ends)]
    found = np.full((len(starts), 2), DISCONTINUOUS, np.int8)
    for side, other in ((0, 1), (1, 0)):
        found[np.isin(corners[other][side], corners[side][other]), side] = SWAP
        found[np.isin(corners[side][side], corners[other][other]), side] = MONOTONE
    return found[: len(extracted)]


def orientation_scores(
    orientations: ndarray, pairs: ndarray, sources: ndarray, targets: ndarray, rows: ndarray
) -> ndarray:
    """Return the six log10 probabilities of the pairs `rows`, and then those of an unseen pair.

    `pairs` has the pair of each occurrence, and `sources` and `targets` the phrases of each pair.
    """
    sides = []
    for side in orientations.T:
        prior = (np.bincount(side, minlength=3) + 1) / (len(side) + 3)
        by_source, by_target = (
            _smoothed(_counts(phrases[pairs], side)[phrases[rows]], prior)
            for phrases in (sources, targets)
        )
        by_pair = _smoothed(_counts(pairs, side)[rows], (by_source + by_target) / 2)
        sides.append(np.log10(np.vstack([by_pair, prior])).astype(np.float16))
    return np.hstack(sides)


def _counts(items: ndarray, orientations: ndarray) -> ndarray:
    size = 3 * (items.max(initial=-1) + 1)
    return np.bincount(3 * items + orientations, minlength=size).reshape(-1, 3)


def _smoothed(counts: ndarray, prior: ndarray) -> ndarray:
    return (counts + PRIOR_COUNT * prior) / (counts.sum(axis=1, keepdims=True) + PRIOR_COUNT)
