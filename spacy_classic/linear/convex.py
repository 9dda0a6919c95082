"""Convex losses of a linear model's scores, and two ways to minimise them with penalties.

Y[examples, labels] is 1 for a right label, 0 for a wrong one, or NaN where that is not known. Each
example's loss is multiplied by its row of `weights`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy import ndarray
from scipy import sparse

from .design import Design

TOLERANCE = 1e-3  # the gradient's length at the end, as a share of that at the start
MAX_STEPS = 1000


class Derivatives(NamedTuple):
    """A loss, its gradient by the scores, and the product of its Hessian with other scores."""

    loss: float
    gradient: ndarray
    hessian_product: Callable[[ndarray], ndarray]


Loss = Callable[[ndarray], Derivatives]
Linear = tuple[ndarray, ndarray]  # W and b
Weights = ndarray | float  # [examples, 1], or the same for all


def softmax_loss(scores: ndarray, Y: ndarray, weights: Weights = 1.0) -> Derivatives:
    """Return the cross-entropy of a softmax over each row of scores, and its derivatives."""
    log_p = scipy.special.log_softmax(scores, axis=1)
    p = np.exp(log_p)
    loss, mass = -(weights * Y * log_p).sum(dtype=float), weights * p
    return Derivatives(loss, mass - weights * Y, lambda d: mass * (d - (p * d).sum(1)[:, None]))


def logistic_loss(scores: ndarray, Y: ndarray, weights: Weights = 1.0) -> Derivatives:
    """Return the cross-entropy of a sigmoid of each score, and its derivatives."""
    known, p = ~np.isnan(Y), scipy.special.expit(scores)
    loss = np.nansum(weights * (np.logaddexp(0, scores) - Y * scores), dtype=float)
    curvature = weights * p * (1 - p) * known
    return Derivatives(loss, np.where(known, weights * (p - Y), 0), lambda d: d * curvature)


def squared_hinge_loss(scores: ndarray, Y: ndarray, weights: Weights = 1.0) -> Derivatives:
    """Return the squared hinge loss of each label against the rest, and its derivatives."""
    signs = np.nan_to_num(2 * Y - 1)
    shortfall = np.maximum(1 - signs * scores, 0) * (signs != 0)
    curvature, weighted = 2.0 * weights * (shortfall > 0), weights * shortfall
    loss = np.sum(weighted * shortfall, dtype=float)
    return Derivatives(loss, -2 * signs * weighted, lambda d: d * curvature)


def minimize(
    X: sparse.csr_array, loss: Loss, n_labels: int, l1: float, l2: float, *, bias: bool = True
) -> Linear:
    """Return the W and b that minimise loss(X W + b) + l1 |W| + l2 / 2 |W|^2."""
    return minimize_on(Design(X, bias=bias), loss, n_labels, l1, l2)


def minimize_on(X: Design, loss: Loss, n_labels: int, l1: float, l2: float) -> Linear:
    """Do as `minimize` does, on a design that may serve many calls. With l1, it must not merge."""
    penalised = np.append(np.ones(X.n_columns - 1), [0.01])[:, None]  # a bias needs a little, too
    W = np.zeros((X.n_columns, n_labels), X.dtype)
    if l1:
        return X.by_feature(_fista(X, loss, W, l1 * penalised, l2 * penalised))
    return X.by_feature(_newton_cg(X, loss, W, (l2 * penalised).astype(X.dtype)))


def _newton_cg(X: Design, loss: Loss, W: ndarray, l2: ndarray) -> ndarray:
    """Newton's method, each step by a few conjugate gradients, and halved until it gains.

    scipy's solvers are slower. On SST-2's sentences, with 82,000 features and the same stopping
    rule, its "trust-ncg" took 1.6 times the CPU time for the log loss and 1.7 times for the hinge
    loss, and its "Newton-CG" 5 and 1.3 times, for losses within 0.4% of these.
    """
    current, first_length = loss(X.scores(W)), None
    for _ in range(MAX_STEPS):
        gradient = X.gradient(current.gradient) + l2 * W
        length = np.linalg.norm(gradient)
        if length <= TOLERANCE * (first_length := first_length or length):
            break
        step, residual, squared = np.zeros_like(W), -gradient, length**2
        direction = residual.copy()
        for _ in range(50):
            product = X.gradient(current.hessian_product(X.scores(direction)))
            product += l2 * direction
            size = squared / np.vdot(direction, product)
            step += size * direction
            residual -= size * product
            before, squared = squared, np.vdot(residual, residual)
            if squared < (0.2 * length) ** 2:
                break
            direction *= squared / before
            direction += residual
        objective, slope = current.loss + _penalty(W, l2), float(np.vdot(gradient, step))
        for _ in range(30):
            current = loss(X.scores(new := W + step))
            if current.loss + _penalty(new, l2) <= objective + 1e-4 * slope:
                break
            step, slope = step / 2, slope / 2
        W = new
    return W


def _penalty(W: ndarray, l2: ndarray) -> float:
    """Like the losses it is summed in double precision, in which the last steps' gains show."""
    return float(np.sum(l2 * W * W, dtype=float)) / 2


def _fista(X: Design, loss: Loss, W: ndarray, l1: ndarray, l2: ndarray) -> ndarray:
    """FISTA (Beck and Teboulle 2009) with restarts. A rare feature takes a longer step."""
    scale = (X.squared_lengths() + 1) / 4
    ahead, momentum, first_length = W, 0, None
    for _ in range(MAX_STEPS):
        current = loss(X.scores(ahead))
        gradient = X.gradient(current.gradient)
        while True:
            unshrunk = scale * ahead - gradient
            new = np.sign(unshrunk) * np.maximum(np.abs(unshrunk) - l1, 0) / (scale + l2)
            step = new - ahead
            if (
                loss(X.scores(new)).loss
                <= current.loss + np.vdot(gradient + scale * step / 2, step) + 1e-9
            ):
                break
            scale = scale * 2
        length = np.linalg.norm(scale * step)
        if length <= TOLERANCE / 3 * (first_length := first_length or length):
            return new
        momentum = momentum + 1 if np.vdot(scale * step, new - W) > 0 else 0
        ahead, W, scale = new + momentum / (momentum + 3) * (new - W), new, scale * 0.95
    return W
