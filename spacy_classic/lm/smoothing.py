"""The ways to share out a context's probability.

Each gives every n-gram a share, and every context a total. What the shares leave of the total goes
to the shorter context:

    p(w | h) = share(h w) / total(h) + left(h) / total(h) * p(w | h without its first word)
"""

import numpy as np
from numpy import ndarray

from .counting import NgramCounts

SMALL_DISCOUNTS = (0.5, 1.0, 1.5)  # for a text too small to estimate them from

Shares = tuple[ndarray, ndarray]


def totals(level: NgramCounts, counts: ndarray) -> ndarray:
    """Return the sum of the n-grams' counts for each context."""
    return np.bincount(level.contexts, counts, level.n_contexts).astype(np.float64, copy=False)


def kneser_ney(level: NgramCounts) -> Shares:
    """Share by modified Kneser-Ney (Chen and Goodman), with three discounts for each length."""
    counts = level.counts
    if level.preceded is not None:
        counts = np.where(level.opens, counts, level.preceded)
    n, r = np.bincount(counts.clip(max=5), minlength=5)[1:5], np.arange(1, 4)
    with np.errstate(divide="ignore", invalid="ignore"):
        discounts = r - (r + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:3]
    if not (n.all() and (discounts > 0).all()):
        discounts = np.array(SMALL_DISCOUNTS)
    return counts - np.append([0], discounts)[counts.clip(max=3)], totals(level, counts)


def absolute_discounting(level: NgramCounts, discount: float | None) -> Shares:
    """Take one discount off each count: by default, Ney's estimate from the counts of 1 and 2."""
    once, twice = (np.count_nonzero(level.counts == n) for n in (1, 2))
    discount = discount or (once / (once + 2 * twice) if once and twice else SMALL_DISCOUNTS[0])
    return (level.counts - discount).clip(min=0), totals(level, level.counts)


def add_k(level: NgramCounts, added: float) -> Shares:
    """Add k for each word, `added` in all. Only whole histories count; the rest stay uniform."""
    counts = level.counts if level.preceded is None else level.counts * level.opens
    return counts.astype(np.float64), totals(level, counts) + added


def jelinek_mercer(level: NgramCounts, weights: ndarray) -> Shares:
    """Give each relative frequency the interpolation weight of its context's bucket."""
    total = totals(level, level.counts)
    return level.counts * weights[buckets(total)][level.contexts], total


def buckets(counts: ndarray) -> ndarray:
    """Return each count's bucket. They hold 0, then 1, 2 to 3, 4 to 7 and so on."""
    return np.frexp(counts)[1]
