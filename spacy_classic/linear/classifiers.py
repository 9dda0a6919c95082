"""Linear classifiers over a sparse matrix X[examples, features] of real values.

    scores = X W + b          Y[examples, labels] is 1 for a right label, 0, or NaN where not known

"nb"         multinomial naive Bayes, with `smoothing` added to each count
"logistic"   the log loss: of a softmax if the labels are exclusive, and else of a sigmoid for each
"svm"        the squared hinge loss, each label against the rest
"nbsvm"      that, with each feature scaled by its naive Bayes log-count ratio, and the weights then
             drawn toward their mean size (Wang and Manning 2012)

The losses are summed over the examples, with l2 / 2 |W|^2 + l1 |W| added. Only the log loss gives
probabilities by itself. The others' scores are scaled to fit labels that were held out (Platt
1999), and the features that are not counts get their weights in that step.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypedDict

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.special import expit, softmax

from ..core.model import Settings
from ..errors import ClassicError, check_choice
from ..io.parallel import on_threads
from ..io.progress import progress
from ..io.schema import Array, Rule
from .convex import Linear, Weights, logistic_loss, minimize, softmax_loss, squared_hinge_loss
from .naive_bayes import multinomial_naive_bayes
from .steps import LARGE

ALGORITHMS = ("nb", "logistic", "svm", "nbsvm")
FOLDS = 3
MIN_EXAMPLES = 10  # with fewer examples for each label, what is held out tells nothing


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    """The algorithm of a linear classifier, its penalties and its smoothing.

    interpolation: for "nbsvm", the share of a weight that is not replaced by the mean.
    """

    algorithm: str = "logistic"
    l1: float = 0.0
    l2: float = 1.0
    smoothing: float = 1.0
    interpolation: float = 0.25

    def check(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        if min(self.l1, self.l2) < 0 or min(self.l1 + self.l2, self.smoothing) <= 0:
            raise ClassicError("l1 and l2 must be 0 or more, and their sum and smoothing above 0.")
        if not 0 <= self.interpolation <= 1:
            raise ClassicError("interpolation must be from 0 to 1.")


class LinearState(TypedDict):
    """What the state of every linear classifier has. Its features say how many rows W must have."""

    labels: Annotated[list[str], Rule(lambda state: state["labels"], "is empty")]
    W: Annotated[ndarray, Array(np.float32, None, "labels")]
    b: Annotated[ndarray, Array(np.float64, "labels")]


def fit_classifier(
    X: sparse.csr_array,
    Y: ndarray,
    settings: ClassifierSettings,
    *,
    exclusive: bool = True,
    n_counts: int | None = None,
    weights: ndarray | None = None,
    seed: int = 0,
) -> Linear:
    """Return W and b for features X and labels Y, whose scores `probabilities` takes.

    Only the first `n_counts` features are counts. Each example counts as its weight, by default 1.
    """
    column = np.ones((len(Y), 1)) if weights is None else weights[:, None]
    if settings.algorithm == "logistic":
        return fit_scores(X, Y, settings, exclusive, column)
    X, measures = X[:, :n_counts], X[:, X.shape[1] if n_counts is None else n_counts :].toarray()
    folds, scores = np.random.default_rng(seed).permutation(len(Y)) % FOLDS, np.zeros(Y.shape)

    def without(fold: int) -> Linear:
        rest = np.flatnonzero(folds != fold)
        return fit_scores(X[rest], Y[rest], settings, exclusive, column[rest])

    jobs = [*(range(FOLDS) if len(Y) >= MIN_EXAMPLES * Y.shape[1] else ()), FOLDS]  # last, all
    fits = on_threads(2 if X.nnz >= LARGE else 1)(without, jobs)
    for fold, (W, b) in zip(jobs, progress(fits, total=len(jobs), unit=" fits"), strict=True):
        held_out = np.flatnonzero(folds == fold)
        scores[held_out] = X[held_out] @ W + b
    scale, added = _platt_scaling(scores, measures, Y, exclusive, column)
    return np.vstack([W * scale, added[:-1]]), b * scale + added[-1]


def probabilities(scores: ndarray, *, exclusive: bool = True) -> ndarray:
    """Return the probabilities of scores[examples, labels], by a softmax or by sigmoids."""
    return softmax(scores, axis=1) if exclusive else expit(scores)


def fit_scores(
    X: sparse.csr_array,
    Y: ndarray,
    settings: ClassifierSettings,
    exclusive: bool,
    weights: Weights = 1.0,
) -> Linear:
    """Return W and b as `fit_classifier` does, for scores that only rank the labels."""
    if settings.algorithm == "nb":
        return multinomial_naive_bayes(
            X, Y, settings.smoothing, exclusive=exclusive, weights=weights
        )
    if exclusive and Y.shape[1] == 2:  # one problem, not the same one twice
        W, b = fit_scores(X, Y[:, :1], settings, False, weights)
        return np.hstack([W, -W]) / 2, np.append(b, -b) / 2

    def minimum(X: sparse.csr_array, Y: ndarray) -> Linear:
        is_log = settings.algorithm == "logistic"
        loss = (softmax_loss if exclusive else logistic_loss) if is_log else squared_hinge_loss
        weighted = partial(loss, Y=Y, weights=weights)
        return minimize(X, weighted, Y.shape[1], settings.l1, settings.l2)

    if settings.algorithm != "nbsvm":
        return minimum(X, Y)
    ratios, _ = multinomial_naive_bayes(X, Y, settings.smoothing, exclusive=False, weights=weights)
    W, b = np.zeros(ratios.shape), np.zeros(Y.shape[1])
    for y, ratio in enumerate(ratios.T):
        w, b[y : y + 1] = minimum(X @ sparse.diags_array(ratio), Y[:, y : y + 1])
        mean = np.abs(w).sum() / max(len(w), 1) * (w != 0)
        W[:, y] = (mean + settings.interpolation * (w - mean))[:, 0] * ratio
    return W, b * settings.interpolation


def _platt_scaling(
    scores: ndarray, measures: ndarray, Y: ndarray, exclusive: bool, weights: Weights
) -> tuple[float, ndarray]:
    """A factor for all the scores, and weights for the measures with a last row of shifts."""
    from scipy import optimize  # slow to import, and rarely needed

    inputs = np.column_stack([measures, np.ones(len(Y))])
    strength = np.append([4], np.full(inputs.shape[1] * Y.shape[1], 20))  # for few examples

    def loss(point: ndarray) -> tuple[float, ndarray]:
        scaled = np.exp(point[0]) * scores
        totals = scaled + inputs @ point[1:].reshape(-1, Y.shape[1])
        log_loss, d_totals, _ = (softmax_loss if exclusive else logistic_loss)(totals, Y, weights)
        gradient = np.append((d_totals * scaled).sum(), inputs.T @ d_totals)
        return log_loss + strength @ point**2 / 2, gradient + strength * point

    point = optimize.minimize(loss, np.zeros(len(strength)), jac=True, method="L-BFGS-B").x
    return float(np.exp(point[0])), point[1:].reshape(-1, Y.shape[1])
