"""The blocks of the Transformer's encoder and decoder (Vaswani et al. 2017).

A block is a few sublayers f, each with dropout, a residual connection and a layer norm:

    x = norm(x + f(x))        or with `norm_first` (Xiong et al. 2020)        x = x + f(norm(x))

They are self-attention, for a decoder with a memory cross-attention, and last two dense layers.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError, check_choice
from .arrays import Backprop
from .dense import Dense
from .dropout import drop
from .multihead import (
    Attending,
    Extents,
    MultiHeadAttention,
    attend_to_memory,
    attend_to_self,
    init_layers,
    mix,
    read_input,
)
from .norm import Norm, normalize
from .ragged import offsets_of

Sublayer = Callable[[ArrayXd, bool], tuple[ArrayXd, Backprop]]


def EncoderBlock(
    nO: int,
    heads: int,
    hidden: int | None = None,
    activation: str = "gelu",
    norm_first: bool = False,
    epsilon: float = 1e-5,
) -> Model:
    """Return a layer from a Ragged, or an Attending with a mask, to a Ragged of the same width.

    Its dense layers have `hidden` units between them, by default 4 nO, with "gelu" or "relu".
    """
    attention = [MultiHeadAttention(nO, heads)]
    return _block("encoder_block", attention, hidden, activation, norm_first, epsilon)


def DecoderBlock(
    nO: int,
    heads: int,
    hidden: int | None = None,
    activation: str = "gelu",
    norm_first: bool = False,
    epsilon: float = 1e-5,
    cross: bool = False,
) -> Model:
    """Return a layer like an EncoderBlock, in which a word sees no later one.

    With `cross` it takes Attending(words, memory), and its callback gives the gradients of both.
    """
    attention = [MultiHeadAttention(nO, heads, causal=True)]
    attention += [MultiHeadAttention(nO, heads, cross=True)] if cross else []
    return _block("decoder_block", attention, hidden, activation, norm_first, epsilon)


def _block(
    name: str,
    attention: list[Model],
    hidden: int | None,
    activation: str,
    norm_first: bool,
    epsilon: float,
) -> Model:
    check_choice("activation", activation, ("gelu", "relu"))
    n = attention[0].get_dim("nO")
    widen = Dense(hidden or 4 * n, n, **{activation: True})
    dense = [widen, Dense(n, widen.get_dim("nO"))]
    sublayers = [*attention, Model("feed_forward", _feed_forward, init=init_layers, layers=dense)]
    return Model(
        name,
        _forward,
        init=init_layers,
        layers=[*sublayers, *(Norm(n, epsilon) for _ in sublayers)],
        dims={"nI": n, "nO": n},
        attrs={"norm_first": norm_first, "cross": len(attention) > 1, "dropout_rate": 0.0},
    )


def _feed_forward(model: Model, X: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
    hidden, backprop_hidden = model.layers[0](X, is_train)
    Y, backprop_output = model.layers[1](hidden, is_train)
    return Y, lambda dY: backprop_hidden(backprop_output(dY))


def _forward(block: Model, X: Ragged | Attending, is_train: bool) -> tuple[Ragged, Backprop]:
    words, memory, mask = read_input(X, block.attrs["cross"])
    offsets = offsets_of(words)
    attention: list[Sublayer] = [
        partial(attend_to_self, block.layers[0], Extents.between(offsets, offsets, mask))
    ]
    d_memory = []

    def cross_attention(rows: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
        given = Attending(Ragged(rows, words.lengths), memory)
        Y, backprop_both = block.layers[1](given, is_train)

        def backprop_words(dY: ArrayXd) -> ArrayXd:
            gradients = backprop_both(Ragged(dY, words.lengths))
            d_memory.append(gradients.memory)
            return gradients.words.dataXd

        return Y.dataXd, backprop_words

    attention += [] if memory is None else [cross_attention]
    Y, backprop_rows = run_block(block, attention, words.dataXd, is_train)

    def backprop(dY: Ragged) -> Ragged | Attending:
        dX = Ragged(backprop_rows(dY.dataXd), words.lengths)
        return dX if memory is None else Attending(dX, d_memory.pop())

    return Ragged(Y, words.lengths), backprop


def run_block(
    block: Model, attention: Sequence[Sublayer], X: ArrayXd, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Run a block on the rows of a batch, with these functions for its attention."""
    n, callbacks = len(attention), []
    rate = block.attrs["dropout_rate"] if is_train else 0
    around = _norm_first if block.attrs["norm_first"] else _norm_last
    for sublayer, norm in zip([*attention, block.layers[n]], block.layers[n + 1 :], strict=True):
        X, callback = around(sublayer, norm, rate, X, is_train)
        callbacks.append(callback)

    def backprop(dY: ArrayXd) -> ArrayXd:
        for callback in reversed(callbacks):
            dY = callback(dY)
        return dY

    return X, backprop


def _norm_last(
    sublayer: Sublayer, norm: Model, rate: float, X: ArrayXd, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    change, backprop_sublayer = sublayer(X, is_train)
    change, backprop_dropout = drop(norm.ops, change, rate)
    Y, backprop_norm = normalize(norm, change, is_train, residual=X)

    def backprop(dY: ArrayXd) -> ArrayXd:
        d_sum = backprop_norm(dY)
        d_sum += backprop_sublayer(backprop_dropout(d_sum))
        return d_sum

    return Y, backprop


def _norm_first(
    sublayer: Sublayer, norm: Model, rate: float, X: ArrayXd, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    normalized, backprop_norm = normalize(norm, X, is_train)
    change, backprop_sublayer = sublayer(normalized, is_train)
    change, backprop_dropout = drop(norm.ops, change, rate)
    return X + change, lambda dY: dY + backprop_norm(backprop_sublayer(backprop_dropout(dY)))


class Decoding:
    """A DecoderBlock that is fed one word of each sequence at a time, with no gradient.

    It keeps the keys and values of the words so far, and of the memory. So a step takes time in
    proportion to their number, and gives what the block gives for the whole sequence.
    """

    def __init__(self, block: Model, memory: Ragged | None = None) -> None:
        if not block.layers[0].attrs["causal"] or block.attrs["cross"] == (memory is None):
            raise ClassicError("Decoding takes a DecoderBlock, and a memory if that has `cross`.")
        self.block, self.length = block, 0
        self._past: ArrayXd = None  # float[sequences, room for words, 2 nO]
        self._memory: ArrayXd = None
        if memory is not None:
            offsets = offsets_of(memory)
            self._memory = block.layers[1].layers[1].predict(memory.dataXd)
            self._starts, self._ends = offsets[:-1], offsets[1:]

    def step(self, x: ArrayXd) -> ArrayXd:
        """Return the block's output for the next words, x[sequences, nO]."""
        attention: list[Sublayer] = [self._attend_to_past]
        if self._memory is not None:
            extents = Extents(np.arange(len(x) + 1), self._starts, self._ends)
            attention.append(partial(attend_to_memory, self.block.layers[1], extents, self._memory))
        return run_block(self.block, attention, x, False)[0]

    def select(self, sequences: ndarray) -> None:
        """Go on with these sequences, in this order. A beam search may name one several times."""
        if self._past is not None:
            self._past = self._past[self.block.ops.asarray(sequences)]
        if self._memory is not None:
            self._starts, self._ends = self._starts[sequences], self._ends[sequences]

    def _attend_to_past(self, x: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
        ops, layer, (m, n) = self.block.ops, self.block.layers[0], x.shape
        if self._past is None:
            self._past = ops.alloc((m, 8, 2 * n))
        elif len(self._past) != m:
            raise ClassicError(f"{len(self._past)} sequences are being decoded, and not {m}.")
        elif self.length == self._past.shape[1]:
            self._past = ops.xp.concatenate([self._past, ops.xp.zeros_like(self._past)], axis=1)
        QKV = layer.layers[0].predict(x)
        self._past[:, self.length] = QKV[:, n:]
        self.length += 1
        starts = np.arange(m) * self._past.shape[1]
        extents = Extents(np.arange(m + 1), starts, starts + self.length)
        mixed, _ = mix(layer, extents, QKV[:, :n], self._past.reshape(-1, 2 * n))
        return layer.layers[1](mixed, is_train)
