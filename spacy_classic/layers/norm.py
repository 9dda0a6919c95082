"""Layer normalisation (Ba et al. 2016), which can take in a residual connection in the same pass.

unit = (x - its mean) / sqrt(its variance + epsilon)          y = G unit + b
"""

import numpy as np
from thinc.api import Model
from thinc.types import ArrayXd

from . import _steps, cuda
from .arrays import Backprop, floats, infer_dim, on_gpu, set_params
from .packed import PackedModel


def Norm(nO: int | None = None, epsilon: float = 1e-5) -> Model[ArrayXd, ArrayXd]:
    """Return a layer that normalises each row of a matrix."""
    dims, params, attrs = {"nO": nO}, dict.fromkeys("Gb"), {"epsilon": epsilon}
    return PackedModel("norm", normalize, init=_init, dims=dims, params=params, attrs=attrs)


def _init(model: Model, X: ArrayXd | None = None, Y: object = None) -> None:
    n = infer_dim(model, "nO", X)
    set_params(model, G=np.ones(n), b=np.zeros(n))


def normalize(
    model: Model, X: ArrayXd, is_train: bool, residual: ArrayXd | None = None
) -> tuple[ArrayXd, Backprop]:
    """Normalise X plus any residual. The callback gives the gradient of either."""
    G, b, epsilon = model.get_param("G"), model.get_param("b"), model.attrs["epsilon"]
    if on_gpu(model.ops):
        return _on_gpu(model, X if residual is None else X + residual)
    Y, scales = np.empty(X.shape, np.float32), np.empty(len(X), np.float32)
    unit = np.empty_like(Y) if is_train else Y
    added = None if residual is None else floats(residual)
    _steps.normalize(floats(X), added, G, b, epsilon, Y, unit, scales)

    def backprop(dY: ArrayXd) -> ArrayXd:
        if not is_train:
            raise ValueError("A Norm gives gradients only in training, as by `begin_update`.")
        dX, (dG, db) = np.empty_like(unit), np.zeros((2, len(G)), np.float32)
        _steps.normalize_back(floats(dY), unit, scales, G, dX, dG, db)
        model.inc_grad("G", dG)
        model.inc_grad("b", db)
        return dX

    return Y, backprop


def _on_gpu(model: Model, X: ArrayXd) -> tuple[ArrayXd, Backprop]:
    xp, G, b = model.ops.xp, model.get_param("G"), model.get_param("b")
    scales = (X.var(axis=1, keepdims=True) + model.attrs["epsilon"]) ** -0.5
    unit, Y = xp.empty_like(X), xp.empty_like(X)
    cuda.normalize(xp, X, X.mean(axis=1, keepdims=True), scales, G, b, unit, Y)

    def backprop(dY: ArrayXd) -> ArrayXd:
        model.inc_grad("G", (dY * unit).sum(axis=0))
        model.inc_grad("b", dY.sum(axis=0))
        d = dY * G
        mean, along = d.mean(axis=1, keepdims=True), (d * unit).mean(axis=1, keepdims=True)
        cuda.normalize_back(xp, unit, mean, along, scales, d)
        return d

    return Y, backprop
