"""Convex losses of a linear model's scores, and two ways to minimise them with penalties.

Y[examples, labels] is 1 for a right label, 0 for a wrong one, or NaN where that is not known. Each
example's loss is multiplied by its row of `weights`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.special import expit, log_softmax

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
    log_p = log_softmax(scores, axis=1)
    p = np.exp(log_p)
    loss, mass = -(weights * Y * log_p).sum(), weights * p
    return Derivatives(loss, mass - weights * Y, lambda d: mass * (d - (p * d).sum(1)[:, None]))


def logistic_loss(scores: ndarray, Y: ndarray, weights: Weights = 1.0) -> Derivatives:
    """Return the cross-entropy of a sigmoid of each score, and its derivatives."""
    known, p = ~np.isnan(Y), expit(scores)
    loss = np.nansum(weights * (np.logaddexp(0, scores) - Y * scores))
    curvature = weights * p * (1 - p) * known
    return Derivatives(loss, np.where(known, weights * (p - Y), 0), lambda d: d * curvature)


def squared_hinge_loss(scores: ndarray, Y: ndarray, weights: Weights = 1.0) -> Derivatives:
    """Return the squared hinge loss of each label against the rest, and its derivatives."""
    signs = np.nan_to_num(2 * Y - 1)
    shortfall = np.maximum(1 - signs * scores, 0) * (signs != 0)
    curvature, weighted = 2.0 * weights * (shortfall > 0), weights * shortfall
    return Derivatives(np.sum(weighted * shortfall), -2 * signs * weighted, lambda d: d * curvature)


def minimize(
    X: sparse.csr_array, loss: Loss, n_labels: int, l1: float, l2: float, *, bias: bool = True
) -> Linear:
    """Return the W and b that minimise loss(X W + b) + l1 |W| + l2 / 2 |W|^2."""
    ones = np.full((X.shape[0], 1), float(bias))
    X = sparse.hstack([X, ones], format="csr", dtype=np.float64)
    penalised = np.append(np.ones(X.shape[1] - 1), [0.01])[:, None]  # a bias needs a little, too
    solve = _fista if l1 else _newton_cg
    W = solve(X, loss, np.zeros((X.shape[1], n_labels)), l1 * penalised, l2 * penalised)
    return W[:-1], W[-1]


def _newton_cg(X: sparse.csr_array, loss: Loss, W: ndarray, l1: ndarray, l2: ndarray) -> ndarray:
    """Newton's method, each step by a few conjugate gradients, and halved until it gains.

    scipy's solvers are slower. On SST-2's sentences, with 82,000 features and the same stopping
    rule, its "trust-ncg" took 1.6 times the CPU time for the log loss and 1.7 times for the hinge
    loss, and its "Newton-CG" 5 and 1.3 times, for losses within 0.4% of these.
    """
    current, first_length, X_T = loss(X @ W), None, X.T
    for _ in range(MAX_STEPS):
        gradient = X_T @ current.gradient + l2 * W
        length = np.linalg.norm(gradient)
        if length <= TOLERANCE * (first_length := first_length or length):
            break
        step, residual, squared = np.zeros(W.shape), -gradient, length**2
        direction = residual.copy()
        for _ in range(50):
            product = X_T @ current.hessian_product(X @ direction) + l2 * direction
            size = squared / np.vdot(direction, product)
            step += size * direction
            residual -= size * product
            before, squared = squared, np.vdot(residual, residual)
            if squared < (0.2 * length) ** 2:
                break
            direction = residual + squared / before * direction
        objective = current.loss + np.vdot(l2 * W, W) / 2
        for _ in range(30):
            current = loss(X @ (new := W + step))
            if current.loss + np.vdot(l2 * new, new) / 2 <= objective + 1e-4 * np.vdot(
                gradient, step
            ):
                break
            step /= 2
        W = new
    return W


def _fista(X: sparse.csr_array, loss: Loss, W: ndarray, l1: ndarray, l2: ndarray) -> ndarray:
    """FISTA (Beck and Teboulle 2009) with restarts. A rare feature takes a longer step."""
    X_T, scale = X.T, (X.power(2).sum(axis=0)[:, None] + 1) / 4
    ahead, momentum, first_length = W, 0, None
    for _ in range(MAX_STEPS):
        current = loss(X @ ahead)
        gradient = X_T @ current.gradient
        while True:
            unshrunk = scale * ahead - gradient
            new = np.sign(unshrunk) * np.maximum(np.abs(unshrunk) - l1, 0) / (scale + l2)
            step = new - ahead
            if (
                loss(X @ new).loss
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
