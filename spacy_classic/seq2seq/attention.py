"""A decoder's attention to the encoder's states m, from a query q (Luong et al. 2015).

    dot        score = q m / sqrt(n)
    general    score = q W m / sqrt(n)
    concat     score = v tanh(U q + W m)          which is also Bahdanau's

    weights = softmax(scores)        context = the sum of weights m

With coverage (See et al. 2017), a score gains (u q) times the weight that its state has had so far.
The paper puts that inside the tanh, and this form suits every score.
"""

from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..layers import Dense
from ..layers.arrays import Backprop
from ..layers.dense import Repeated
from ..layers.multihead import HIDDEN, init_layers
from ..layers.softmax import softmax

CONCAT_WIDTH = 128


def MemoryAttention(n: int, score: str, coverage: bool = False) -> Model:
    """Return a layer from the encoder's states, as a Ragged with its padding mask, to a Memory."""
    width, parts = min(n, CONCAT_WIDTH), {}
    if score == "general":
        parts["keys"] = Dense(n, n)
    elif score == "concat":
        parts = {"keys": Dense(width, n), "queries": Dense(width, n), "scores": Dense(1, width)}
    if coverage:
        parts["coverage"] = Dense(1, n)
    refs: Any = parts
    return Model("attention", _forward, init=init_layers, layers=[*parts.values()], refs=refs)


def _forward(layer: Model, X: tuple[Ragged, ndarray], is_train: bool) -> tuple["Memory", Backprop]:
    return (memory := Memory(layer, *X, is_train)), memory.gradient


class Memory:
    """The states of a batch of sources, to which a decoder attends again and again."""

    def __init__(self, layer: Model, states: Ragged, mask: ndarray, is_train: bool) -> None:
        self.ops, self.is_train, ops = layer.ops, is_train, layer.ops
        self._parts = {
            name: Repeated(layer.get_ref(name), is_train)
            for name in layer.ref_names
            if name != "keys"
        }
        keys, self._backprop_keys = states.dataXd, lambda d_keys: d_keys
        if layer.has_ref("keys"):
            keys, self._backprop_keys = layer.get_ref("keys")(keys, is_train)
        rows = ops.asarray(mask.cumsum().reshape(mask.shape) - 1)
        self.values, self.keys = states.dataXd[rows], keys[rows]
        self._real = ops.asarray(np.flatnonzero(mask))
        self._hidden = ops.asarray(np.where(mask, 0, HIDDEN)[:, None], dtype=keys.dtype)
        self._d_keys: ArrayXd = ops.xp.zeros_like(self.keys) if is_train else None
        # The factors of the gradients of the keys and the values, which are multiplied at the end
        self._for_keys: list[tuple[ArrayXd, ArrayXd]] = []
        self._for_values: list[tuple[ArrayXd, ArrayXd]] = []

    def select(self, sources: ArrayXd) -> None:
        """Go on with these sources only."""
        self.keys, self.values = self.keys[sources], self.values[sources]
        self._hidden = self._hidden[sources]

    def attend(
        self, queries: ArrayXd, m: int, coverage: ArrayXd | None = None
    ) -> tuple[ArrayXd, ArrayXd, Backprop]:
        """Return the contexts and the weights, for as many queries of each of the first m sources.

        The callback takes their gradients as a pair, of which the second may be None. It gives
        those of the queries and of the coverage.
        """
        xp, values, n_states = self.ops.xp, self.values[:m], self.values.shape[1]
        score = self._concat if "scores" in self._parts else self._dot
        scores, backprop_scores = score(queries, m)
        scores += self._hidden[:m]
        weights = scores.reshape(-1, n_states)
        if coverage is not None:
            gain, backprop_gain = self._parts["coverage"](queries)
            weights += gain * coverage
        softmax(self.ops, weights)

        def backprop(gradients: tuple[ArrayXd, ArrayXd | None]) -> tuple[ArrayXd, ArrayXd | None]:
            d_contexts = gradients[0].reshape(m, -1, values.shape[2])
            self._for_values.append((scores, d_contexts))
            d = xp.matmul(d_contexts, values.transpose(0, 2, 1)).reshape(weights.shape)
            if gradients[1] is not None:
                d += gradients[1]
            d -= (d * weights).sum(axis=1, keepdims=True)
            d *= weights
            d_queries = backprop_scores(d.reshape(scores.shape))
            if coverage is None:
                return d_queries, None
            return d_queries + backprop_gain((d * coverage).sum(axis=1, keepdims=True)), d * gain

        return xp.matmul(scores, values).reshape(len(queries), -1), weights, backprop

    def _dot(self, queries: ArrayXd, m: int) -> tuple[ArrayXd, Backprop]:
        xp, keys, scale = self.ops.xp, self.keys[:m], queries.shape[1] ** -0.5
        scaled = (queries * scale).reshape(m, -1, queries.shape[1])

        def backprop(d_scores: ArrayXd) -> ArrayXd:
            self._for_keys.append((d_scores, scaled))
            return xp.matmul(d_scores * scale, keys).reshape(queries.shape)

        return xp.matmul(scaled, keys.transpose(0, 2, 1)), backprop

    def _concat(self, queries: ArrayXd, m: int) -> tuple[ArrayXd, Backprop]:
        projected, backprop_queries = self._parts["queries"](queries)
        hidden = self.keys[:m, None] + projected.reshape(m, -1, 1, projected.shape[1])
        self.ops.xp.tanh(hidden, out=hidden)
        scores, backprop_scores = self._parts["scores"](hidden.reshape(-1, projected.shape[1]))

        def backprop(d_scores: ArrayXd) -> ArrayXd:
            d = backprop_scores(d_scores.reshape(-1, 1)).reshape(hidden.shape)
            d *= 1 - hidden * hidden
            self._d_keys[:m] += d.sum(axis=1)
            return backprop_queries(d.sum(axis=2).reshape(projected.shape))

        return scores.reshape(hidden.shape[:3]), backprop

    def gradient(self, _: object = None) -> ArrayXd:
        """Return the gradient of the states, once every callback has been called."""
        for part in self._parts.values():
            part.finish()
        d_keys = self._summed(self._for_keys) if self._for_keys else self._d_keys
        d_keys, d_values = (
            d.reshape(-1, d.shape[2])[self._real] for d in (d_keys, self._summed(self._for_values))
        )
        return d_values + self._backprop_keys(d_keys)

    def _summed(self, factors: list[tuple[ArrayXd, ArrayXd]]) -> ArrayXd:
        """Return for each source the sum over its queries of the two factors' outer products."""
        xp, n_queries, joined = self.ops.xp, sum(left.shape[1] for left, _ in factors), []
        for arrays in zip(*factors, strict=True):
            whole = xp.zeros((len(self.keys), n_queries, arrays[0].shape[2]), arrays[0].dtype)
            first = 0
            for array in arrays:
                whole[: len(array), first : first + array.shape[1]] = array
                first += array.shape[1]
            joined.append(whole)
        return xp.matmul(joined[0].transpose(0, 2, 1), joined[1])
