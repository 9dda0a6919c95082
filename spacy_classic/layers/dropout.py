"""Dropout whose masks cost nothing to make: each is a slice, from a random place, of one long mask.

The place comes from numpy's global generator on either device. So whoever restores that
generator's state gets the same masks again, as recomputing a forward pass needs.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from thinc.api import Model, Ops
from thinc.types import ArrayXd

from .arrays import Backprop

PLACES = 1 << 20


def drop(ops: Ops, X: ArrayXd, rate: float) -> tuple[ArrayXd, Backprop]:
    """Zero a share of X's numbers and scale up the rest, in place. The callback makes a copy."""
    if rate <= 0:
        return X, lambda dY: dY
    X *= (mask := _mask(ops, X, rate))
    return X, lambda dY: dY * mask


def _mask(ops: Ops, X: ArrayXd, rate: float) -> ArrayXd:
    start = np.random.randint(PLACES)  # noqa: NPY002
    size = 1 << (PLACES + X.size).bit_length()
    return _long_mask(ops.xp.asarray, rate, size)[start : start + X.size].reshape(X.shape)


@lru_cache(4)
def _long_mask(to_device: Any, rate: float, size: int) -> ArrayXd:
    is_kept = np.random.default_rng(0).random(size, np.float32) >= rate
    return to_device(is_kept * np.float32(1 / (1 - rate) if rate < 1 else 0))


def dropped(
    layer: Model, Y: ArrayXd, backprop: Backprop, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Return an output and its callback after dropout at a layer's rate. Y itself is kept."""
    if not (is_train and layer.attrs["dropout_rate"]):
        return Y, backprop
    mask = _mask(layer.ops, Y, layer.attrs["dropout_rate"])
    return Y * mask, lambda dY: backprop(dY * mask)
