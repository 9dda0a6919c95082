"""Conditional probabilities that back off through shorter and shorter contexts.

    q(y | context) = l count(y, context) / count(context) + (1 - l) q(y | the next shorter one)
    l = count(context) / (count(context) + a d)

d is the number of different outcomes that were seen in the context, and a is the smoothing, as
in Collins' (1999) form of Witten-Bell. Contexts and events are kept as 64-bit hashes.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..features._features import Index
from ..features.sentences import row_hashes
from ..io.schema import Array

Columns = Mapping[str, ndarray]


class HashedValues(TypedDict):
    """A value for each of some hashes."""

    keys: Annotated[ndarray, Array(np.uint64, None)]
    values: Annotated[ndarray, Array(np.float32, "keys", low=0, below=2)]


class ContextState(TypedDict):
    """One length of context: the first term of q for each pair, and 1 - l for each context."""

    pairs: HashedValues
    contexts: HashedValues


InterpolationState = dict[str, ContextState]  # by the context's columns


class WittenBell(NamedTuple):
    """An outcome's column, and each context's columns between spaces, shortest first."""

    outcome: str
    contexts: Sequence[str]
    smoothing: float

    def fit(self, events: Columns) -> InterpolationState:
        """Count the events, and return the tables of each length of context."""
        levels: InterpolationState = {}
        for names in self.contexts:
            contexts, pairs = self._keys(names, events)
            pairs, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
            contexts, context_of_pair, distinct = np.unique(
                contexts[firsts], return_inverse=True, return_counts=True
            )
            reserve = self.smoothing * distinct
            totals = np.bincount(context_of_pair, counts) + reserve
            levels[names] = {
                "pairs": {
                    "keys": pairs,
                    "values": (counts / totals[context_of_pair]).astype(np.float32),
                },
                "contexts": {"keys": contexts, "values": (reserve / totals).astype(np.float32)},
            }
        return levels

    def _keys(self, names: str, events: Columns) -> tuple[ndarray, ndarray]:
        contexts = row_hashes([events[name].astype(np.uint64) + 1 for name in names.split()])
        return contexts, row_hashes([contexts, events[self.outcome].astype(np.uint64) + 1])


class Interpolation:
    """A fitted q(y | context), which is called with the columns of some events."""

    def __init__(self, estimator: WittenBell, state: InterpolationState) -> None:
        self._estimator = estimator
        self._levels = [
            (names, _ByHash(state[names]["pairs"], 0), _ByHash(state[names]["contexts"], 1))
            for names in estimator.contexts
        ]

    def __call__(self, events: Columns, base: ndarray) -> ndarray:
        """base is each outcome's probability when no context is known."""
        for names, shares, left_over in self._levels:
            contexts, pairs = self._estimator._keys(names, events)
            base = shares[pairs] + left_over[contexts] * base
        return base


class _ByHash:
    def __init__(self, state: HashedValues, default: float) -> None:
        self._index = Index(len(state["keys"]))
        self._index.extend(state["keys"])
        self._values = np.append(state["values"], [default])

    def __getitem__(self, keys: ndarray) -> ndarray:
        return self._values[self._index.find(keys)]
