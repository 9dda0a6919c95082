"""The LSTM's two recurrences for a GPU, as twins of those in `lstm`.

A step has so few numbers that a GPU's time goes on launching kernels. Here all of a step's
elementwise work is one kernel.
"""

from functools import partial
from typing import Any

from thinc.types import ArrayXd

from . import cuda
from .ragged import Packing


def recur(xp: Any, packing: Packing, U: ArrayXd, gates: ArrayXd, *states: ArrayXd) -> None:
    """Do what `lstm.recur` does, with one product and one kernel for each step."""
    step, (d, n, _) = partial(cuda.lstm_step, xp), U.shape
    c_start, *outputs = states
    arrays = [*_each_gate(gates), *outputs]
    h, memory = xp.zeros((d, packing.n_first, n), gates.dtype), c_start.astype(gates.dtype)
    for now in packing.steps:
        size = now.stop - now.start
        recurrent = xp.matmul(h[:, :size], U).reshape(d, size, 4, n)
        o, i, f, g, c, tanh_c, h = (array[:, now] for array in arrays)
        step(*_each_gate(recurrent), o, i, f, g, memory[:, :size], c, tanh_c, h)


def recur_back(xp: Any, packing: Packing, U_T: ArrayXd, d_gates: ArrayXd, *arrays: ArrayXd) -> None:
    """Do what `lstm.recur_back` does, with one product and one kernel for each step."""
    step, (d_c, d_h, dh_dc, f) = partial(cuda.lstm_step_back, xp), arrays
    by_word = [d_h, dh_dc, f, *_each_gate(d_gates)]
    d_sums = d_gates.reshape(*d_gates.shape[:2], U_T.shape[1])
    for t, now in reversed(list(enumerate(packing.steps))):
        step(*(array[:, now] for array in by_word), d_c[:, : now.stop - now.start])
        if t:
            d_h[:, packing.before(t)] += xp.matmul(d_sums[:, now], U_T)


def _each_gate(gates: ArrayXd) -> list[ArrayXd]:
    return [gates[:, :, k] for k in range(4)]
