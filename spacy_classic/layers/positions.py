"""Layers that add to each word's vector one for its position in the sequence.

Sinusoidal positions (Vaswani et al. 2017) have no weights and no limit:

    vector[p, 2i] = sin(p / 10000^(2i / width))        vector[p, 2i + 1] = its cosine
"""

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError
from .arrays import Backprop, infer_dim, set_params
from .lookup import look_up
from .ragged import offsets_of


def SinusoidalPositions(nO: int | None = None) -> Model[Ragged, Ragged]:
    """Return a layer that adds sines and cosines of each word's position."""
    return Model("sinusoidal_positions", _forward, init=_init, dims={"nO": nO})


def LearnedPositions(longest: int, nO: int | None = None) -> Model[Ragged, Ragged]:
    """Return a layer that adds a learned vector for each of the first `longest` positions."""
    dims = {"nO": nO, "nV": longest}
    return Model("learned_positions", _forward, init=_init, dims=dims, params={"E": None})


def _init(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    width = infer_dim(model, "nO", X)
    if model.param_names:
        set_params(model, E=np.random.normal(0, 0.02, (model.get_dim("nV"), width)))  # noqa: NPY002


def positions_in(offsets: ndarray) -> ndarray:
    """Return each word's position in its sequence."""
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], offsets[1:] - offsets[:-1])


def position_vectors(layer: Model, positions: ndarray) -> tuple[ArrayXd, Backprop]:
    """Return what either layer adds at these positions, as a decoder needs for its next words."""
    width = layer.get_dim("nO")
    if layer.param_names:
        if positions.max(initial=0) >= (longest := layer.get_dim("nV")):
            raise ClassicError(f"A sequence is longer than the {longest} learned positions.")
        return look_up(layer, positions)
    distinct, rows = np.unique(positions, return_inverse=True)
    return layer.ops.asarray(sinusoids(distinct, width))[layer.ops.asarray(rows)], lambda dY: None


def sinusoids(positions: ndarray, width: int) -> ndarray:
    """Return the sinusoidal vectors of some positions."""
    columns = np.arange(width)
    angles = positions[:, None] / 10000 ** (columns // 2 * 2 / width)
    return np.sin(angles + columns % 2 * np.pi / 2).astype(np.float32)


def _forward(model: Model, X: Ragged, is_train: bool) -> tuple[Ragged, Backprop]:
    vectors, backprop_vectors = position_vectors(model, positions_in(offsets_of(X)))

    def backprop(dY: Ragged) -> Ragged:
        backprop_vectors(dY.dataXd)
        return dY

    return Ragged(X.dataXd + vectors, X.lengths), backprop
