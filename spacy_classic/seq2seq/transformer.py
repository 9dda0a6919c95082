"""The Transformer's encoder and decoder (Vaswani et al. 2017), with the norms first.

It departs from the paper by ending in one more attention, of a single head:

    out = norm(h + W attend(h))

A block's many heads make a poor alignment. This one is what is drawn, and what a pointer copies by.
"""

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..layers import (
    Attending,
    DecoderBlock,
    Decoding,
    Dense,
    EncoderBlock,
    Norm,
    SinusoidalPositions,
    position_vectors,
)
from ..layers.arrays import Backprop
from ..layers.ragged import make_ragged
from .attention import MemoryAttention
from .batches import Sources, padding
from .settings import TransformerSettings


class TransformerDecoder:
    """An encoded batch of sources and its decoder, with the methods of an LSTMDecoder."""

    penalty = 0.0

    @staticmethod
    def layers(settings: TransformerSettings) -> dict[str, Model]:
        """Return the layers by their names."""
        n, sizes = settings.width, (settings.width, settings.heads, settings.hidden, "relu", True)
        layers = {"positions": SinusoidalPositions(n), "memory": Norm(n), "norm": Norm(n)}
        for i in range(settings.depth):
            layers[f"encoder {i}"] = EncoderBlock(*sizes)
            layers[f"decoder {i}"] = DecoderBlock(*sizes, cross=True)
        return layers | {"attention": MemoryAttention(n, "general"), "output": Dense(n, n)}

    def __init__(self, model: Model, sources: Sources, X: Ragged, is_train: bool) -> None:
        self.model, self.is_train, layer = model, is_train, model.get_ref
        depths, self._callbacks = range(model.attrs["settings"].depth), []
        for name in ("positions", *(f"encoder {i}" for i in depths)):
            X, callback = layer(name)(X, is_train)
            self._callbacks.append(callback)
        states, self._backprop_memory = layer("memory")(X.dataXd, is_train)
        self.states, self.blocks = (
            Ragged(states, X.lengths),
            [layer(f"decoder {i}") for i in depths],
        )
        self.memory, _ = layer("attention")((self.states, sources.mask), is_train)
        self._decodings: list[Decoding] = []

    def step(self, x: ArrayXd, m: int) -> tuple[ArrayXd, ArrayXd]:
        """Return the next outputs and attention weights."""
        self._decodings = self._decodings or [Decoding(block, self.states) for block in self.blocks]
        position = np.array([self._decodings[0].length])
        x = x + position_vectors(self.model.get_ref("positions"), position)[0]
        for decoding in self._decodings:
            x = decoding.step(x)
        context, weights, _ = self.memory.attend(x, m)
        return self._output(x, context)[0], weights

    def select(self, rows: ndarray, sources: ndarray | None) -> None:
        """Go on from these rows."""
        for decoding in self._decodings:
            decoding.select(rows)
        if sources is not None:
            self.memory.select(self.model.ops.asarray(sources))

    def run(self, X: ArrayXd, offsets: ndarray) -> tuple[ArrayXd, ArrayXd, Backprop]:
        """Return the same for whole targets."""
        ops, mask, callbacks = self.model.ops, padding(offsets), []
        words, _ = self.model.get_ref("positions")(make_ragged(ops, X, offsets), self.is_train)
        for block in self.blocks:
            words, callback = block(Attending(words, self.states), self.is_train)
            callbacks.append(callback)
        real, H = ops.asarray(np.flatnonzero(mask)), words.dataXd

        def padded(rows: ArrayXd) -> ArrayXd:
            whole = ops.xp.zeros((mask.size, rows.shape[1]), rows.dtype)
            whole[real] = rows
            return whole

        contexts, weights, backprop_attention = self.memory.attend(padded(H), len(mask))
        out, backprop_output = self._output(H, contexts[real])

        def backprop(gradients: tuple[ArrayXd, ArrayXd | None, float]) -> tuple[ArrayXd, ArrayXd]:
            dH, d_contexts = backprop_output(gradients[0])
            d_weights = None if gradients[1] is None else padded(gradients[1])
            dH += backprop_attention((padded(d_contexts), d_weights))[0][real]
            d_words, d_states = Ragged(dH, words.lengths), self.memory.gradient()
            for callback in reversed(callbacks):
                d_words, d_memory, _ = callback(d_words)
                d_states += d_memory.dataXd
            d_sources = Ragged(self._backprop_memory(d_states), self.states.lengths)
            for callback in reversed(self._callbacks):
                d_sources = callback(d_sources)
            return d_words.dataXd, d_sources.dataXd

        return out, weights[real], backprop

    def _output(self, H: ArrayXd, contexts: ArrayXd) -> tuple[ArrayXd, Backprop]:
        change, backprop_change = self.model.get_ref("output")(contexts, self.is_train)
        out, backprop_norm = self.model.get_ref("norm")(H + change, self.is_train)
        return out, lambda d_out: (d_sum := backprop_norm(d_out), backprop_change(d_sum))
