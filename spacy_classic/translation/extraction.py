"""The phrase pairs that agree with word links (Koehn, Och and Marcu 2003).

A pair has at least one link, and no word of it has a link to a word outside it.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy import ndarray

GAP = 0  # the word that stands before, between and after the sentences of a side
FAR = 2**31 - 1


def extract(source: ndarray, target: ndarray, links: ndarray, longest: int) -> ndarray:
    """Return the phrase pairs as rows of source start and length, and target start and length."""
    lows, highs = map(np.array, zip(*_linked_extents(target, links[:, ::-1], longest), strict=True))
    is_free = (highs[0] < 0) & (target != GAP)
    before, after = _free_run(is_free), _free_run(is_free[::-1])[::-1]
    found = []
    for length, (low, high) in enumerate(_linked_extents(source, links, longest), 1):
        starts = np.flatnonzero((low >= 0) & (low <= high) & (high.clip(0) - low < longest))
        low, high = low[starts], high[starts]
        agree = (lows[high - low, low] >= starts) & (highs[high - low, low] < starts + length)
        starts, low, high = starts[agree], low[agree], high[agree]
        for left, right in product(range(longest), repeat=2):
            size = high - low + 1 + left + right
            fits = (before[low] >= left) & (after[high] >= right) & (size <= longest)
            columns = np.broadcast_arrays(starts[fits], length, low[fits] - left, size[fits])
            found.append(np.column_stack(columns).astype(np.int32))
    return np.concatenate(found)


def _linked_extents(
    words: ndarray, links: ndarray, longest: int
) -> Iterator[tuple[ndarray, ndarray]]:
    """For each length and start, the first and last word that the span is linked to.

    A span with a gap in it has a first of -1, and one with no link a last of -1.
    """
    low, high = np.where(words == GAP, -1, FAR), np.full(len(words), -1)
    np.minimum.at(low, *links.T)
    np.maximum.at(high, *links.T)
    for _ in range(longest):
        yield low, high
        low, high = np.minimum(low, np.roll(low, -1)), np.maximum(high, np.roll(high, -1))


def _free_run(is_free: ndarray) -> ndarray:
    """How many words with no link come just before each word."""
    places = np.arange(len(is_free))
    return np.roll(places - np.maximum.accumulate(np.where(is_free, 0, places)), 1)
