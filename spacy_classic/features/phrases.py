"""Phrases: neighbouring terms that occur together far more often than by chance (Bouma 2009).

    NPMI(a, b) = log(p(a b) / (p(a) p(b))) / -log p(a b)

Terms are ids, with -1 for whatever else stands in the text. A table of joins has a row (a, b, a b)
for each phrase, sorted. Joining again with a second table gives phrases of three or four words.
"""

import numpy as np
from numpy import ndarray

MIN_NPMI = 0.55
MIN_SHARE = 0.1  # of its commoner word's tokens, that a phrase must have


def find_phrases(terms: ndarray, documents: ndarray, min_documents: int) -> ndarray:
    """Return int32[phrases, 2], sorted: the pairs that enough documents have, and that cohere."""
    places = np.flatnonzero((terms[:-1] >= 0) & (terms[1:] >= 0) & (terms[:-1] != terms[1:]))
    keys = _keys(terms[places], terms[places + 1])
    order = np.argsort(keys, kind="stable")
    is_first = np.diff(keys[order], prepend=-1) != 0
    is_new = is_first | (np.diff(documents[places[order]], prepend=-1) != 0)
    groups, firsts = np.cumsum(is_first) - 1, places[order[is_first]]
    together, pairs = np.bincount(groups), np.column_stack([terms[firsts], terms[firsts + 1]])
    counts = np.bincount(terms[terms >= 0])
    apart, total = counts[pairs].astype(float), counts.sum()
    npmi = np.log(together * total / apart.prod(axis=1)) / np.log(total / together)
    coheres = (npmi >= MIN_NPMI) & (together >= MIN_SHARE * apart.max(axis=1))
    return pairs[coheres & (np.bincount(groups, is_new) >= min_documents)]


def join_phrases(terms: ndarray, joins: ndarray) -> ndarray:
    """Return the terms with each phrase in its first word's place, from left to right.

    Its second word becomes -2, which the caller drops.
    """
    if not len(joins):
        return terms
    known, keys = _keys(joins[:, 0], joins[:, 1]), _keys(terms[:-1], terms[1:])
    rows = known.searchsorted(keys).clip(max=len(known) - 1)
    places = np.flatnonzero(known[rows] == keys)
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    places = places[(places - run_starts) % 2 == 0]  # of those that overlap, every second one
    joined = terms.copy()
    joined[places], joined[places + 1] = joins[rows[places], 2], -2
    return joined


def _keys(first: ndarray, second: ndarray) -> ndarray:
    return ((first.astype(np.int64) + 1) << 32) + second + 1
