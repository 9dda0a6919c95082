"""The LSTM's recurrence for a GPU, as the twin of the one in `lstm`.

A step has so few numbers that a GPU's time goes on launching kernels. Here both directions take
their steps together, and all of a step's elementwise work is one kernel.
"""

from thinc.api import Model
from thinc.types import ArrayXd

from . import cuda
from .arrays import Backprop
from .cell import FORGET, each_gate, slopes
from .ragged import Packing


def recur(model: Model, packing: Packing, sums: ArrayXd, *states: ArrayXd) -> Backprop:
    """Do what `lstm.recur` does, with one product and one kernel for each step."""
    xp, U, (c_start, cells, tanh_cells, hidden) = model.ops.xp, model.get_param("U"), states
    d, n, _ = U.shape
    gates = sums.reshape(d, sums.shape[1], 4, n)
    arrays = [*each_gate(gates), cells, tanh_cells, hidden]
    h, memory = xp.zeros((d, packing.n_first, n), gates.dtype), c_start.astype(gates.dtype)
    for now in packing.steps:
        size = now.stop - now.start
        recurrent = xp.matmul(h[:, :size], U).reshape(d, size, 4, n)
        o, i, f, g, c, tanh_c, h = (array[:, now] for array in arrays)
        cuda.lstm_step(xp, *each_gate(recurrent), o, i, f, g, memory[:, :size], c, tanh_c, h)

    def backprop(gradients: tuple[ArrayXd, ArrayXd]) -> ArrayXd:
        (d_h, d_c), U_T = gradients, xp.ascontiguousarray(U.transpose(0, 2, 1))
        c_before = xp.concatenate([c_start, cells[:, model.ops.asarray(packing.previous)]], axis=1)
        d_gates, dh_dc = slopes(gates, c_before, tanh_cells)
        by_word = [d_h, dh_dc, gates[:, :, FORGET], *each_gate(d_gates)]
        d_sums = d_gates.reshape(sums.shape)
        for t, now in reversed(list(enumerate(packing.steps))):
            running = d_c[:, : now.stop - now.start]
            cuda.lstm_step_back(xp, *(array[:, now] for array in by_word), running)
            if t:
                d_h[:, packing.before(t)] += xp.matmul(d_sums[:, now], U_T)
        return d_sums

    return backprop
