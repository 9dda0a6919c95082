"""Updates on several threads whose result is that of one (Gemulla et al. 2011).

The words are dealt into P parts, and a pair of words lies in one of P x P strata. Strata that share
neither their word's part nor their context's touch different rows, so they can run at once. All
others run in a fixed order. A stratum's rows also fit the processor's cache better than all do.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy import ndarray

PARTS = 8
MIN_PART = 250  # words. A part must be a fair sample, since negatives are drawn from it alone
LINE = 16  # the floats in a line of the cache


class Strata:
    """The word of rank r has the row `rows[r]`, and row i lies in the part `parts[i]`.

    A part's rows lie together, so that no two threads write to one line of the cache.
    """

    def __init__(self, n_words: int, *, is_split: bool = True) -> None:
        self.n_parts = P = min(max(n_words // MIN_PART, 1), PARTS) if is_split else 1
        turn = np.arange(n_words) % (2 * P)  # dealt back and forth, the parts weigh about the same
        part_of_rank = np.minimum(turn, 2 * P - 1 - turn)
        self.ranks = np.argsort(part_of_rank, kind="stable")
        self.rows = np.argsort(self.ranks).astype(np.int32)
        self.parts = part_of_rank[self.ranks].astype(np.uint8)

    def __len__(self) -> int:
        return self.n_parts**2

    def turns(self, offsets: ndarray) -> Iterator[tuple[tuple[int, int], int, slice]]:
        """Yield each stratum's resources, its contexts' part, and its place among the pairs."""
        P = self.n_parts
        for shift, part in product(range(P), repeat=2):
            other = (part + shift) % P
            yield (part, P + other), other, slice(*offsets[part * P + other :][:2])


def zeros(n_rows: int, dimensions: int) -> ndarray:
    """Return a float32 matrix for the kernels: its rows are padded, and aligned in the cache."""
    width = -(-dimensions // 8) * 8
    flat = np.zeros(n_rows * width + LINE, np.float32)
    return flat[-flat.ctypes.data // 4 % LINE :][: n_rows * width].reshape(n_rows, width)


def small_random(n_rows: int, dimensions: int, random: np.random.Generator) -> ndarray:
    """Return such a matrix with the small values that training starts from."""
    matrix = zeros(n_rows, dimensions)
    random.random(out=matrix, dtype=np.float32)
    matrix -= 0.5
    matrix *= 2 / dimensions
    matrix[:, dimensions:] = 0
    return matrix


def padded(table: ndarray) -> ndarray:
    """Return a copy of a table as such a matrix."""
    matrix = zeros(*table.shape)
    matrix[:, : table.shape[1]] = table
    return matrix
