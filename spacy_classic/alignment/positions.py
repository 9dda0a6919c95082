"""Where links go. In one direction, each of m words is made by one of l given words, or by none.

    p(f, a | e) = product over j of  q(a_j | ...) t(f_j | e at a_j)

model1     q is uniform (Brown, Della Pietra, Della Pietra and Mercer 1993)
model2     q(i | j, l, m) is a table. Lengths that it lacks get the diagonal's.
diagonal   q falls with the distance from the diagonal (Dyer, Chahuneau and Smith 2013)
hmm        q depends on the jump from the link before (Vogel, Ney and Tillmann 1996), and on
           the word that it leaves if that is a common one (He 2007)

_positions.pyx and _hmm.pyx have the formulas.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..io import checks
from ..io.storage import State
from ._hmm import hmm
from ._positions import independent
from .bitext import Shard
from .settings import MAX_TENSION, AlignerSettings
from .vocabulary import Encoded

TABLE_LENGTH = 100  # Model 2 has no table for a longer sentence
JUMPS = np.arange(-7, 10)  # the last stands for all the far ones
# Newton's method moves the tension by at most this. At its best value from the start, the prior
# would settle the links before the words have been learned.
MAX_STEP = 0.25
JUMP_SMOOTHING = 30  # how many jumps a word's own weights take from those of all words


class Positions(NamedTuple):
    """One direction's parameters. Model 2's table has the cells of each pair of lengths."""

    model: str
    direction: int
    null: float
    tension: float
    jumps: ndarray
    lengths: ndarray  # sorted keys
    table: ndarray

    @classmethod
    def initial(
        cls, model: str, direction: int, settings: AlignerSettings, text: Shard
    ) -> "Positions":
        jumps = np.tile(
            np.append(0.25 * 0.6 ** abs(JUMPS[:-1] - 1), 0.001), (settings.jump_words + 1, 1)
        )
        keys = np.unique(_keys(text.starts)) if model == "model2" else np.zeros(0, np.int64)
        keys = keys[keys >= 0]
        start = cls(
            model, direction, settings.null, settings.tension, jumps, keys, np.zeros(0, np.float32)
        )
        return start._replace(table=start._normalised(np.ones(_sizes(keys).sum())))

    @classmethod
    def from_state(cls, state: State) -> "Positions":
        checks.types(state, model=str, direction=int, null=float, tension=float)
        lengths = checks.array(state, "lengths", np.int64, None, below=(TABLE_LENGTH + 2) ** 2)
        checks.array(state, "table", np.float32, _sizes(lengths).sum(), low=0)
        jumps = checks.array(state, "jumps", np.float64, None, len(JUMPS), low=0)
        checks.fits(len(jumps) and state["direction"] in (0, 1), "jumps", "directions")
        return cls(**state)

    def posteriors(
        self, t: ndarray, shard: Shard, encoded: Sequence[Encoded]
    ) -> tuple[ndarray, ndarray]:
        """Replace this direction's row of t with the links' posteriors.

        Return each piece's log likelihood, and the sums that `improved` needs.
        """
        p, starts = t[self.direction], shard.starts
        if self.model == "hmm":
            ranks = encoded[self.direction].ranks.take(shard.sides[self.direction])
            classes = np.minimum(ranks, len(self.jumps) - 1)
            return hmm(p, starts, self.direction, self.null, classes, self.jumps)
        null = -1 if self.model == "model1" else self.null
        places = self._places(starts)
        return independent(p, starts, self.direction, null, self.tension, places, self.table)

    def table_cells(self, starts: ndarray) -> ndarray:
        """Where each cell is in Model 2's table. Those that it lacks are one past its end."""
        places, sizes = self._places(starts), np.diff(starts[:, 2])
        cells = np.arange(sizes.sum()) + np.repeat(places - starts[:-1, 2], sizes)
        return np.where(np.repeat(places >= 0, sizes), cells, len(self.table))

    def improved(self, sums: ndarray, settings: AlignerSettings) -> "Positions":
        """The M-step. For Model 2 the sums are the counts of the table's cells."""
        if self.model == "hmm":
            counts, exposures = sums
            shared = (counts.sum(axis=0) + self.jumps[-1]) / (exposures.sum(axis=0) + 1)
            jumps = (counts + JUMP_SMOOTHING * shared) / (exposures + JUMP_SMOOTHING)
            return self._replace(jumps=np.maximum(jumps, 1e-5))
        if self.model == "model2":
            return self._replace(table=self._normalised(sums[:-1] + 1e-9))
        if self.model == "diagonal" and settings.fit_tension and sums[2] > 0:
            found, expected, variance = sums
            tension = self.tension + np.clip((expected - found) / variance, -MAX_STEP, MAX_STEP)
            return self._replace(tension=float(np.clip(tension, 0.1, MAX_TENSION)))
        return self

    def _places(self, starts: ndarray) -> ndarray:
        if not len(self.lengths):
            return np.full(len(starts) - 1, -1)
        keys, sizes = _keys(starts), _sizes(self.lengths)
        found = np.minimum(self.lengths.searchsorted(keys), len(sizes) - 1)
        return np.where(self.lengths[found] == keys, (np.cumsum(sizes) - sizes)[found], -1)

    def _normalised(self, counts: ndarray) -> ndarray:
        blocks = np.split(counts, np.cumsum(_sizes(self.lengths)))
        for key, block in zip(self.lengths.tolist(), blocks, strict=False):
            grid = block.reshape(divmod(key, TABLE_LENGTH + 2))
            grid /= grid.sum(axis=self.direction, keepdims=True)
        return counts.astype(np.float32)


def _keys(starts: ndarray) -> ndarray:
    """A number for each pair's two lengths, or -1 if either is too long."""
    rows, columns = np.diff(starts[:, :2], axis=0).T
    return np.where(
        np.maximum(rows, columns) <= TABLE_LENGTH + 1, rows * (TABLE_LENGTH + 2) + columns, -1
    )


def _sizes(keys: ndarray) -> ndarray:
    return (keys // (TABLE_LENGTH + 2)) * (keys % (TABLE_LENGTH + 2))
