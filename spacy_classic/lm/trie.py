"""A back-off model's n-grams, as arrays.

The n-grams are numbered by length, then by their context's number, then by their last word, so a
word's unigram has the word's number. `words` has each one's last word, and `nodes` a row of:

    prob      log10 p(word | context)
    backoff   log10 of the weight for a word that has not followed this n-gram
    first     where the n-grams that continue it start. They end at the next row's `first`
    shorter   its longest proper suffix that is an n-gram too, or -1
"""

from collections.abc import Iterable
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io.schema import Array, Rule
from . import _trie
from .text import MARKS

NODE = np.dtype([("prob", "f4"), ("backoff", "f4"), ("first", "i4"), ("shorter", "i4")])
MAX_NGRAMS = 2**31 - 2


class TrieLevel(NamedTuple):
    """The n-grams of one length. `contexts` counts from the start of the level before."""

    contexts: ndarray
    words: ndarray
    probs: ndarray
    backoffs: ndarray


def _spells_the_unigrams(state: "NgramState") -> bool:
    spellings = state["spellings"].tobytes()
    spellings.decode()  # raises unless each word can be
    has_marks = tuple(spellings.split(b"\n", len(MARKS))[: len(MARKS)]) == MARKS
    return has_marks and spellings.count(b"\n") + 1 == state["counts"][0]


def _is_sound(state: "NgramState") -> bool:
    return _trie.is_sound(state["words"], state["nodes"], state["counts"][0])


class NgramState(TypedDict):
    """The trie. `counts` is the number of n-grams of each length; `spellings` has a word a line."""

    counts: Annotated[ndarray, Array(np.int32, None, low=0)]
    words: Annotated[ndarray, Array(np.int32, lambda state: sum(state["counts"].tolist()))]
    spellings: Annotated[ndarray, Array(np.uint8, None), Rule(_spells_the_unigrams)]
    nodes: Annotated[
        ndarray,
        Array(np.int32, lambda state: len(state["words"]) + 1, 4),
        Rule(_is_sound, "is not a tree of n-grams"),
    ]


def fields(nodes: ndarray) -> ndarray:
    """Return a view of the nodes whose columns have the names and types of NODE."""
    return nodes.view(NODE)[:, 0]


def check_size(n_ngrams: int) -> None:
    """Raise an error if so many n-grams cannot be numbered with 32 bits."""
    if n_ngrams > MAX_NGRAMS:
        raise ClassicError(f"A model may have up to {MAX_NGRAMS:,} n-grams. Prune it.")


def build(levels: list[TrieLevel], vocabulary: Iterable[bytes]) -> NgramState:
    """Return the trie of these n-grams. The list is emptied on the way, to save memory."""
    counts = np.array([len(level.words) for level in levels], np.int32)
    check_size(size := sum(len(level.words) for level in levels))
    words, nodes, start = np.empty(size, np.int32), np.empty((size + 1, 4), np.int32), 0
    rows = fields(nodes)
    while levels:
        level = levels.pop(0)
        block = slice(start, start := start + len(level.words))
        words[block], rows[block] = level.words, (0, 0, size, -1)
        rows["prob"][block], rows["backoff"][block] = level.probs, level.backoffs
        if levels:
            children = np.bincount(levels[0].contexts, minlength=len(level.words))
            rows["first"][block] = start + children.cumsum() - children
    rows[size] = (0, 0, size, -1)
    _trie.link(words, nodes)
    spellings = np.frombuffer(b"\n".join(vocabulary), np.uint8)
    return {"counts": counts, "words": words, "nodes": nodes, "spellings": spellings}


def spelled(words: ndarray, firsts: ndarray, ngrams: ndarray, n: int) -> Iterable[ndarray]:
    """Return the first words of these n-grams, then their second, and so on."""
    columns = []
    for _ in range(n):
        columns.append(words[ngrams])
        ngrams = (firsts.searchsorted(ngrams, side="right") - 1).astype(firsts.dtype)
    return reversed(columns)
