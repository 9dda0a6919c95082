"""Pooling: one vector for each sequence, with the largest or the mean value of each coordinate."""

from collections.abc import Callable

import numpy as np
from thinc.api import Model, Ops
from thinc.types import ArrayXd, Ragged

from .arrays import Backprop
from .ragged import offsets_of


def MaxPool() -> Model[Ragged, ArrayXd]:
    """Return a layer like thinc's `reduce_max`, which gives an empty sequence zeros."""
    return Model("max_pool", _forward)


def _forward(model: Model, X: Ragged, is_train: bool) -> tuple[ArrayXd, Backprop]:
    return max_pool(model.ops, X)


def max_pool(ops: Ops, X: Ragged) -> tuple[ArrayXd, Backprop]:
    """Return float[sequences, width], and the callback from its gradient to that of X."""

    def reduce(rows: ArrayXd, lengths: ArrayXd) -> tuple[ArrayXd, Backprop]:
        largest, which = ops.reduce_max(rows, lengths)
        return largest, lambda dY: ops.backprop_reduce_max(dY, which, lengths)

    return _pool(ops, X, reduce)


def mean_pool(ops: Ops, X: Ragged) -> tuple[ArrayXd, Backprop]:
    """Return the mean of each sequence, and the callback from its gradient to that of X."""

    def reduce(rows: ArrayXd, lengths: ArrayXd) -> tuple[ArrayXd, Backprop]:
        return ops.reduce_mean(rows, lengths), lambda dY: ops.backprop_reduce_mean(dY, lengths)

    return _pool(ops, X, reduce)


def _pool(ops: Ops, X: Ragged, reduce: Callable) -> tuple[ArrayXd, Backprop]:
    """thinc's kernels take no empty sequence."""
    rows, sizes = X.dataXd, np.diff(offsets_of(X))
    Y = ops.alloc((len(X), rows.shape[1]), dtype=rows.dtype)
    if not len(rows):
        return Y, lambda dY: X
    filled = ops.asarray(np.flatnonzero(sizes))
    Y[filled], backprop = reduce(ops.as_contig(rows), ops.asarray(sizes[sizes > 0], dtype="int32"))
    return Y, lambda dY: Ragged(backprop(ops.as_contig(dY[filled])), X.lengths)
