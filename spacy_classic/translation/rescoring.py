"""Rescoring: models that are too slow for the search choose among its best translations.

Each model's log10 probability of a candidate is one more feature. All the features then have new
weights, since those of the search were tuned without the models.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .decoder import Translation
from .detokenizer import Detokenizer

IMPOSSIBLE = -1000.0  # in place of a lower log10 probability, so that scores stay finite

# From sources and their targets, as lists of words, to each target's natural log probability
LogProbs = Callable[[list[list[str]], list[list[str]]], ndarray]


class Rescoring:
    """Named models, and the weights of the decoder's features and then of theirs."""

    def __init__(
        self, models: Mapping[str, LogProbs], weights: ndarray, detokenizer: Detokenizer
    ) -> None:
        self.models, self.weights, self._detokenizer = models, weights, detokenizer

    def __call__(
        self, sources: Sequence[Sequence[str]], lists: Sequence[list[Translation]]
    ) -> list[list[Translation]]:
        """Return each source's candidates with their new features and scores, best first."""
        if not (candidates := [one for found in lists for one in found]):
            return []
        given = [list(s) for s, found in zip(sources, lists, strict=True) for _ in found]
        targets = [self._detokenizer.capitalize(one.words) for one in candidates]
        more = [self._log10_probs(name, given, targets) for name in self.models]
        features = np.column_stack([[one.features for one in candidates], *more])
        rows = zip(features, (features @ self.weights).tolist(), strict=True)
        rescored = ([Translation(one.phrases, *next(rows)) for one in found] for found in lists)
        return [sorted(found, key=attrgetter("score"), reverse=True) for found in rescored]

    def _log10_probs(
        self, name: str, sources: list[list[str]], targets: list[list[str]]
    ) -> ndarray:
        log_probs = np.asarray(self.models[name](sources, targets), np.float64)
        if log_probs.shape != (len(targets),) or not (log_probs < np.inf).all():
            raise ClassicError(f"{name} did not give a log probability for each translation.")
        return (log_probs / math.log(10)).clip(IMPOSSIBLE)
