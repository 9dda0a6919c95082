"""The transition systems as Python sees them. _systems.pxd defines their moves."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError

# In the order of the kernel's constants
SYSTEMS = ("arc-standard", "arc-eager", "arc-hybrid")
MOVES = ("SHIFT", "LEFT", "RIGHT", "REDUCE")
SHIFT, LEFT, RIGHT, REDUCE = range(4)


class Arcs(NamedTuple):
    """For each word, its head's position among all the words, and its relation's number.

    A root is its own head. Either is -1 where it is not known, as is the relation of a root.
    """

    heads: ndarray
    relations: ndarray

    @classmethod
    def unknown(cls, n_words: int) -> "Arcs":
        """Return the arcs of so many words about which nothing is known."""
        return cls(*np.full((2, n_words), -1))


def list_actions(system: str, gold: Arcs | None = None) -> ndarray:
    """Return int32[actions, 2], each a move and a relation: SHIFT, and all that `gold` needs."""
    actions = [(move, 0) for move in range(4 if system == "arc-eager" else 3)]
    if gold is not None:
        moves = np.where(gold.heads > np.arange(len(gold.heads)), LEFT, RIGHT)
        actions += np.column_stack([moves, gold.relations])[gold.relations >= 0].tolist()
    return np.unique(actions, axis=0).astype(np.int32)


def kernel_heads(heads: ndarray, offsets: ndarray) -> ndarray:
    """Return heads counted from 1 in each sentence, with n + 1 for the root and 0 for unknown."""
    if not np.count_nonzero(known := heads >= 0):
        return np.zeros(len(heads), np.int32)
    starts, ends = bounds(offsets)
    if (known & ((heads < starts) | (heads >= ends))).any():
        raise ClassicError("A word has its head in another sentence.")
    heads = np.where(heads == np.arange(len(known)), ends, heads)
    return ((heads - starts + 1) * known).astype(np.int32)


def bounds(offsets: ndarray) -> tuple[ndarray, ndarray]:
    """Return where each word's sentence starts and ends."""
    lengths = np.diff(offsets)
    return np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)
