"""What word2vec and doc2vec share (Mikolov et al. 2013).

Each learns to tell a word that occurs from `negatives` that are drawn from the noise distribution,
which is in proportion to count^0.75. Subsampling first drops tokens of common words: one whose
share of the corpus is f stays with the probability sqrt(sample / f) + sample / f.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ._descent import BATCH_SIZE, negative_sampling

NOISE_POWER = 0.75
SLOTS = 32  # of the noise table, for each word


class Examples(NamedTuple):
    """Pairs of an item and its target. An item is an input row, or else a bag of those."""

    pairs: ndarray
    starts: ndarray | None = None
    rows: ndarray | None = None


class Noise:
    """Draws negatives from a table, in which each row has slots by its probability."""

    def __init__(self, rows: ndarray, counts: ndarray, negatives: int) -> None:
        running, size = np.cumsum(counts**NOISE_POWER), max(SLOTS * len(rows), 4096)
        ends = np.rint(running / running[-1] * size).astype(np.int64)
        self._table = rows.astype(np.int32).repeat(np.diff(ends, prepend=0))
        self._negatives = negatives

    def draw(self, n_examples: int, random: np.random.Generator) -> ndarray:
        """Return int32[batches, negatives], for the batches that so many examples make."""
        shape = (-(-n_examples // BATCH_SIZE), self._negatives)
        return self._table[random.integers(len(self._table), size=shape)]


@dataclass
class Weights:
    """The input and output vectors of words, and those of documents, whose row ~d is document d's.

    The words' change only if they `learn`.
    """

    inputs: ndarray
    outputs: ndarray
    documents: ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    learn: bool = True

    def descend(self, examples: Examples, negatives: ndarray, rates: tuple[float, float]) -> float:
        """Learn from the examples at a rate that falls evenly, and return their summed loss."""
        matrices = self.inputs, self.documents, self.outputs
        return negative_sampling(*matrices, *examples, negatives, *rates, self.learn)


def staying_chances(counts: ndarray, sample: float) -> ndarray:
    """Return the probability that subsampling keeps a token of each word.

    `sample` is at least the average word's share, or a small vocabulary would lose most tokens.
    """
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = max(sample, 1 / len(counts)) * counts.sum() / counts
    return (np.sqrt(ratio) + ratio).astype(np.float32)


def random_widths(n: int, window: int, random: np.random.Generator) -> ndarray:
    """Return a width of 1 to `window` for each of n words, so that near contexts count more."""
    return random.integers(1, window + 1, n, np.int32)


def falling_rates(rate: float, done: float, share: float, epochs: int) -> tuple[float, float]:
    """Return the learning rates before and after a share of an epoch, when so many are done."""
    return rate * (1 - done / epochs), rate * (1 - (done + share) / epochs)
