"""Layers that treat each word by itself, or with a fixed window of its sentence."""

from typing import TypeAlias

import numpy as np
from thinc.api import Model, Ops
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError
from . import _steps, cuda
from .arrays import Backprop, floats, glorot, infer_dim, on_gpu, set_params
from .packed import PackedModel, halved, is_light, packed
from .products import Times, add_outer, gradient_of
from .ragged import offsets_of

Vectors: TypeAlias = ArrayXd | Ragged


def Dense(
    nO: int | None = None, nI: int | None = None, *, relu: bool = False, gelu: bool = False
) -> Model:
    """Return a layer that gives X W + b, or its ReLU or GELU, for a matrix or for a Ragged.

    It does not use thinc's `gemm`, which on a CPU is several times slower.
    """
    if relu and gelu:
        raise ClassicError("A Dense layer takes relu or gelu, and not both.")
    dims, params, attrs = {"nI": nI, "nO": nO}, dict.fromkeys("Wb"), {"relu": relu, "gelu": gelu}
    return PackedModel("dense", _dense, init=_init, dims=dims, params=params, attrs=attrs)


def _init(model: Model, X: Vectors | None = None, Y: Vectors | None = None) -> None:
    n_in, n_out = infer_dim(model, "nI", X), infer_dim(model, "nO", Y)
    set_params(model, W=glorot(n_in, n_out), b=np.zeros(n_out))


def _dense(model: Model, X: Vectors, is_train: bool) -> tuple[Vectors, Backprop]:
    if isinstance(X, Ragged):
        rows, backprop_rows = _dense(model, X.dataXd, is_train)
        return Ragged(rows, X.lengths), lambda dY: Ragged(backprop_rows(dY.dataXd), X.lengths)
    W, b, attrs = model.get_param("W"), model.get_param("b"), model.attrs
    activation, slope = "gelu" if attrs["gelu"] else "relu" if attrs["relu"] else None, None
    if X.ndim == 2 and is_light(X, W, is_train):
        Y = packed(model, "W").multiply(floats(X), b, activation)
    elif activation == "gelu" and (is_train or not on_gpu(model.ops)):
        Y, slope = _gelu(model.ops, Times(model, W)(X), b)
    else:
        is_used_on_gpu = on_gpu(model.ops) and not is_train
        Y = _affine_on_gpu(model, X) if is_used_on_gpu else Times(model, W)(X, b)
        if activation == "relu":
            model.ops.xp.maximum(Y, 0, out=Y)

    def backprop(dY: ArrayXd) -> ArrayXd:
        if activation == "relu":
            dY = dY * (Y > 0)
        elif activation == "gelu":
            dY = dY * (_gelu(model.ops, X @ W, b)[1] if slope is None else slope)
        _add_gradient(model, X, dY)
        return Times(model, W.T)(dY)

    return Y, backprop


def _affine_on_gpu(model: Model, X: ArrayXd) -> ArrayXd:
    """Only the product may be in half precision. Any GELU is applied too."""
    xp, W, b = model.ops.xp, halved(model, "W"), model.get_param("b")
    product = X.astype(W.dtype, copy=False) @ W
    Y = xp.empty(product.shape, b.dtype)
    (cuda.gelu if model.attrs["gelu"] else cuda.add_bias)(xp, product, b, Y)
    return Y


def _gelu(ops: Ops, Z: ArrayXd, b: ArrayXd) -> tuple[ArrayXd, ArrayXd]:
    """Return gelu(Z + b), and its slope. Z is used up."""
    if on_gpu(ops):
        cuda.gelu_with_slope(ops.xp, b, Z, Y := ops.xp.empty_like(Z))
    else:
        Y, Z = np.empty(Z.shape, np.float32), floats(Z)
        _steps.gelu(floats(b), Z.reshape(-1, len(b)), Y.reshape(-1, len(b)))
    return Y, Z


def Window(reach: int = 1) -> Model[Ragged, Ragged]:
    """Return a layer that joins each word's vector with those up to `reach` away.

    Past the ends of its sentence it takes zeros, where thinc's `expand_window` reads the next one.
    """
    return Model("window", _window, attrs={"reach": reach})


def _window(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backprop]:
    ops, reach, (n, width) = model.ops, model.attrs["reach"], X.dataXd.shape
    sentence = np.repeat(np.arange(len(X)), np.diff(offsets_of(X)))
    places = np.arange(n)[:, None] + np.arange(-reach, reach + 1)
    inside = np.pad(sentence, reach, constant_values=-1)[places + reach] == sentence[:, None]
    neighbours = ops.asarray(np.where(inside, places, n))  # row n is the zeros
    n_out = (2 * reach + 1) * width

    def backprop(dY: Ragged) -> Ragged:
        # A word is in slot k of the neighbour that is in its own slot -k.
        slots = ops.xp.vstack([dY.dataXd, ops.alloc((1, n_out))]).reshape(n + 1, -1, width)
        return Ragged(sum(slots[neighbours[:, -1 - k], k] for k in range(2 * reach + 1)), X.lengths)

    Y = ops.xp.vstack([X.dataXd, ops.alloc((1, width))])[neighbours]
    return Ragged(Y.reshape(n, n_out), X.lengths), backprop


class Repeated:
    """A Dense layer without an activation, which a recurrence applies at each of its steps.

    Its matrix is packed once for them all, and `finish` adds its gradient in one product.
    """

    def __init__(self, layer: Model, is_train: bool) -> None:
        self.layer, self._steps = layer, list[tuple[ArrayXd, ArrayXd]]()
        W = layer.get_param("W")
        self._times = [Times(layer, M, is_reused=True) for M in (W, W.T) if is_train]

    def __call__(self, X: ArrayXd) -> tuple[ArrayXd, Backprop]:
        """Return the output and its callback. Neither X nor the output's gradient may change."""
        if not self._times:
            return self.layer(X, False)

        def backprop(dY: ArrayXd) -> ArrayXd:
            self._steps.append((X, dY))
            return self._times[1](dY)

        return self._times[0](X, self.layer.get_param("b")), backprop

    def finish(self) -> None:
        """Add the gradient of all the steps."""
        X, dY = map(self.layer.ops.xp.concatenate, zip(*self._steps, strict=True))
        _add_gradient(self.layer, X, dY)


def _add_gradient(layer: Model, X: ArrayXd, dY: ArrayXd) -> None:
    add_outer(layer, gradient_of(layer, "W"), X, dY)
    layer.inc_grad("b", dY.sum(axis=0))
