"""A back-off model's n-grams, as arrays.

The n-grams are numbered by length, then by their context's number, then by their last word, so a
word's unigram has the word's number. `words` has each one's last word, and `nodes` a row of:

    prob      log10 p(word | context)
    backoff   log10 of the weight for a word that has not followed this n-gram
    first     where the n-grams that continue it start. They end at the next row's `first`
    shorter   its longest proper suffix that is an n-gram too, or -1
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from . import _trie

NODE = np.dtype([("prob", "f4"), ("backoff", "f4"), ("first", "i4"), ("shorter", "i4")])
MAX_NGRAMS = 2**31 - 2


class Level(NamedTuple):
    """The n-grams of one length. `contexts` counts from the start of the level before."""

    contexts: ndarray
    words: ndarray
    probs: ndarray
    backoffs: ndarray


def fields(nodes: ndarray) -> ndarray:
    return nodes.view(NODE)[:, 0]


def build(levels: list[Level]) -> dict[str, ndarray]:
    """The list is emptied on the way, to save memory."""
    counts = np.array([len(level.words) for level in levels], np.int32)
    if (size := counts.sum(dtype=np.int64)) > MAX_NGRAMS:
        raise ClassicError(f"A model may have up to {MAX_NGRAMS:,} n-grams. Prune it.")
    words, nodes, start = np.empty(size, np.int32), np.empty((size + 1, 4), np.int32), 0
    rows = fields(nodes)
    while levels:
        level = levels.pop(0)
        own = slice(start, start := start + len(level.words))
        words[own], rows[own] = level.words, (0, 0, size, -1)
        rows["prob"][own], rows["backoff"][own] = level.probs, level.backoffs
        if levels:
            children = np.bincount(levels[0].contexts, minlength=len(level.words))
            rows["first"][own] = start + children.cumsum() - children
    rows[size] = (0, 0, size, -1)
    _trie.link(words, nodes)
    return {"counts": counts, "words": words, "nodes": nodes}


def spelled(words: ndarray, firsts: ndarray, ngrams: ndarray, n: int) -> Iterable[ndarray]:
    """The first words of these n-grams, then their second, and so on."""
    columns = []
    for _ in range(n):
        columns.append(words[ngrams])
        ngrams = (firsts.searchsorted(ngrams, side="right") - 1).astype(firsts.dtype)
    return reversed(columns)
