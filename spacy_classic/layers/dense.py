"""Layers that treat each word by itself, or with a fixed window of its sentence.

They multiply with `matmul`, which on a CPU is several times faster than thinc's `gemm`.
"""

import numpy as np
from numpy import ndarray
from thinc.api import Model

from .rows import Array, Backprop, Rows, glorot, set_params


def Dense(n_in: int | None, n_out: int | None = None, *, relu: bool = False) -> Model[Rows, Rows]:
    """Without `n_out`, it has as many outputs as the Y of `initialize` has columns."""
    dims, params = {"nI": n_in, "nO": n_out}, dict.fromkeys("Wb")
    return Model("dense", _dense, init=_init, dims=dims, params=params, attrs={"relu": relu})


def _init(model: Model, X: object = None, Y: ndarray | None = None) -> None:
    n_out = model.get_dim("nO") if Y is None or model.has_dim("nO") else Y.shape[1]
    set_params(model, W=glorot(model.get_dim("nI"), n_out), b=np.zeros(n_out))


def _dense(model: Model, rows: Rows, is_train: bool) -> tuple[Rows, Backprop]:
    W, relu = model.get_param("W"), model.attrs["relu"]
    out = rows.data @ W
    out += model.get_param("b")
    if relu:
        model.ops.xp.maximum(out, 0, out=out)

    def backprop(d_out: Array) -> Array:
        d_out = d_out * (out > 0) if relu else d_out
        model.inc_grad("W", rows.data.T @ d_out)
        model.inc_grad("b", d_out.sum(axis=0))
        return d_out @ W.T

    return Rows(out, rows.offsets), backprop


def Window(reach: int) -> Model[Rows, Rows]:
    """Joins each word's vector with those up to `reach` away, or with zeros past its sentence."""
    return Model("window", _window, attrs={"reach": reach})


def _window(model: Model, rows: Rows, is_train: bool) -> tuple[Rows, Backprop]:
    ops, reach, (n, width) = model.ops, model.attrs["reach"], rows.data.shape
    sentence = np.repeat(np.arange(len(rows.offsets) - 1), np.diff(rows.offsets))
    places = np.arange(n)[:, None] + np.arange(-reach, reach + 1)
    inside = np.pad(sentence, reach, constant_values=-1)[places + reach] == sentence[:, None]
    neighbours = ops.asarray(np.where(inside, places, n))  # row n is the zeros

    def backprop(d_out: Array) -> Array:
        # A word is in slot k of the neighbour that is in its own slot -k.
        slots = ops.xp.vstack([d_out, ops.alloc((1, d_out.shape[1]))]).reshape(n + 1, -1, width)
        return sum(slots[neighbours[:, -1 - k], k] for k in range(2 * reach + 1))

    out = ops.xp.vstack([rows.data, ops.alloc((1, width))])[neighbours]
    return Rows(out.reshape(n, (2 * reach + 1) * width), rows.offsets), backprop


def Dropout() -> Model[Rows, Rows]:
    """Its rate is the `dropout` of training."""
    return Model("dropout", _dropout, attrs={"dropout_rate": 0.0})


def _dropout(model: Model, rows: Rows, is_train: bool) -> tuple[Rows, Backprop]:
    if not (is_train and model.attrs["dropout_rate"]):
        return rows, lambda d_out: d_out
    mask = model.ops.get_dropout_mask(rows.data.shape, model.attrs["dropout_rate"])
    return Rows(rows.data * mask, rows.offsets), lambda d_out: d_out * mask
