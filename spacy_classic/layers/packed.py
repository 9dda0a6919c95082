"""Layers that may predict with a coarser copy of their matrices: in 8 bits, or on a GPU in 16.

thinc's optimizers, `use_params` and loading all end in `set_param`, which drops the copies. In
float32 none is kept unless that is asked for, so that weights which are changed in place count too.
"""

from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd

from ..native._matrices import Matrix


class _Copies(dict):
    def __reduce__(self) -> tuple:
        """They suit only this machine, and are soon made again."""
        return _Copies, ()


class PackedModel(Model):
    """A thinc Model for `packed` and `halved`. Its `copy()` is a plain Model, in float32."""

    quantize = False
    half = False
    keep = False
    bfloat16 = False  # for the products of learning, on a CPU that has it

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.copies = _Copies()
        super().__init__(*args, **kwargs)

    def set_param(self, name: str, value: ArrayXd | None) -> None:
        self.copies.clear()
        super().set_param(name, value)


def set_precision(
    network: Model, *, quantize: bool, half: bool = False, keep: bool = False
) -> None:
    """Say whether a network predicts with 8-bit products on a CPU, and 16-bit ones on a GPU.

    With `keep` it packs its matrices only once in float32 too, as decoding word by word needs.
    """
    for layer in network.walk():
        if isinstance(layer, PackedModel):
            layer.quantize, layer.half, layer.keep = quantize, half, keep
            layer.copies.clear()
        for shim in layer.shims:
            if hasattr(shim, "use_quantize"):
                shim.use_quantize(quantize)


def is_light(X: ArrayXd, W: ArrayXd, is_train: bool) -> bool:
    """Say whether our own kernels should multiply these, as they do in use on a CPU."""
    return not is_train and isinstance(X, ndarray) and X.dtype == W.dtype == np.float32


def packed(layer: Model, name: str, index: int | tuple = (), *, transposed: bool = False) -> Matrix:
    """Return one of a layer's matrices for the CPU's kernels. `index` picks it from a stack."""
    quantize, key = getattr(layer, "quantize", False), (name, index, transposed)
    copies = layer.copies if quantize or getattr(layer, "keep", False) else {}
    if (matrix := copies.get(key)) is None:
        W = layer.get_param(name)[index]
        matrix = copies[key] = Matrix(W.T if transposed else W, quantize)
    return matrix


def halved(layer: Model, name: str) -> ArrayXd:
    """Return one of a layer's matrices for a GPU, in float16 if the layer may use that."""
    if not getattr(layer, "half", False):
        return layer.get_param(name)
    if (matrix := layer.copies.get(name)) is None:
        matrix = layer.copies[name] = layer.get_param(name).astype(np.float16)
    return matrix
