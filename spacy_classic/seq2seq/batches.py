"""Sources and targets as a network takes them.

Each side has its own ids, which count from the commonest unit after END and UNKNOWN. A target's id
past the vocabulary is that of a unit which only its source has.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

END, UNKNOWN = range(2)
MARKS = ("", "<unk>")


class Source(NamedTuple):
    """One source's ids with END, and the id that each unit has on the target's side."""

    ids: ndarray
    copies: ndarray


class Sources:
    """Some sources end to end. `copies` and `mask` are padded, as [sources, the longest]."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.ids, self.offsets = flatten([source.ids for source in sources])
        self.mask = padding(self.offsets)
        self.copies = np.full(self.mask.shape, END)
        self.copies[self.mask] = np.concatenate([source.copies for source in sources])

    def __len__(self) -> int:
        return len(self.mask)


class Pairs:
    """Sources with their targets, each of which ends in END. The longest target must come first."""

    def __init__(self, sources: Sequence[Source], targets: Sequence[ndarray]) -> None:
        self.sources = Sources(sources)
        self.targets, self.offsets = flatten(targets)
        self.owners = np.arange(len(sources)).repeat(np.diff(self.offsets))


def flatten(sequences: Sequence[ndarray]) -> tuple[ndarray, ndarray]:
    """Return some sequences end to end, and their offsets."""
    return np.concatenate(sequences), np.cumsum([0, *map(len, sequences)])


def padding(offsets: ndarray) -> ndarray:
    """Return bool[sequences, the longest], which is true where a sequence has an item."""
    lengths = np.diff(offsets)
    return np.arange(lengths.max()) < lengths[:, None]


def groups(keys: ndarray, costs: ndarray, size: float) -> Iterator[ndarray]:
    """Yield the numbers of items with like keys, in groups whose costs add up to about `size`."""
    order = np.argsort(keys, kind="stable")
    starts = (costs[order].cumsum() - costs[order]) // size
    for start, end in pairwise(np.flatnonzero(np.diff(starts, prepend=-1, append=-1))):
        yield order[start:end]
