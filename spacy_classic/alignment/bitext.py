"""Parallel text as flat arrays, in shards that can be worked on apart."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice, pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy import ndarray

from ..features.id_corpus import BOUNDARY, IdCorpusBuilder
from ..features.sentences import ranges
from ..io._words import WordTable
from .prefixes import EncodedWords, PrefixClasses

MAX_LENGTH = 500  # a pair with a longer side is cut into pieces along its diagonal
SHARD_CELLS = 400_000  # with fewer, threads spend more time waiting for the GIL
BLOCK_PAIRS = 2000  # so many lines are split into words at a time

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
        sources, targets, is_full = IdCorpusBuilder(), IdCorpusBuilder(), []
        for source, target in pairs:
            is_full.append(bool(source and target))
            if is_full[-1]:
                sources.add(source)
                targets.add(target)
        corpora = sources.finish(), targets.finish()
        self.words = [list(corpus.vocabulary) for corpus in corpora]  # smaller than their dicts
        self._cut([corpus.ids for corpus in corpora], [c.offsets for c in corpora], is_full)

    @classmethod
    def from_lines(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """Return the Bitext of pairs of lines, whose words have spaces or tabs between them.

        This is several times as fast as splitting them first. A line must have no line feed.
        """
        text, stream, tables, is_full = (
            cls.__new__(cls),
            iter(pairs),
            (WordTable(), WordTable()),
            [],
        )
        parts: list[list[ndarray]] = [[np.zeros(0, np.int32)] for _ in tables]
        while block := list(islice(stream, BLOCK_PAIRS)):
            flags = [bool(source.strip(" \t") and target.strip(" \t")) for source, target in block]
            is_full += flags
            for side, table in enumerate(tables):
                lines = "\n".join(["", *(pair[side] for pair in compress(block, flags))])
                parts[side].append(table.encode(lines.encode()) + 1)  # a line feed is the null word
        text.words = [[BOUNDARY, *table.spellings().decode().split("\n")[:-1]] for table in tables]
        sides = list(map(np.concatenate, parts))
        text._cut(sides, [np.append(np.flatnonzero(ids == 0), len(ids)) for ids in sides], is_full)
        return text

    def _cut(self, sides: list[ndarray], offsets: list[ndarray], is_full: list[bool]) -> None:
        """Make `whole` of the pairs that have words on both sides, with the long ones in pieces."""
        starts, numbers = np.column_stack(offsets).astype(np.int64), np.flatnonzero(is_full)
        places = np.zeros((len(numbers), 3), np.int64)
        places[:, 0], lengths = numbers, starts[1:] - starts[:-1] - 1
        self.n_pairs, self.n_long = len(is_full), int((lengths.max(axis=1) > MAX_LENGTH).sum())
        if self.n_long:
            pairs, before, lengths = _pieces(lengths)
            firsts, places = starts[pairs] + before, np.column_stack([numbers[pairs], before])
            starts = np.vstack([(0, 0), (lengths + 1).cumsum(axis=0)])
            for side, ids in enumerate(sides):  # each piece takes the id before it, for its null
                sides[side] = ids[ranges(firsts[:, side], lengths[:, side] + 1)]
                sides[side][starts[:-1, side]] = 0
        cells = np.append(0, (lengths + 1).prod(axis=1).cumsum())
        starts = np.column_stack([starts, cells])
        self.whole = Shard((sides[0], sides[1]), starts, places, range(self.n_pairs))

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

    def tasks(self, per_task: int) -> list[list[Shard]]:
        """Return the shards in groups of up to `per_task`."""
        shards = list(self.shards())
        return [shards[i : i + per_task] for i in range(0, len(shards), per_task)]


def _pieces(lengths: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """Cut pairs of lengths[pairs, side] along their diagonals.

    Return each piece's pair, and for each side the words before the piece and those in it.
    """
    counts = -(-lengths.max(axis=1) // MAX_LENGTH)
    pairs = np.arange(len(counts)).repeat(counts)
    k, n = ranges(np.zeros_like(counts), counts)[:, None], counts[pairs, None]
    before = lengths[pairs] * k // n
    # The words of a side that is too short to cut serve several pieces.
    return pairs, before, np.maximum(lengths[pairs] * (k + 1) // n - before, 1)
