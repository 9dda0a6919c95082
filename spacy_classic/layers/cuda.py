"""All our CUDA source: the fused elementwise steps, which cupy compiles on first use.

Our networks' arrays are so small that much of a GPU's time goes on launching kernels, so each of
these does the work of several. Their statements are both C++ and Python, so that the tests can run
them where there is no GPU. T is float32, and H may also be float16.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Kernel:
    """What a kernel reads, what it changes, and its statements."""

    name: str
    reads: str
    changes: str
    statements: str

    def __call__(self, xp: Any, *arrays: Any) -> None:
        """Run it on the arrays that it reads, which are broadcast, and those that it changes."""
        _compiled(xp.ElementwiseKernel, self)(*arrays)


@cache
def _compiled(kind: Any, kernel: Kernel) -> Any:
    return kind(kernel.reads, kernel.changes, kernel.statements, kernel.name)


lstm_step = Kernel(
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
lstm_step_back = Kernel(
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
add_bias = Kernel(
    "add_bias",
    "H product, T bias",
    "T y",
    """
    y = T(product) + bias;
    """,
)
gelu = Kernel(
    "bias_gelu",
    "H product, T bias",
    "T y",
    """
    y = T(product) + bias;
    y = y * (1 + erf(y * T(0.70710678))) / 2;
    """,
)
gelu_with_slope = Kernel(
    "bias_gelu_with_slope",
    "T bias",
    "T z, T y",
    """
    y = z + bias;
    z = (1 + erf(y * T(0.70710678))) / 2 + T(0.39894228) * y * exp(-y * y / 2);
    y = y * (1 + erf(y * T(0.70710678))) / 2;
    """,
)
normalize = Kernel(
    "layer_norm",
    "T x, T mean, T scale, T gain, T bias",
    "T unit, T y",
    """
    unit = (x - mean) * scale;
    y = unit * gain + bias;
    """,
)
normalize_back = Kernel(
    "layer_norm_back",
    "T unit, T mean, T along, T scale",
    "T d",
    """
    d = scale * (d - mean - unit * along);
    """,
)
adam = Kernel(
    "lazy_adam",
    "T scale, T rest1, T rest2, T rate, T epsilon, T decay",
    "T w, T g, T mean, T square",
    """
    mean = mean + T(g != 0) * rest1 * (scale * g - mean);
    square = square + T(g != 0) * rest2 * (scale * g * scale * g - square);
    w = w - T(g != 0) * (rate * mean / (sqrt(square) + epsilon) + decay * w);
    g = 0;
    """,
)
