"""AdamW (Loshchilov and Hutter 2019) in one pass over each array, for networks with many weights.

    mean += (1 - b1) (g - mean)            square += (1 - b2) (g^2 - square)
    w -= rate (mean / (sqrt(square) + epsilon) + decay w)

thinc's takes a dozen passes, which for a Transformer is a good part of a step. This one departs
from it as BERT's does: the gradient is clipped as a whole, and only matrices decay. A weight whose
gradient is 0 is left alone, so the rows of absent words cost little and keep what they know.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from thinc.api import Model
from thinc.types import ArrayXd

from ..errors import ClassicError
from . import _steps, cuda
from .arrays import on_gpu

B1, B2, EPSILON, DECAY, LONGEST = 0.9, 0.999, 1e-8, 0.01, 1.0


class DivergedError(ClassicError):
    """A loss or a gradient is no longer a number."""

    def __init__(
        self, message: str = "The weights have diverged. Train with a lower learn_rate."
    ) -> None:
        super().__init__(message)


class AdamW:
    """The moments of a network's gradients."""

    def __init__(self, network: Model, decay: float = DECAY) -> None:
        self.network, self.decay, self.steps = network, decay, 0
        self._moments: dict[tuple[int, str], ArrayXd] = {}

    def step(self, rate: float) -> None:
        """Change the weights along the gradients that have been added, and clear those."""
        ops = self.network.ops
        weights = [(layer, name) for layer in self.network.walk() for name in layer.grad_names]
        gradients = [layer.get_grad(name).reshape(-1) for layer, name in weights]
        dot = ops.xp.dot if on_gpu(ops) else partial(np.einsum, "i,i")  # which starts no threads
        length = float(sum(dot(gradient, gradient) for gradient in gradients)) ** 0.5
        if not np.isfinite(length):
            raise DivergedError
        self.steps += 1
        unbiased = rate * (1 - B2**self.steps) ** 0.5 / (1 - B1**self.steps)
        kernel: Callable = partial(cuda.adam, ops.xp) if on_gpu(ops) else _steps.adam
        for (layer, name), gradient in zip(weights, gradients, strict=True):
            W = layer.get_param(name)
            if (key := (layer.id, name)) not in self._moments:
                W = W.copy()  # it may be a view of a file, or of a transposed matrix
                self._moments[key] = ops.alloc((2, W.size))
            decay = rate * self.decay * (W.ndim > 1)
            rates = [LONGEST / max(length, LONGEST), 1 - B1, 1 - B2, unbiased, EPSILON, decay]
            kernel(*map(np.float32, rates), W.reshape(-1), gradient, *self._moments[key])
            layer.set_param(name, W)
