"""Parallel text as flat arrays, in shards that can be worked on apart."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

MAX_LENGTH = 500  # a pair with a longer side is cut into pieces along its diagonal
SHARD_CELLS = 400_000  # with fewer, threads spend more time waiting for the GIL
NULL = ""

Pair = tuple[Sequence[str], Sequence[str]]


class Shard(NamedTuple):
    """Some pairs, or pieces of pairs. None has an empty side, and each side starts with NULL.

    sides    the source's and the target's words, as numbers
    starts   int64[pieces + 1, 3]: where each starts in the source, in the target and in the cells
    places   int64[pieces, 3]: the number of its pair, and of the words before it on each side
    pairs    the pairs that it covers, those with an empty side too
    """

    sides: tuple[ndarray, ndarray]
    starts: ndarray
    places: ndarray
    pairs: range


class Bitext:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        numbers = [defaultdict(count(1).__next__, {NULL: 0}) for _ in range(2)]
        tokens, ends, places = (array("i"), array("i")), array("q", [0, 0]), array("q")
        self.n_pairs = self.n_long = 0
        for pair in pairs:
            lengths = len(pair[0]), len(pair[1])
            self.n_long += max(lengths) > MAX_LENGTH and min(lengths) > 0
            for before, piece in _pieces(pair):
                for side, own, words in zip(tokens, numbers, piece, strict=True):
                    side.append(0)
                    side.extend(map(own.__getitem__, words))
                    ends.append(len(side))
                places.extend((self.n_pairs, *before))
            self.n_pairs += 1
        self.words = [list(own) for own in numbers]
        starts = np.array(ends).reshape(-1, 2)
        cells = np.concatenate([[0], np.diff(starts, axis=0).prod(axis=1).cumsum()])
        sides = np.frombuffer(tokens[0], np.int32), np.frombuffer(tokens[1], np.int32)
        starts = np.column_stack([starts, cells])
        self.whole = Shard(sides, starts, np.array(places).reshape(-1, 3), range(self.n_pairs))

    def shards(self) -> Iterator[Shard]:
        """They depend on the text alone, so results do not depend on who works on which."""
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
