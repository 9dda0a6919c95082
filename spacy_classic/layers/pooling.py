"""Max pooling: one vector for each sequence, with the largest value of each coordinate."""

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
    rows, sizes = X.dataXd, np.diff(offsets_of(X))
    Y = ops.alloc((len(X), rows.shape[1]), dtype=rows.dtype)
    if not len(rows):
        return Y, lambda dY: X
    filled = ops.asarray(np.flatnonzero(sizes))
    lengths = ops.asarray(sizes[sizes > 0], dtype="int32")
    Y[filled], which = ops.reduce_max(ops.as_contig(rows), lengths)

    def backprop(dY: ArrayXd) -> Ragged:
        return Ragged(ops.backprop_reduce_max(ops.as_contig(dY[filled]), which, lengths), X.lengths)

    return Y, backprop
