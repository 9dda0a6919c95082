"""The LSTM (Hochreiter and Schmidhuber 1997), one way or both (Graves and Schmidhuber 2005).

    o, i, f = sigmoid(x W + h' U + b)      g = tanh(the same, with its own columns)
    c = f c' + i g                         h = o tanh(c)

h' and c' belong to the word before. The directions are the first axis of every array.
thinc has an LSTM too, but its weight gradients are wrong.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError
from . import _lstm, fused
from .arrays import Backprop, glorot, infer_dim, on_gpu, set_params
from .cell import FORGET
from .packed import PackedModel, is_light, packed
from .products import Times, add_outer, gradient_of
from .ragged import Packing, offsets_of


class LSTMState(NamedTuple):
    """The hidden state and the memory cell, each float[sequences, nO]."""

    h: ArrayXd
    c: ArrayXd


def LSTM(nO: int, nI: int | None = None) -> Model[Ragged, Ragged]:
    """Return a layer that gives each word nO numbers, from the words up to it.

    It starts from zeros. `run_lstm` and `step_lstm` run it from any state.
    """
    return _layer("lstm", nO, nI, directions=1)


def BiLSTM(nO: int, nI: int | None = None) -> Model[Ragged, Ragged]:
    """Return a layer that gives each word nO numbers, half from each end of its sentence."""
    if nO % 2:
        raise ClassicError(f"nO is {nO}, but a BiLSTM's must be even.")
    return _layer("bilstm", nO, nI, directions=2)


def _layer(name: str, nO: int, nI: int | None, directions: int) -> Model:
    dims, attrs = {"nI": nI, "nO": nO}, {"directions": directions}
    params = dict.fromkeys("WUb")
    return PackedModel(name, _forward, init=_init, dims=dims, params=params, attrs=attrs)


def _init(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    d = model.attrs["directions"]
    n_in, n = infer_dim(model, "nI", X), model.get_dim("nO") // d
    bias = np.zeros((d, 1, 4, n))
    bias[:, :, FORGET] = 1  # so that it starts out remembering
    set_params(model, W=glorot(d, n_in, 4 * n), U=glorot(d, n, 4 * n), b=bias.reshape(d, 1, -1))


def _forward(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backprop]:
    ops, xp, packing = model.ops, model.ops.xp, Packing(offsets_of(X))
    order = np.stack([packing.forward, packing.backward][: model.attrs["directions"]])
    if is_light(X.dataXd, model.get_param("W"), is_train):
        return Ragged(_predict(model, X.dataXd, packing, order), X.lengths), _no_gradient
    in_time, unpacked = ops.asarray(order), ops.asarray(np.argsort(order, axis=1))
    (h, _), backprop_packed = _run_packed(model, X.dataXd[in_time], packing, None)
    directions, n = range(len(h)), h.shape[2]

    def backprop(dY: Ragged) -> Ragged:
        d_h = xp.stack([dY.dataXd[in_time[d], d * n : (d + 1) * n] for d in directions])
        d_x, _ = backprop_packed(LSTMState(d_h, xp.zeros_like(d_h[:, : packing.n_first])))
        first, *other = (d_x[d][unpacked[d]] for d in directions)
        return Ragged(sum(other, first), X.lengths)

    return Ragged(xp.hstack([h[d][unpacked[d]] for d in directions]), X.lengths), backprop


def _predict(model: Model, X: np.ndarray, packing: Packing, order: np.ndarray) -> np.ndarray:
    W, U, b = map(model.get_param, "WUb")
    (d, n, _), Y = U.shape, np.empty((len(X), *U.shape[:2]), np.float32)
    if not (U.shape[2] == W.shape[2] == 4 * n and d == len(order) and len(X) == order.shape[1]):
        raise ValueError("the LSTM's weights do not fit each other")
    for i, words in enumerate(order):
        h = np.empty((len(X), n), np.float32)
        sums = packed(model, "W", i).multiply(X.take(words, axis=0), b[i].ravel())
        _lstm.recur(packing.sizes, packed(model, "U", i), sums, h)
        Y[words, i] = h
    return Y.reshape(len(X), d * n)


def _no_gradient(dY: Ragged) -> Ragged:
    raise ValueError("An LSTM gives gradients only in training, as by `begin_update`.")


def run_lstm(
    lstm: Model, X: Ragged, start: LSTMState | None = None, is_train: bool = True
) -> tuple[tuple[Ragged, LSTMState], Backprop]:
    """Run a one-way LSTM from a state for each sequence, by default zeros.

    Return the outputs and the last states. The callback takes the gradients of those two as a pair,
    and returns the gradients of X and of the start.
    """
    ops, offsets, start = lstm.ops, offsets_of(X), _start(lstm, start, X.dataXd, len(X))
    packing = Packing(offsets)
    positions = np.argsort(packing.forward)
    in_time, unpacked, running, lasts = map(
        ops.asarray,
        (
            packing.forward,
            positions,
            packing.sentences,
            positions[offsets[packing.sentences + 1] - 1],
        ),
    )

    def of_running(state: LSTMState) -> LSTMState:
        return LSTMState(state.h[running][None], state.c[running][None])

    def with_running(state: LSTMState, h: ArrayXd, c: ArrayXd) -> LSTMState:
        """An empty sequence keeps its state."""
        merged = LSTMState(state.h.copy(), state.c.copy())
        merged.h[running], merged.c[running] = h, c
        return merged

    (h, c), backprop_packed = _run_packed(
        lstm, X.dataXd[in_time][None], packing, of_running(start), is_train
    )

    def backprop(gradients: tuple[Ragged, LSTMState]) -> tuple[Ragged, LSTMState]:
        dY, d_end = gradients
        d_h, d_last = dY.dataXd[in_time], of_running(d_end)
        d_h[lasts] += d_last.h[0]
        d_x, d_start = backprop_packed(LSTMState(d_h[None], d_last.c))
        return Ragged(d_x[0][unpacked], X.lengths), with_running(d_end, d_start.h[0], d_start.c[0])

    end = with_running(start, h[0][lasts], c[0][lasts])
    return (Ragged(h[0][unpacked], X.lengths), end), backprop


def step_lstm(
    lstm: Model, x: ArrayXd, state: LSTMState | None = None
) -> tuple[LSTMState, Backprop]:
    """Feed a one-way LSTM x[sequences, nI], and return its next state, whose h is the output.

    The callback takes the gradient of that state, and returns those of x and of the state before.
    """
    state, packing = _start(lstm, state, x, len(x)), Packing(np.arange(len(x) + 1))
    start = LSTMState(state.h[None], state.c[None])
    (h, c), backprop_packed = _run_packed(lstm, x[None], packing, start)

    def backprop(d_next: LSTMState) -> tuple[ArrayXd, LSTMState]:
        d_x, d_state = backprop_packed(LSTMState(d_next.h[None].copy(), d_next.c[None].copy()))
        return d_x[0], LSTMState(d_state.h[0], d_state.c[0])

    return LSTMState(h[0], c[0]), backprop


def _start(lstm: Model, state: LSTMState | None, inputs: ArrayXd, n_sequences: int) -> LSTMState:
    if lstm.attrs["directions"] != 1:
        raise ClassicError("Only a one-way LSTM runs from a state.")
    shape = (n_sequences, lstm.get_dim("nO"))
    if state is None:
        return LSTMState(*lstm.ops.alloc((2, *shape), dtype=inputs.dtype))
    if not state.h.shape == state.c.shape == shape:
        raise ClassicError(f"The LSTM's h and c must each have the shape {shape}.")
    return state


def _run_packed(
    model: Model, x: ArrayXd, packing: Packing, start: LSTMState | None, is_train: bool = True
) -> tuple[LSTMState, Backprop]:
    """Return the states after all the words of x[directions, words, nI], in the order of time.

    The callback takes the gradients of every h and of each sentence's last c, and overwrites them.
    It returns the gradients of x and of the start.
    """
    ops, xp, (W, U, b) = model.ops, model.ops.xp, map(model.get_param, "WUb")
    directions, n = range(len(U)), U.shape[1]
    first, later = slice(packing.n_first), slice(packing.n_first, None)

    def times(name: str, d: int) -> Times:
        weights = model.get_param(name)[d]
        matrix = packed(model, name, d) if is_light(x, weights, is_train) else None
        return Times(model, weights, is_reused=name == "U", matrix=matrix)

    sums = _stacked(xp, [times("W", d)(x[d], b[d, 0]) for d in directions])
    times_U = [times("U", d) for d in directions]
    if start:
        times_U[0].add_to(sums[0, first], start.h[0])
    c_start = start.c if start else xp.zeros((len(U), packing.n_first, n), sums.dtype)
    c, tanh_c, h = (xp.empty((*x.shape[:2], n), sums.dtype) for _ in range(3))
    run: Callable = fused.recur if on_gpu(ops) else partial(recur, times_U)
    backprop_steps = run(model, packing, sums, c_start, c, tanh_c, h)

    def backprop(gradients: LSTMState) -> tuple[ArrayXd, LSTMState | None]:
        d_sums, previous = backprop_steps(gradients), ops.asarray(packing.previous)
        dW, dU = gradient_of(model, "W"), gradient_of(model, "U")
        for d in directions:
            add_outer(model, dW[d], x[d], d_sums[d])
            add_outer(model, dU[d], h[d][previous], d_sums[d, later])
        model.inc_grad("b", d_sums.sum(axis=1, keepdims=True))
        d_x = _stacked(xp, [Times(model, W[d].T)(d_sums[d]) for d in directions])
        if not start:
            return d_x, None
        add_outer(model, dU[0], start.h[0], d_sums[0, first])
        return d_x, LSTMState(Times(model, U[0].T)(d_sums[0, first])[None], gradients.c)

    return LSTMState(h, c), backprop


def _stacked(xp: Any, arrays: list[ArrayXd]) -> ArrayXd:
    return xp.stack(arrays) if len(arrays) > 1 else arrays[0][None]


def recur(
    times_U: list[Times], model: Model, packing: Packing, sums: ArrayXd, *states: ArrayXd
) -> Backprop:
    """Turn `sums` from x W + b into the gates' values, step by step.

    `states` are the first c', and then c, tanh(c) and h, which it fills in. The callback goes back
    through time. It takes the gradients of h and of each sentence's last c, which becomes that of
    its first c', and returns that of the sums.
    """
    U, (c_start, c, tanh_c, h) = model.get_param("U"), states
    steps = [(now, packing.before(t) if t else None) for t, now in enumerate(packing.steps)]
    c_start = np.ascontiguousarray(c_start, sums.dtype)
    for d, times in enumerate(times_U):
        for now, before in steps:
            if before:
                times.add_to(sums[d, now], h[d, before])
            c_before = c[d, before] if before else c_start[d]
            _lstm.cell(sums[d, now], c_before, c[d, now], tanh_c[d, now], h[d, now])

    def backprop(gradients: LSTMState) -> ArrayXd:
        (d_h, d_c), d_sums = gradients, np.empty_like(sums)
        for d, weights in enumerate(U):
            times_U_T = Times(model, weights.T, is_reused=True)
            for now, before in reversed(steps):
                c_before, gates = c[d, before] if before else c_start[d], sums[d, now]
                running = d_c[d, : len(gates)]
                _lstm.cell_back(
                    gates, c_before, tanh_c[d, now], d_h[d, now], running, d_sums[d, now]
                )
                if before:
                    times_U_T.add_to(d_h[d, before], d_sums[d, now])
        return d_sums

    return backprop
