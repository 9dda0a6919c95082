"""Layers that treat each word by itself, or with a fixed window of its sentence."""

from typing import TypeAlias

import numpy as np
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from .arrays import Backprop, affine, glorot, infer_dim, set_params
from .ragged import offsets_of

Vectors: TypeAlias = ArrayXd | Ragged


def Dense(nO: int | None = None, nI: int | None = None, *, relu: bool = False) -> Model:
    """Return a layer that gives X W + b, or its ReLU, for a matrix or for a Ragged.

    It does not use thinc's `gemm`, which on a CPU is several times slower.
    """
    dims, params = {"nI": nI, "nO": nO}, dict.fromkeys("Wb")
    return Model("dense", _dense, init=_init, dims=dims, params=params, attrs={"relu": relu})


def _init(model: Model, X: Vectors | None = None, Y: Vectors | None = None) -> None:
    n_in, n_out = infer_dim(model, "nI", X), infer_dim(model, "nO", Y)
    set_params(model, W=glorot(n_in, n_out), b=np.zeros(n_out))


def _dense(model: Model, X: Vectors, is_train: bool) -> tuple[Vectors, Backprop]:
    if isinstance(X, Ragged):
        rows, backprop_rows = _dense(model, X.dataXd, is_train)
        return Ragged(rows, X.lengths), lambda dY: Ragged(backprop_rows(dY.dataXd), X.lengths)
    W, relu = model.get_param("W"), model.attrs["relu"]
    Y = affine(X, W, model.get_param("b"), is_train)
    if relu:
        model.ops.xp.maximum(Y, 0, out=Y)

    def backprop(dY: ArrayXd) -> ArrayXd:
        dY = dY * (Y > 0) if relu else dY
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        return dY @ W.T

    return Y, backprop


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
