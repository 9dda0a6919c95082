"""What the layers need to make their weights, on either device.

An ArrayXd is numpy's or cupy's, as the model's ops make them. An ndarray is always on the CPU.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import Model, Ops, get_width
from thinc.types import Ragged

Backprop = Callable[[Any], Any]  # from the gradient of a layer's output to that of its input


def on_gpu(ops: Ops) -> bool:
    """Say whether these ops keep their arrays on a GPU."""
    return ops.xp is not np


def floats(X: ndarray) -> ndarray:
    """Return an array as the CPU's kernels take it."""
    return np.ascontiguousarray(X, np.float32)


def run_size(ops: Ops, n: int) -> int:
    """Return how much to work on at once. A CPU's n fits its cache, and a GPU pays by the call."""
    return 8 * n if on_gpu(ops) else n


def infer_dim(model: Model, name: str, sample: Any) -> int:
    """Return a dimension of a layer. One that is unset becomes the width of the sample."""
    if sample is not None and not model.has_dim(name):
        model.set_dim(name, get_width(sample.dataXd if isinstance(sample, Ragged) else sample))
    return model.get_dim(name)


def unset_dim(model: Model, name: str) -> None:
    """Let a dimension be inferred again. thinc allows that only of a layer without weights."""
    for param in model.param_names:
        model.set_param(param, None)
    model.set_dim(name, None, force=True)


def set_params(model: Model, **params: ndarray) -> None:
    """Give a layer new weights and zero gradients, whatever shapes it had before."""
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value, dtype="float32"))
        model.set_grad(name, model.ops.alloc(value.shape))


def glorot(*shape: int) -> ndarray:
    """Return Glorot's uniform weights, from the global generator that `spacy train` seeds."""
    limit = np.sqrt(6 / (shape[-2] + shape[-1]))
    return np.random.uniform(-limit, limit, shape)  # noqa: NPY002
