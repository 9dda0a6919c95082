"""A grammar whose symbols are split into latent states (Matsuzaki, Miyao and Tsujii 2005).

Each rule A -> B C of the skeleton becomes a block p(A_x -> B_y C_z). The blocks that a symbol
chooses among lie side by side in one matrix with a row for each x, which therefore sums to one.
In a block, z is padded to a multiple of 8 for the kernel. All matrices share one flat array.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from ._latent import inside_outside
from .forest import START, SYMBOL, Forest
from .lexicon import TagLexicon
from .skeleton import Skeleton

MAX_STATES = 64
SMOOTHING = 0.01  # the share of a state's probabilities that is the mean of its symbol's states
FLOOR = 1e-6  # the share that is the skeleton's, so that none of its trees is impossible


class BlockLayout:
    """Where each rule's block is, when the symbols have these numbers of states."""

    def __init__(self, skeleton: Skeleton, sizes: ndarray) -> None:
        if sizes.shape != (skeleton.root + 1,) or not 1 <= sizes.min() <= sizes.max() <= MAX_STATES:
            raise ValueError("its states do not fit its symbols")
        self.skeleton, self.sizes = skeleton, sizes
        self.width = _padded(int(sizes.max()))
        self.shapes = np.append(sizes, [1])[skeleton.rules]
        nx, ny, nz = self.shapes.T
        lengths = ny * _padded(nz)
        self.blocks = np.zeros((len(nx), 5), np.int64)
        self.blocks[:, 2:] = np.column_stack([nx, ny, _padded(nz) * (skeleton.rules[:, 2] >= 0)])
        self._matrices: list[tuple[slice, int]] = []
        self.size = 0
        for symbol, rules in skeleton.groups():
            ends = np.cumsum(lengths[rules])
            self.blocks[rules, 0] = self.size + ends - lengths[rules]
            self.blocks[rules, 1] = ends[-1]
            place = slice(self.size, self.size + int(sizes[symbol] * ends[-1]))
            self._matrices.append((place, int(sizes[symbol])))
            self.size = place.stop
        # One row of each matrix, in which the skeleton's probabilities are spread evenly.
        runs = np.column_stack([nz, _padded(nz) - nz]).repeat(ny, axis=0).ravel()
        real = np.resize([True, False], len(runs)).repeat(runs)
        even = (skeleton.weights / (ny * nz)).astype(np.float32).repeat(lengths) * real
        widths = [(place.stop - place.start) // rows for place, rows in self._matrices]
        self.even_rows = np.split(even, np.cumsum(widths)[:-1])

    def matrices(self, flat: ndarray) -> Iterator[ndarray]:
        """Yield a view of each symbol's matrix in a flat array."""
        return (flat[place].reshape(rows, -1) for place, rows in self._matrices)

    def rule_blocks(self, flat: ndarray) -> Iterator[ndarray]:
        """Yield a view [x, y, z] for each rule."""
        for matrix, (_, rules) in zip(self.matrices(flat), self.skeleton.groups(), strict=True):
            column = 0
            for nx, ny, nz in self.shapes[rules].tolist():
                block = matrix[:, column : (column := column + ny * _padded(nz))]
                yield block.reshape(nx, ny, -1)[:, :, :nz]


class RefinedCounts(NamedTuple):
    """How often each refined rule is used, and words[entry of the lexicon, state of its tag]."""

    layout: BlockLayout
    rules: ndarray
    words: ndarray


class Leaves(NamedTuple):
    """A forest's tags: their nodes, their contexts in the lexicon, and log p(word | tag)."""

    nodes: ndarray
    contexts: ndarray
    log_probs: ndarray


def find_leaves(forest: Forest, rows: ndarray, lexicon: TagLexicon) -> Leaves:
    """Return a forest's tags as Leaves, given the lexicon's row for each word."""
    nodes = forest.leaves.nonzero()[0]
    place = rows[forest.nodes[nodes, START]], forest.nodes[nodes, SYMBOL]
    return Leaves(nodes, lexicon.contexts[place], np.log(lexicon.probabilities[place]))


class InsideOutside(NamedTuple):
    """What inside-outside finds. inside * outside is the posterior of each state of each node."""

    inside: ndarray
    outside: ndarray
    posteriors: ndarray  # of the edges
    log_probs: ndarray  # of the roots


class Refinement:
    """The smoothed probabilities of a grammar with latent states, from expected counts."""

    def __init__(
        self, counts: RefinedCounts, lexicon: TagLexicon, *, in_place: bool = False
    ) -> None:
        """`in_place` lets it use up the counts."""
        self.layout = layout = counts.layout
        shapes = (layout.size,), (len(lexicon.entry_tags), layout.width)
        if (counts.rules.shape, counts.words.shape) != shapes:
            raise ValueError("its weights do not fit its states")
        self.weights = counts.rules.astype(np.float32, copy=not in_place)
        for matrix, even in zip(layout.matrices(self.weights), layout.even_rows, strict=True):
            totals = matrix.sum(axis=1, keepdims=True) + 1e-20
            mean = (1 - FLOOR) * matrix.sum(axis=0) / totals.sum() + FLOOR * even
            kept = (1 - SMOOTHING) * totals / (totals + 1e-6)  # an unused state gets the mean
            matrix *= kept / totals
            matrix += (1 - kept) * mean
        self._ratios = np.ascontiguousarray(lexicon.state_ratios(counts.words), np.float32)

    def score(
        self,
        forest: Forest,
        leaves: Leaves,
        *,
        n_roots: int = 1,
        negligible: float = 0.0,
        gradient: ndarray | None = None,
    ) -> InsideOutside:
        """Run inside-outside on a forest. _latent.pyx explains the arguments."""
        inside, outside, scales, posteriors = inside_outside(
            forest.edges,
            self.layout.blocks,
            self.weights,
            self._ratios,
            *leaves,
            len(forest.nodes),
            n_roots,
            negligible,
            gradient,
        )
        return InsideOutside(inside, outside, posteriors, scales[:n_roots])


def _padded(n: Any) -> Any:
    return (n + 7) // 8 * 8
