"""The encoder and decoder of LSTMs. x is the vector of the last target unit, and ' the step before.

    no attention (Sutskever et al. 2014)    h = LSTM(x, h')             out = tanh(W h)
    Luong et al. 2015                       h = LSTM([x, out'], h')     context = attend(h)
    Bahdanau et al. 2015                    context = attend(h')        h = LSTM([x, context], h')

With attention, out = tanh(W [h, context]). Luong's out' is input feeding, which may be left out.
The first h and c are made from the last states of the encoder's two directions.

Coverage is the sum of the weights so far. Attending to a state again costs min(weight, coverage).
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..layers import BiLSTM, Dense
from ..layers.arrays import Backprop
from ..layers.cell import FORGET, lstm_cell
from ..layers.dense import Repeated
from ..layers.dropout import dropped
from ..layers.lookup import take_rows
from ..layers.ragged import Packing
from .attention import MemoryAttention
from .batches import Sources
from .settings import LSTMSettings


class State(NamedTuple):
    """A row for each sequence, or the gradient of that. What a decoder does not use is None."""

    h: ArrayXd
    c: ArrayXd
    out: ArrayXd
    coverage: ArrayXd


class LSTMDecoder:
    """A batch of sources that has been encoded, and its decoder."""

    @staticmethod
    def layers(settings: LSTMSettings) -> dict[str, Model]:
        """Return the layers by their names."""
        width, n, attention = settings.width, settings.hidden, settings.attention
        fed = n if attention == "bahdanau" else width * _feeds_output(settings)
        layers = {f"encoder {i}": BiLSTM(n, n if i else width) for i in range(settings.depth)}
        layers |= {"start": Dense(2 * n, n), "input": Dense(4 * n, width)}
        layers["recurrent"] = Dense(4 * n, n + fed)
        layers["output"] = Dense(width, n if attention == "none" else 2 * n)
        if attention != "none":
            score = "concat" if attention == "bahdanau" else attention
            layers["attention"] = MemoryAttention(n, score, bool(settings.coverage))
        return layers

    def __init__(self, model: Model, sources: Sources, X: Ragged, is_train: bool) -> None:
        self.model, self.is_train, self.settings = model, is_train, model.attrs["settings"]
        ops, layer, n = model.ops, model.get_ref, self.settings.hidden
        self._lengths, self._callbacks, self.penalty = X.lengths, [], 0.0
        for i in range(self.settings.depth):
            X, callback = layer(f"encoder {i}")(X, is_train)
            states, backprop_dropout = dropped(model, X.dataXd, lambda dY: dY, is_train)
            self._callbacks.append((callback, backprop_dropout))
            X = Ragged(states, X.lengths)
        halves = np.column_stack([2 * sources.offsets[1:] - 2, 2 * sources.offsets[:-1] + 1])
        lasts, self._backprop_lasts = take_rows(
            ops, states.reshape(-1, n // 2), ops.asarray(halves)
        )
        start, self._backprop_start = layer("start")(lasts.reshape(-1, n), is_train)
        self.memory, zeros = None, ops.xp.zeros
        if model.has_ref("attention"):
            self.memory, _ = layer("attention")((X, sources.mask), is_train)
        self.state = State(
            ops.xp.tanh(start[:, :n]),
            start[:, n:].copy(),
            zeros((len(sources), self.settings.width), start.dtype)
            if _feeds_output(self.settings)
            else None,
            zeros(sources.mask.shape, start.dtype) if self.settings.coverage else None,
        )
        self._recurrent, self._output = (
            Repeated(layer(n), is_train) for n in ("recurrent", "output")
        )

    def step(self, x: ArrayXd, m: int) -> tuple[ArrayXd, ArrayXd | None]:
        """Return the next outputs and attention weights, for as many rows of each of m sources."""
        self.state, out, weights, _ = self._step(self.model.get_ref("input").predict(x), m)
        return out, weights

    def select(self, rows: ndarray, sources: ndarray | None) -> None:
        """Go on from these rows. `sources` are those that are left, if any have ended."""
        chosen = self.model.ops.asarray(rows)
        self.state = State(*(part if part is None else part[chosen] for part in self.state))
        if self.memory and sources is not None:
            self.memory.select(self.model.ops.asarray(sources))

    def run(self, X: ArrayXd, offsets: ndarray) -> tuple[ArrayXd, ArrayXd | None, Backprop]:
        """Return the same for whole targets, of which the longest is first.

        The callback takes the gradients of the outputs, the weights and the penalty, and gives
        those of X and of the sources' vectors.
        """
        ops, xp, packing, start = self.model.ops, self.model.ops.xp, Packing(offsets), self.state
        in_time, unpacked = ops.asarray(packing.forward), ops.asarray(packing.forward.argsort())
        sums, backprop_input = self.model.get_ref("input")(X[in_time], self.is_train)
        steps = []
        for now in packing.steps:
            m = now.stop - now.start
            self.state = State(*(part if part is None else part[:m] for part in self.state))
            self.state, *step = self._step(sums[now], m)
            steps.append(step)
        outs, weights, callbacks = zip(*steps, strict=True)

        def backprop(gradients: tuple[ArrayXd, ArrayXd | None, float]) -> tuple[ArrayXd, ArrayXd]:
            d_outs = gradients[0][in_time]
            d_weights = None if gradients[1] is None else gradients[1][in_time]
            d_state = State(*(part if part is None else xp.zeros_like(part) for part in start))
            d_sums = xp.empty_like(sums)
            for now, callback in zip(packing.steps[::-1], callbacks[::-1], strict=True):
                running = State(*(d if d is None else d[: now.stop - now.start] for d in d_state))
                d_attention = None if d_weights is None else d_weights[now]
                d_sums[now] = callback((running, d_outs[now], d_attention, gradients[2]))
            return backprop_input(d_sums)[unpacked], self._backprop_encoder(start, d_state)

        attention = xp.concatenate(weights)[unpacked] if self.memory else None
        return xp.concatenate(outs)[unpacked], attention, backprop

    def _step(self, of_input: ArrayXd, m: int) -> tuple[State, ArrayXd, ArrayXd | None, Backprop]:
        """The callback turns the next state's gradient into this one's, and gives the sums'."""
        ops, xp, old, memory = self.model.ops, self.model.ops.xp, self.state, self.memory
        n, is_early, fed, weights = (
            old.h.shape[1],
            self.settings.attention == "bahdanau",
            old.out,
            None,
        )
        if memory and is_early:
            context, weights, backprop_attention = memory.attend(old.h, m, old.coverage)
            fed = context
        sums, backprop_sums = self._recurrent(old.h if fed is None else xp.hstack([old.h, fed]))
        sums += of_input
        sums[:, FORGET * n : (FORGET + 1) * n] += 1  # so that it starts out remembering
        h, c, backprop_cell = lstm_cell(ops, sums, old.c)
        if memory and not is_early:
            context, weights, backprop_attention = memory.attend(h, m, old.coverage)
        tanh, backprop_output = self._output(xp.hstack([h, context]) if memory else h)
        xp.tanh(tanh, out=tanh)
        out, backprop_out = dropped(
            self.model, tanh, lambda d: backprop_output(d * (1 - tanh * tanh)), self.is_train
        )
        coverage = None if old.coverage is None else old.coverage + weights
        if coverage is not None and self.is_train:
            self.penalty += self.settings.coverage * xp.minimum(weights, old.coverage).sum()

        def backprop(gradients: tuple[State, ArrayXd, ArrayXd | None, float]) -> ArrayXd:
            d, d_out, d_weights, d_penalty = gradients
            if d.coverage is not None:
                cost = self.settings.coverage * d_penalty
                to_weights = cost * (weights < old.coverage).astype(h.dtype)
                d_weights = d.coverage + to_weights + (0 if d_weights is None else d_weights)
                d.coverage[...] += cost - to_weights

            def from_attention(d_context: ArrayXd) -> ArrayXd:
                d_query, d_coverage = backprop_attention((d_context, d_weights))
                if d.coverage is not None:
                    d.coverage[...] += d_coverage
                return d_query

            d_joined = backprop_out(d_out if d.out is None else d_out + d.out)
            d_h = d.h + d_joined[:, :n]
            if memory and not is_early:
                d_h += from_attention(d_joined[:, n:])
            d_before = backprop_sums(d_sums := backprop_cell((d_h, d.c)))
            d.h[...] = d_before[:, :n]
            if is_early:
                d.h[...] += from_attention(d_joined[:, n:] + d_before[:, n:])
            elif d.out is not None:
                d.out[...] = d_before[:, n:]
            return d_sums

        return State(h, c, None if old.out is None else out, coverage), out, weights, backprop

    def _backprop_encoder(self, start: State, d_start: State) -> ArrayXd:
        self._recurrent.finish()
        self._output.finish()
        d_sums = self.model.ops.xp.hstack([d_start.h * (1 - start.h * start.h), d_start.c])
        d = self._backprop_lasts(self._backprop_start(d_sums)).reshape(-1, self.settings.hidden)
        if self.memory:
            d = d + self.memory.gradient()
        for callback, backprop_dropout in reversed(self._callbacks):
            d = callback(Ragged(backprop_dropout(d), self._lengths)).dataXd
        return d


def _feeds_output(settings: LSTMSettings) -> bool:
    return settings.input_feeding and settings.attention not in ("none", "bahdanau")
