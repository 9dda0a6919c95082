"""The LSTM's two recurrences for a GPU, as twins of those in `lstm`.

A step has so few numbers that a GPU's time goes on launching kernels. Here all of a step's
elementwise work is one kernel, which cupy compiles on first use. Its statements are both C and
Python, so that the tests can run them where there is no GPU.
"""

from functools import cache
from typing import Any

from thinc.types import ArrayXd

from .ragged import Packing

# Each has its name, what it reads, what it changes, and its statements.
_FORWARD = (
    "lstm_step",
    "T to_output, T to_input, T to_forget, T to_candidate",
    "T output, T input, T forget, T candidate, T memory, T c, T tanh_c, T h",
    """
    output = (1 + tanh((output + to_output) / 2)) / 2;
    input = (1 + tanh((input + to_input) / 2)) / 2;
    forget = (1 + tanh((forget + to_forget) / 2)) / 2;
    candidate = tanh(candidate + to_candidate);
    memory = input * candidate + forget * memory;
    c = memory;
    tanh_c = tanh(memory);
    h = output * tanh_c;
    """,
)
_BACKWARD = (
    "lstm_step_back",
    "T d_h, T dh_dc, T forget",
    "T d_output, T d_input, T d_forget, T d_candidate, T d_c",
    """
    d_c = d_c + d_h * dh_dc;
    d_output = d_output * d_h;
    d_input = d_input * d_c;
    d_forget = d_forget * d_c;
    d_candidate = d_candidate * d_c;
    d_c = d_c * forget;
    """,
)


def recur(xp: Any, packing: Packing, U: ArrayXd, gates: ArrayXd, *states: ArrayXd) -> None:
    """Do what `lstm.recur` does, with one product and one kernel for each step."""
    step, (d, n, _) = _kernel(xp.ElementwiseKernel, *_FORWARD), U.shape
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
    step, (d_c, d_h, dh_dc, f) = _kernel(xp.ElementwiseKernel, *_BACKWARD), arrays
    by_word = [d_h, dh_dc, f, *_each_gate(d_gates)]
    d_sums = d_gates.reshape(*d_gates.shape[:2], U_T.shape[1])
    for t, now in reversed(list(enumerate(packing.steps))):
        step(*(array[:, now] for array in by_word), d_c[:, : now.stop - now.start])
        if t:
            d_h[:, packing.before(t)] += xp.matmul(d_sums[:, now], U_T)


def _each_gate(gates: ArrayXd) -> list[ArrayXd]:
    return [gates[:, :, k] for k in range(4)]


@cache
def _kernel(kind: Any, name: str, reads: str, changes: str, statements: str) -> Any:
    return kind(reads, changes, statements, name)
