"""A bidirectional LSTM (Hochreiter and Schmidhuber 1997; Graves and Schmidhuber 2005).

    o, i, f = sigmoid(x W + h' U + b)      g = tanh(the same, with its own columns)
    c = f c' + i g                         h = o tanh(c)

h' and c' belong to the word before. The two directions are the first axis of every array, so
they take their steps together. thinc has an LSTM too, but its weight gradients are wrong.
"""

from typing import Any

import numpy as np
from thinc.api import Model

from . import fused
from .rows import Array, Backprop, Packing, Rows, glorot, on_gpu, set_params

OUTPUT, INPUT, FORGET, CANDIDATE = range(4)


def BiLSTM(n_in: int, n_hidden: int) -> Model[Rows, Rows]:
    """Gives each word 2 * n_hidden numbers, from the words up to it and from it on."""
    dims = {"nI": n_in, "nO": 2 * n_hidden}
    return Model("bilstm", forward, init=init, dims=dims, params=dict.fromkeys("WUb"))


def init(model: Model, X: object = None, Y: object = None) -> None:
    n_in, n = model.get_dim("nI"), model.get_dim("nO") // 2
    bias = np.zeros((2, 1, 4, n))
    bias[:, :, FORGET] = 1  # so that it starts out remembering
    set_params(model, W=glorot(2, n_in, 4 * n), U=glorot(2, n, 4 * n), b=bias.reshape(2, 1, -1))


def forward(model: Model, rows: Rows, is_train: bool) -> tuple[Rows, Backprop]:
    ops, xp, packing = model.ops, model.ops.xp, Packing(rows.offsets)
    W, U, b = (model.get_param(name) for name in "WUb")
    n_words, n = len(rows.data), U.shape[1]
    order = np.stack([packing.forward, packing.backward])
    packed, unpacked = ops.asarray(order), ops.asarray(np.argsort(order, axis=1))

    x = rows.data[packed]
    sums = xp.matmul(x, W)
    sums += b
    gates = sums.reshape(2, n_words, 4, n)
    c, tanh_c, h = (xp.empty((2, n_words, n), sums.dtype) for _ in range(3))
    (fused.recur if on_gpu(ops) else recur)(xp, packing, U, gates, c, tanh_c, h)

    def backprop(d_out: Array) -> Array:
        later, previous = slice(packing.n_first, None), ops.asarray(packing.previous)
        o, i, f, g = (gates[:, :, k] for k in range(4))
        # First each gate's slope for a unit gradient of h or c, which needs no recurrence.
        d_gates = gates * (1 - gates)
        d_gates[:, :, OUTPUT] *= tanh_c
        d_gates[:, :, INPUT] *= g
        d_gates[:, : packing.n_first, FORGET] = 0
        d_gates[:, later, FORGET] *= c[:, previous]
        d_gates[:, :, CANDIDATE] = i * (1 - g * g)
        through_h = o * (1 - tanh_c * tanh_c)
        d_sums, U_T = d_gates.reshape(sums.shape), xp.ascontiguousarray(U.transpose(0, 2, 1))
        d_h = xp.stack([d_out[packed[0], :n], d_out[packed[1], n:]])
        back = fused.recur_back if on_gpu(ops) else recur_back
        back(xp, packing, U_T, d_gates, d_h, through_h, f)
        model.inc_grad("W", xp.matmul(x.transpose(0, 2, 1), d_sums))
        model.inc_grad("U", xp.matmul(h[:, previous].transpose(0, 2, 1), d_sums[:, later]))
        model.inc_grad("b", d_sums.sum(axis=1, keepdims=True))
        d_x = xp.matmul(d_sums, W.transpose(0, 2, 1))
        return d_x[0][unpacked[0]] + d_x[1][unpacked[1]]

    return Rows(xp.hstack([h[0][unpacked[0]], h[1][unpacked[1]]]), rows.offsets), backprop


def recur(xp: Any, packing: Packing, U: Array, gates: Array, *states: Array) -> None:
    """Turn `gates` from x W + b into the gates' values, and fill in the states c, tanh(c) and h."""
    (c, tanh_c, h), sums = states, gates.reshape(*gates.shape[:2], U.shape[2])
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
        if t:
            c[:, now] += gate[:, :, FORGET] * c[:, packing.before(t)]
        xp.tanh(c[:, now], out=tanh_c[:, now])
        xp.multiply(gate[:, :, OUTPUT], tanh_c[:, now], out=h[:, now])


def recur_back(
    xp: Any, packing: Packing, U_T: Array, d_gates: Array, d_h: Array, through_h: Array, f: Array
) -> None:
    """Turn `d_gates` from slopes into gradients. `through_h` is the slope of h by c."""
    d_sums, d_c = d_gates.reshape(*d_gates.shape[:2], U_T.shape[1]), xp.zeros_like(d_h)
    for t, now in reversed(list(enumerate(packing.steps))):
        d_c[:, now] += d_h[:, now] * through_h[:, now]
        d_gates[:, now, OUTPUT] *= d_h[:, now]
        d_gates[:, now, INPUT:] *= d_c[:, now, None]
        if t:
            d_c[:, packing.before(t)] = d_c[:, now] * f[:, now]
            d_h[:, packing.before(t)] += xp.matmul(d_sums[:, now], U_T)
