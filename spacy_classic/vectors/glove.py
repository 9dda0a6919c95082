"""GloVe (Pennington et al. 2014).

With X[w, c] the count of context c near word w, where one that is d words away counts 1 / d,

    loss = the sum over X > 0 of  f(X) (w . c + b[w] + b[c] - log X)^2 / 2
    f(X) = min(1, X / X_MAX)^0.75

AdaGrad keeps one sum of squares for each vector, where the paper has one for each number. The
cells are split into strata, so threads change nothing.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy import ndarray

from ..io.parallel import Job
from ._descent import glove
from .cooccurrence import window_counts
from .corpus import SpooledCorpus
from .epochs import OnEpoch, Step, run_epochs
from .settings import VectorSettings
from .strata import Strata, small_random

X_MAX, POWER = 10, 0.75  # the paper's X_MAX of 100 is for billions of words
ROUNDS = 8  # how often an epoch comes back to each stratum


class GloVe:
    """The trainer."""

    def __init__(self, corpus: SpooledCorpus, settings: VectorSettings) -> None:
        self._settings, self._epochs = settings, settings.epochs_for(int(corpus.counts.sum()))
        n, random = len(corpus.words), np.random.default_rng(settings.seed)
        self._strata = strata = Strata(n)
        weights = [1 / d for d in range(1, settings.window + 1)]
        X = window_counts(corpus, weights, settings.sample, settings.seed).tocoo()
        rows, columns = strata.rows[X.row], strata.rows[X.col]
        stratum = strata.parts[rows] * np.uint8(strata.n_parts) + strata.parts[columns]
        places = [random.permutation(np.flatnonzero(stratum == s)) for s in range(len(strata))]
        self._offsets = np.cumsum([0, *map(len, places)])
        self._cells, self._values = np.empty((X.nnz, 2), np.int32), np.empty((X.nnz, 2), np.float32)
        for start, chosen in zip(self._offsets, places, strict=False):
            place, counts = slice(start, start + len(chosen)), X.data[chosen]
            self._cells[place].T[:] = rows[chosen], columns[chosen]
            self._values[place].T[:] = np.log(counts), np.minimum(counts / X_MAX, 1) ** POWER
        self._vectors = small_random(2 * n, settings.dimensions, random).reshape(2, n, -1)
        self._scalars = np.tile(np.array([0, 1, 1], np.float32), (2, n, 1))

    def train(self, on_epoch: OnEpoch) -> list[float]:
        """Run the epochs, and return their losses."""
        threads, ahead = self._settings.threads, len(self._strata)
        return run_epochs(
            self._epoch, self._epochs, threads=threads, ahead=ahead, on_epoch=on_epoch
        )

    def vectors(self) -> ndarray:
        """Return each word's vector."""
        sides = self._vectors if self._settings.add_contexts else self._vectors[:1]
        return sides.sum(axis=0)[self._strata.rows, : self._settings.dimensions]

    def _epoch(self, number: int) -> Iterator[Job]:
        for turn in range(ROUNDS):
            for resources, _, place in self._strata.turns(self._offsets):
                cuts = np.linspace(place.start, place.stop, ROUNDS + 1).astype(np.int64)
                yield resources, partial(self._step, slice(*cuts[turn : turn + 2]))

    def _step(self, place: slice) -> Step:
        cells, rate = self._cells[place], self._settings.rate
        loss = glove(self._vectors, self._scalars, cells, self._values[place], rate)
        return Step(loss, len(cells), len(cells) / max(len(self._cells), 1))
