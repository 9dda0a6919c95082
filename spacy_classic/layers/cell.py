"""The elementwise part of one step of an LSTM, on either device. lstm.py has the equations."""

from typing import Any

from thinc.api import Ops
from thinc.types import ArrayXd

from . import _lstm, cuda
from .arrays import Backprop, on_gpu

OUTPUT, INPUT, FORGET, CANDIDATE = range(4)


def lstm_cell(ops: Ops, sums: ArrayXd, c_before: ArrayXd) -> tuple[ArrayXd, ArrayXd, Backprop]:
    """Return h and c, from the gates' sums[rows, 4 n], which are used up.

    The callback takes the gradients of h and c as a pair. It turns the second into that of
    `c_before`, and returns that of the sums.
    """
    xp, (m, n) = ops.xp, c_before.shape
    c, tanh_c, h = xp.empty((3, m, n), sums.dtype)
    gates = sums.reshape(m, 4, n)
    if on_gpu(ops):
        nothing = [xp.zeros(1, sums.dtype)] * 4
        cuda.lstm_step(xp, *nothing, *each_gate(gates), c_before.copy(), c, tanh_c, h)
    else:
        _lstm.cell(sums, c_before, c, tanh_c, h)

    def backprop(gradients: tuple[ArrayXd, ArrayXd]) -> ArrayXd:
        d_h, d_c = gradients
        if not on_gpu(ops):
            _lstm.cell_back(sums, c_before, tanh_c, d_h, d_c, d_sums := xp.empty_like(sums))
            return d_sums
        d_gates, dh_dc = slopes(gates, c_before, tanh_c)
        cuda.lstm_step_back(xp, d_h, dh_dc, gates[:, FORGET], *each_gate(d_gates), d_c)
        return d_gates.reshape(sums.shape)

    return h, c, backprop


def slopes(gates: ArrayXd, c_before: ArrayXd, tanh_c: ArrayXd) -> tuple[ArrayXd, ArrayXd]:
    """Return each gate's derivative for a unit gradient of h or c, and that of h by c."""
    o, i, _, g = each_gate(gates)
    d_gates = gates * (1 - gates)
    d_gates[..., OUTPUT, :] *= tanh_c
    d_gates[..., INPUT, :] *= g
    d_gates[..., FORGET, :] *= c_before
    d_gates[..., CANDIDATE, :] = i * (1 - g * g)
    return d_gates, o * (1 - tanh_c * tanh_c)


def each_gate(gates: ArrayXd) -> list[Any]:
    """Return the four parts of gates[..., 4, n]."""
    return [gates[..., k, :] for k in range(4)]
