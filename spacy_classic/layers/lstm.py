"""The LSTM (Hochreiter and Schmidhuber 1997), one way or both (Graves and Schmidhuber 2005).

    o, i, f = sigmoid(x W + h' U + b)      g = tanh(the same, with its own columns)
    c = f c' + i g                         h = o tanh(c)

h' and c' belong to the word before. The directions are the first axis of every array, so they take
their steps together. thinc has an LSTM too, but its weight gradients are wrong.
"""

from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError
from . import _lstm, fused
from .arrays import Backprop, glorot, infer_dim, on_gpu, set_params
from .packed import PackedModel, is_light, packed
from .ragged import Packing, offsets_of

OUTPUT, INPUT, FORGET, CANDIDATE = range(4)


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
    lstm: Model, X: Ragged, start: LSTMState | None = None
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

    (h, c), backprop_packed = _run_packed(lstm, X.dataXd[in_time][None], packing, of_running(start))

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
    model: Model, x: ArrayXd, packing: Packing, start: LSTMState | None
) -> tuple[LSTMState, Backprop]:
    """Return the states after all the words of x[directions, words, nI], in the order of time.

    The callback takes the gradients of every h and of each sentence's last c, and overwrites them.
    It returns the gradients of x and of the start.
    """
    ops, xp, (W, U, b) = model.ops, model.ops.xp, map(model.get_param, "WUb")
    (d, n_words, _), n = x.shape, U.shape[1]
    first, later = slice(packing.n_first), slice(packing.n_first, None)
    sums = xp.matmul(x, W)
    sums += b
    if start:
        sums[:, first] += xp.matmul(start.h, U)
    c_start = start.c if start else xp.zeros((d, packing.n_first, n), sums.dtype)
    gates = sums.reshape(d, n_words, 4, n)
    c, tanh_c, h = (xp.empty((d, n_words, n), sums.dtype) for _ in range(3))
    (fused.recur if on_gpu(ops) else recur)(xp, packing, U, gates, c_start, c, tanh_c, h)

    def backprop(gradients: LSTMState) -> tuple[ArrayXd, LSTMState | None]:
        (d_h, d_c), previous = gradients, ops.asarray(packing.previous)
        o, i, f, g = (gates[:, :, k] for k in range(4))
        # First each gate's derivative for a unit gradient of h or c, which needs no recurrence.
        d_gates = gates * (1 - gates)
        d_gates[:, :, OUTPUT] *= tanh_c
        d_gates[:, :, INPUT] *= g
        d_gates[:, first, FORGET] *= c_start
        d_gates[:, later, FORGET] *= c[:, previous]
        d_gates[:, :, CANDIDATE] = i * (1 - g * g)
        dh_dc = o * (1 - tanh_c * tanh_c)
        d_sums, U_T = d_gates.reshape(sums.shape), xp.ascontiguousarray(U.transpose(0, 2, 1))
        back = fused.recur_back if on_gpu(ops) else recur_back
        back(xp, packing, U_T, d_gates, d_c, d_h, dh_dc, f)
        model.inc_grad("W", xp.matmul(x.transpose(0, 2, 1), d_sums))
        model.inc_grad("U", xp.matmul(h[:, previous].transpose(0, 2, 1), d_sums[:, later]))
        model.inc_grad("b", d_sums.sum(axis=1, keepdims=True))
        d_x = xp.matmul(d_sums, W.transpose(0, 2, 1))
        if not start:
            return d_x, None
        model.inc_grad("U", xp.matmul(start.h.transpose(0, 2, 1), d_sums[:, first]))
        return d_x, LSTMState(xp.matmul(d_sums[:, first], U_T), d_c)

    return LSTMState(h, c), backprop


def recur(xp: Any, packing: Packing, U: ArrayXd, gates: ArrayXd, *states: ArrayXd) -> None:
    """Turn `gates` from x W + b into the gates' values, step by step.

    `states` are the first c', and then c, tanh(c) and h, which it fills in.
    """
    (c_start, c, tanh_c, h), sums = states, gates.reshape(*gates.shape[:2], U.shape[2])
    for t, now in enumerate(packing.steps):
        if t:
            sums[:, now] += xp.matmul(h[:, packing.before(t)], U)
        gate = gates[:, now]
        sigmoids = gate[:, :, :CANDIDATE]
        sigmoids *= 0.5  # sigmoid(z) = (1 + tanh(z / 2)) / 2, which cannot overflow
        xp.tanh(gate, out=gate)
        sigmoids *= 0.5
        sigmoids += 0.5
        xp.multiply(gate[:, :, INPUT], gate[:, :, CANDIDATE], out=c[:, now])
        c[:, now] += gate[:, :, FORGET] * (c[:, packing.before(t)] if t else c_start)
        xp.tanh(c[:, now], out=tanh_c[:, now])
        xp.multiply(gate[:, :, OUTPUT], tanh_c[:, now], out=h[:, now])


def recur_back(xp: Any, packing: Packing, U_T: ArrayXd, d_gates: ArrayXd, *arrays: ArrayXd) -> None:
    """Backpropagate through time, which turns `d_gates` from derivatives into gradients.

    `arrays` are the gradient of each sentence's last c, which becomes that of its first c'; the
    gradient of h; the derivative of h by c; and the forget gates.
    """
    (d_cells, d_h, dh_dc, f), d_sums = arrays, d_gates.reshape(*d_gates.shape[:2], U_T.shape[1])
    for t, now in reversed(list(enumerate(packing.steps))):
        d_c = d_cells[:, : now.stop - now.start]
        d_c += d_h[:, now] * dh_dc[:, now]
        d_gates[:, now, OUTPUT] *= d_h[:, now]
        d_gates[:, now, INPUT:] *= d_c[:, :, None]
        d_c *= f[:, now]
        if t:
            d_h[:, packing.before(t)] += xp.matmul(d_sums[:, now], U_T)
