"""Parallel text as flat arrays, in shards that can be worked on apart."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.id_corpus import IdCorpusBuilder
from .prefixes import EncodedWords, PrefixClasses

MAX_LENGTH = 500  # a pair with a longer side is cut into pieces along its diagonal
SHARD_CELLS = 400_000  # with fewer, threads spend more time waiting for the GIL

Pair = tuple[Sequence[str], Sequence[str]]


class Shard(NamedTuple):
    """Some pairs, or pieces of pairs. Each side has the null word and at least one more.

    sides    the source's and the target's words, as ids
    starts   int64[pieces + 1, 3]: where each starts in the source, in the target and in the cells
    places   int64[pieces, 3]: the number of its pair, and of the words before it on each side
    pairs    the pairs that it covers, those with an empty side too
    """

    sides: tuple[ndarray, ndarray]
    starts: ndarray
    places: ndarray
    pairs: range


class Bitext:
    """Sentence pairs as ids into each side's `words`. A text's boundary is its null word."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        sources, targets, places = IdCorpusBuilder(), IdCorpusBuilder(), array("q")
        self.n_pairs = self.n_long = 0
        for pair in pairs:
            lengths = len(pair[0]), len(pair[1])
            self.n_long += max(lengths) > MAX_LENGTH and min(lengths) > 0
            for before, (source, target) in _pieces(pair):
                sources.add(source)
                targets.add(target)
                places.extend((self.n_pairs, *before))
            self.n_pairs += 1
        corpora = sources.finish(), targets.finish()
        self.words = [list(corpus.vocabulary) for corpus in corpora]  # smaller than their dicts
        starts = np.column_stack([corpus.offsets for corpus in corpora])
        cells = np.concatenate([[0], np.diff(starts, axis=0).prod(axis=1).cumsum()])
        sides = corpora[0].ids, corpora[1].ids
        starts = np.column_stack([starts, cells])
        self.whole = Shard(sides, starts, np.array(places).reshape(-1, 3), range(self.n_pairs))

    def encode(self, languages: Sequence[PrefixClasses]) -> list[EncodedWords]:
        """Return what a model with these two languages reads of each side's vocabulary."""
        return list(map(PrefixClasses.encode, languages, self.words))

    def shards(self) -> Iterator[Shard]:
        """Yield shards that depend on the text alone, so results do not depend on the workers."""
        (source, target), starts, places, _ = self.whole
        if starts[-1, 2] <= SHARD_CELLS:
            yield self.whole
            return
        opens_pair = np.flatnonzero(np.diff(places[:, 0], prepend=-1))
        _, chosen = np.unique(starts[opens_pair, 2] // SHARD_CELLS, return_index=True)
        cuts = opens_pair[chosen].tolist()
        first_pairs = [0, *places[cuts[1:], 0].tolist(), self.n_pairs]
        for (a, b), pairs in zip(
            pairwise([*cuts, len(places)]), pairwise(first_pairs), strict=True
        ):
            sides = source[starts[a, 0] : starts[b, 0]], target[starts[a, 1] : starts[b, 1]]
            yield Shard(sides, starts[a : b + 1] - starts[a], places[a:b], range(*pairs))


def _pieces(pair: Pair) -> list[tuple[tuple[int, int], Pair]]:
    source, target = pair
    if not (source and target):
        return []
    if len(source) <= MAX_LENGTH >= len(target):
        return [((0, 0), pair)]
    n = -(-max(len(source), len(target)) // MAX_LENGTH)
    cuts = [(len(source) * k // n, len(target) * k // n) for k in range(n + 1)]
    # The words of a side that is too short to cut serve several pieces.
    return [
        ((i, j), (source[i : max(k, i + 1)], target[j : max(m, j + 1)]))
        for (i, j), (k, m) in pairwise(cuts)
    ]
