"""Scaled dot-product attention, and multi-head attention (Vaswani et al. 2017).

    attention(Q, K, V) = softmax(Q K' / sqrt(d)) V

Each head has d of the columns of Q, K and V, which are projections of the words. In cross-attention
K and V come from another sequence, the memory. A query that may see no key gives zeros.

A batch has no padding. A CPU works through it one sequence at a time, in _attention.pyx. A GPU
pays by the call, so there the heads alone are padded, and all are done at once.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model, Ops
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError
from ._attention import Heads
from .arrays import Backprop, floats, on_gpu
from .dense import Dense
from .lookup import table_gradient
from .ragged import offsets_of

HIDDEN = -1e30  # the score of a key that may not be seen


class Attending(NamedTuple):
    """The input of attention, if it takes more than a Ragged of words.

    `memory` has a sequence for each of theirs. `mask` is bool[sequences, queries, keys], or is
    broadcast to that, for the longest sequences. It is true where a query may see a key.
    """

    words: Ragged
    memory: Ragged | None = None
    mask: ndarray | None = None


@dataclass
class Extents:
    """Sequence s has the queries offsets[s]:offsets[s + 1], and the keys starts[s]:ends[s]."""

    offsets: ndarray
    starts: ndarray
    ends: ndarray
    mask: ndarray | None = None
    paddings: dict[bool, list[ArrayXd]] = field(default_factory=dict)  # which the blocks share

    @classmethod
    def between(cls, queries: ndarray, keys: ndarray, mask: ndarray | None = None) -> "Extents":
        """Return the extents for the offsets of the queries and of the keys."""
        return cls(queries, keys[:-1], keys[1:], mask)


def dot_product_weights(xp: Any, Q: ArrayXd, K: ArrayXd, mask: ArrayXd | None = None) -> ArrayXd:
    """Return float[..., queries, keys], from Q[..., queries, d] and K[..., keys, d]."""
    weights = xp.matmul(Q * Q.shape[-1] ** -0.5, K.swapaxes(-1, -2))
    if mask is not None:
        weights = xp.where(mask, weights, weights.dtype.type(HIDDEN))
    weights -= xp.maximum(weights.max(axis=-1, keepdims=True), HIDDEN / 2)
    xp.exp(weights, out=weights)
    weights /= xp.maximum(weights.sum(axis=-1, keepdims=True), 1)
    return weights


def scaled_dot_product(
    xp: Any, Q: ArrayXd, K: ArrayXd, V: ArrayXd, mask: ArrayXd | None = None
) -> tuple[ArrayXd, Backprop]:
    """Return attention(Q, K, V) for any leading axes, over the keys where the mask is true.

    The callback gives the gradients of Q, K and V.
    """
    weights = dot_product_weights(xp, Q, K, mask)

    def backprop(dY: ArrayXd) -> tuple[ArrayXd, ArrayXd, ArrayXd]:
        d_scores = xp.matmul(dY * Q.shape[-1] ** -0.5, V.swapaxes(-1, -2))
        d_scores -= (d_scores * weights).sum(axis=-1, keepdims=True)
        d_scores *= weights
        dK, dV = xp.matmul(d_scores.swapaxes(-1, -2), Q), xp.matmul(weights.swapaxes(-1, -2), dY)
        return xp.matmul(d_scores, K), dK, dV

    return xp.matmul(weights, V), backprop


def MultiHeadAttention(nO: int, heads: int, causal: bool = False, cross: bool = False) -> Model:
    """Return a layer from a Ragged, or an Attending, to a Ragged of the same width.

    If it is `causal`, a word sees no later one. With `cross`, the words attend to a memory, and the
    callback gives the gradients of both, as an Attending.
    """
    if heads < 1 or nO % heads:
        raise ClassicError(f"A width of {nO} cannot be shared among {heads} heads.")
    inputs = [Dense(nO, nO), Dense(2 * nO, nO)] if cross else [Dense(3 * nO, nO)]
    return Model(
        "multi_head_attention",
        _forward,
        init=init_layers,
        layers=[*inputs, Dense(nO, nO)],
        dims={"nI": nO, "nO": nO},
        attrs={"heads": heads, "causal": causal, "cross": cross},
    )


def init_layers(model: Model, X: object = None, Y: object = None) -> None:
    """Initialize the layers of a model, whose sizes are all known."""
    for layer in model.layers:
        layer.initialize()


def read_input(X: Ragged | Attending, needs_memory: bool) -> Attending:
    """Return the input as an Attending, or refuse a memory that does not suit the layer."""
    given = X if isinstance(X, Attending) else Attending(X)
    if needs_memory == (given.memory is None):
        raise ClassicError("A layer takes Attending(words, memory) if and only if it has `cross`.")
    if given.memory is not None and len(given.memory) != len(given.words):
        raise ClassicError("The memory must have as many sequences as the words.")
    return given


def _forward(model: Model, X: Ragged | Attending, is_train: bool) -> tuple[Ragged, Backprop]:
    words, memory, mask = read_input(X, model.attrs["cross"])
    extents = Extents.between(
        offsets_of(words), offsets_of(words if memory is None else memory), mask
    )
    if memory is None:
        Y, backprop = attend_to_self(model, extents, words.dataXd, is_train)
        return Ragged(Y, words.lengths), lambda dY: Ragged(backprop(dY.dataXd), words.lengths)
    KV, backprop_memory = model.layers[1](memory.dataXd, is_train)
    Y, backprop_both = attend_to_memory(model, extents, KV, words.dataXd, is_train)

    def backprop_cross(dY: Ragged) -> Attending:
        dX, dKV = backprop_both(dY.dataXd)
        return Attending(Ragged(dX, words.lengths), Ragged(backprop_memory(dKV), memory.lengths))

    return Ragged(Y, words.lengths), backprop_cross


def attend_to_self(
    layer: Model, extents: Extents, X: ArrayXd, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Run a layer without `cross` on the rows of a batch."""
    (inputs, output), n = layer.layers, X.shape[1]
    QKV, backprop_inputs = inputs(X, is_train)
    mixed, add_gradients = mix(layer, extents, QKV[:, :n], QKV[:, n:])
    Y, backprop_output = output(mixed, is_train)

    def backprop(dY: ArrayXd) -> ArrayXd:
        d = layer.ops.alloc(QKV.shape)
        add_gradients(backprop_output(dY), d[:, :n], d[:, n:])
        return backprop_inputs(d)

    return Y, backprop


def attend_to_memory(
    layer: Model, extents: Extents, KV: ArrayXd, X: ArrayXd, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Run a layer with `cross` on its memory's keys and values. The callback gives dX and dKV."""
    Q, backprop_queries = layer.layers[0](X, is_train)
    mixed, add_gradients = mix(layer, extents, Q, KV)
    Y, backprop_output = layer.layers[-1](mixed, is_train)

    def backprop(dY: ArrayXd) -> tuple[ArrayXd, ArrayXd]:
        dQ, dKV = layer.ops.alloc(Q.shape), layer.ops.alloc(KV.shape)
        add_gradients(backprop_output(dY), dQ, dKV)
        return backprop_queries(dQ), dKV

    return Y, backprop


def mix(layer: Model, extents: Extents, Q: ArrayXd, KV: ArrayXd) -> tuple[ArrayXd, Any]:
    """Return all the heads' attention, from the queries and the keys with the values beside them.

    The callback takes the gradient of that, and adds to those of Q and of KV.
    """
    ops, n = layer.ops, Q.shape[1]
    if not (len(Q) and len(KV)):
        return ops.alloc(Q.shape), lambda dY, dQ, dKV: None
    if on_gpu(ops) or extents.mask is not None or Q.dtype != np.float32:
        return _mix_padded(layer, extents, Q, KV)
    offsets, starts, ends = extents.offsets, extents.starts, extents.ends
    attrs, Y = layer.attrs, np.empty(Q.shape, np.float32)
    heads = Heads(Q, KV[:, :n], KV[:, n:], offsets, starts, ends, attrs["heads"], attrs["causal"])
    heads.attend(Y)
    return Y, lambda dY, dQ, dKV: heads.add_gradients(floats(dY), dQ, dKV[:, :n], dKV[:, n:])


def attention_weights(layer: Model, X: ArrayXd) -> ArrayXd:
    """Return float[heads, words, words] for a layer without `cross`, on one sequence."""
    QKV = layer.layers[0].predict(X).reshape(len(X), 3, layer.attrs["heads"], -1)
    Q, K, _ = QKV.transpose(1, 2, 0, 3)
    mask = layer.ops.asarray(np.tri(len(X), dtype=bool)) if layer.attrs["causal"] else None
    return dot_product_weights(layer.ops.xp, Q, K, mask)


def _mix_padded(layer: Model, extents: Extents, Q: ArrayXd, KV: ArrayXd) -> tuple[ArrayXd, Any]:
    ops, heads, width = layer.ops, layer.attrs["heads"], Q.shape[1]
    if (causal := layer.attrs["causal"]) not in extents.paddings:
        extents.paddings[causal] = _padding(ops, extents, causal)
    queries, keys, real, mask = extents.paddings[causal]

    def by_head(padded: ArrayXd) -> ArrayXd:
        return padded.reshape(*padded.shape[:2], -1, width // heads).transpose(0, 2, 1, 3)

    def by_word(split: ArrayXd) -> ArrayXd:
        return split.transpose(0, 2, 1, 3).reshape(-1, width)

    both = by_head(KV[keys])
    Y, backprop = scaled_dot_product(
        ops.xp, by_head(Q[queries]), both[:, :heads], both[:, heads:], mask
    )

    def add_gradients(dY: ArrayXd, dQ: ArrayXd, dKV: ArrayXd) -> None:
        d_padded = ops.alloc((queries.size, width))
        d_padded[real] = dY
        d_queries, *d_both = map(by_word, backprop(by_head(d_padded.reshape(*queries.shape, -1))))
        dQ += d_queries[real]
        dKV += table_gradient(ops, len(KV), keys.reshape(1, -1), ops.xp.hstack(d_both))

    return by_word(Y)[real], add_gradients


def _padding(ops: Ops, extents: Extents, causal: bool) -> list[ArrayXd]:
    """Return the rows of the padded queries and keys, where the real queries are, and a mask."""
    offsets, starts, ends, given = extents.offsets, extents.starts, extents.ends, extents.mask
    n_queries, n_keys = np.diff(offsets)[:, None], (ends - starts)[:, None]
    i, j = np.arange(n_queries.max()), np.arange(max(1, n_keys.max()))
    mask = (j < n_keys)[:, None]
    if causal:
        mask = mask & (j <= (i + n_keys - n_queries)[:, :, None])
    if given is not None:
        mask = mask & ops.to_numpy(given)
    queries, keys = (offsets[:-1, None] + i) * (i < n_queries), (starts[:, None] + j) * (j < n_keys)
    return list(map(ops.asarray, (queries, keys, np.flatnonzero(i < n_queries), mask[:, None])))
