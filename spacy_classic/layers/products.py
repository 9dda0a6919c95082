"""The matrix products of learning: by our own kernels on a CPU, and otherwise by numpy or cupy.

Ours pack a matrix once for all the steps of a recurrence, and add to a gradient where it lies. A
wide layer is left to the BLAS, which can share so large a product among the cores.
"""

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd

from ..native._matrices import Matrix

WIDE = 384
ROWS = 512  # that are summed into a gradient at once, so that they stay in the cache


class Times:
    """Multiplies by a matrix on the right, in the precision that its layer learns in."""

    def __init__(
        self, layer: Model, W: ArrayXd, *, is_reused: bool = False, matrix: Matrix | None = None
    ) -> None:
        """`matrix` is W, if it has been packed already."""
        bfloat16 = getattr(layer, "bfloat16", False)
        is_ours = isinstance(W, ndarray) and W.dtype == np.float32
        is_ours = is_ours and (bfloat16 or is_reused or min(W.shape) < WIDE)
        self.W, self.matrix = W, matrix or (Matrix(W, False, bfloat16) if is_ours else None)

    def __call__(self, X: ArrayXd, bias: ArrayXd | None = None) -> ArrayXd:
        """Return X W, plus any bias."""
        if self.matrix and X.dtype == np.float32 and X.ndim == 2:
            return self.matrix.multiply(X, bias)
        Y = X @ self.W
        if bias is not None:
            Y += bias
        return Y

    def add_to(self, total: ArrayXd, X: ArrayXd) -> ArrayXd:
        """Add X W to a total, and return that."""
        if self.matrix and X.dtype == total.dtype == np.float32:
            return self.matrix.multiply(X, total=total)
        total += X @ self.W
        return total


def gradient_of(layer: Model, name: str) -> ArrayXd:
    """Return the array in which a layer sums the gradient of one of its weights.

    It is in C order even if the weights are a transposed view, since optimizers clear it flattened.
    """
    if not layer.has_grad(name):
        W = layer.get_param(name)
        layer.set_grad(name, layer.ops.xp.zeros(W.shape, W.dtype))
    return layer.get_grad(name)


def add_outer(layer: Model, total: ArrayXd, X: ArrayXd, dY: ArrayXd) -> None:
    """Add X' dY to a total, which is the gradient of W if Y is X W."""
    is_wide = min(total.shape) >= WIDE and not getattr(layer, "bfloat16", False)
    if is_wide or not (isinstance(total, ndarray) and total.flags.c_contiguous):
        total += X.T @ dY
        return
    for first in range(0, len(X), ROWS):
        rows = slice(first, first + ROWS)
        Times(layer, dY[rows], is_reused=True).add_to(total, X[rows].T)
