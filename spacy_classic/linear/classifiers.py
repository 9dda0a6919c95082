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

MANY_LABELS or more are fitted in single precision, those of an SVM in blocks, and only one third of
the examples is held out, since each of them gives so many scores.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypedDict

import numpy as np
import scipy
from numpy import ndarray
from scipy import sparse

from ..core.model import Settings
from ..errors import ClassicError, check_choice
from ..io.parallel import on_threads
from ..io.progress import progress
from ..io.schema import Array, Rule
from .convex import Linear, Weights, logistic_loss, minimize_on, softmax_loss, squared_hinge_loss
from .design import LANES, Design
from .naive_bayes import multinomial_naive_bayes
from .steps import LARGE

ALGORITHMS = ("nb", "logistic", "svm", "nbsvm")
FOLDS = 3
MIN_EXAMPLES = 10  # with fewer examples for each label, what is held out tells nothing
MANY_LABELS = 32

LabelWeights = tuple[slice, ndarray, ndarray]  # some labels, with their columns of W and their b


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
    shape, n_counts = (X.shape[1], Y.shape[1]), X.shape[1] if n_counts is None else n_counts
    X, measures = X[:, :n_counts], X[:, n_counts:].toarray()
    folds, scores = np.random.default_rng(seed).permutation(len(Y)) % FOLDS, np.zeros(Y.shape)
    W, b = np.zeros(shape, np.float32), np.zeros(Y.shape[1])

    def fit_without(fold: int) -> None:
        """Of a fold's weights only the scores are kept, since they may be many."""
        rest, held_out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        fits, X_held = _fits(X[rest], Y[rest], settings, exclusive, column[rest]), X[held_out]
        if fold == FOLDS:
            _gather(fits, W[:n_counts], b)
            return
        for labels, W_fold, b_fold in fits:
            scores[held_out, labels] = X_held @ W_fold + b_fold

    n_folds = 0 if len(Y) < MIN_EXAMPLES * len(b) else 1 if len(b) >= MANY_LABELS else FOLDS
    jobs = [*range(n_folds), FOLDS]  # the last leaves nothing out
    done = on_threads(2 if X.nnz >= LARGE else 1)(fit_without, jobs)
    list(progress(done, total=len(jobs), unit=" fits"))
    rows = folds < (n_folds or FOLDS)
    scale, added = _platt_scaling(scores[rows], measures[rows], Y[rows], exclusive, column[rows])
    W *= scale
    W[n_counts:] = added[:-1]
    return W, b * scale + added[-1]


def probabilities(scores: ndarray, *, exclusive: bool = True) -> ndarray:
    """Return the probabilities of scores[examples, labels], by a softmax or by sigmoids."""
    return scipy.special.softmax(scores, axis=1) if exclusive else scipy.special.expit(scores)


def fit_scores(
    X: sparse.csr_array,
    Y: ndarray,
    settings: ClassifierSettings,
    exclusive: bool,
    weights: Weights = 1.0,
) -> Linear:
    """Return W and b as `fit_classifier` does, for scores that only rank the labels."""
    W, b = np.zeros((X.shape[1], Y.shape[1])), np.zeros(Y.shape[1])
    _gather(_fits(X, Y, settings, exclusive, weights), W, b)
    return W, b


def _gather(fits: Iterable[LabelWeights], W: ndarray, b: ndarray) -> None:
    for labels, its_W, its_b in fits:
        W[:, labels], b[labels] = its_W, its_b


def _fits(
    X: sparse.csr_array, Y: ndarray, settings: ClassifierSettings, exclusive: bool, weights: Weights
) -> Iterator[LabelWeights]:
    """Yield the weights of all the labels at once, or of one after another."""
    algorithm, n_labels, every = settings.algorithm, Y.shape[1], slice(None)
    if algorithm == "nb":
        smoothing = settings.smoothing
        yield every, *multinomial_naive_bayes(X, Y, smoothing, exclusive=exclusive, weights=weights)
        return
    if exclusive and n_labels == 2:  # one problem, not the same one twice
        W, b = fit_scores(X, Y[:, :1], settings, False, weights)
        yield every, np.hstack([W, -W]) / 2, np.append(b, -b) / 2
        return
    are_many = n_labels >= MANY_LABELS
    dtype = np.float32 if are_many and not settings.l1 else np.float64
    design = Design(X, dtype, merge=n_labels > 2 and not settings.l1)
    X, Y, weights = X.astype(dtype), Y.astype(dtype), np.asarray(weights, dtype)

    def minimum(design: Design, loss: Callable, Y: ndarray) -> Linear:
        weighted = partial(loss, Y=Y, weights=weights)
        return minimize_on(design, weighted, Y.shape[1], settings.l1, settings.l2)

    if algorithm == "logistic":
        yield every, *minimum(design, softmax_loss if exclusive else logistic_loss, Y)
        return
    size = LANES if are_many else 1 if algorithm == "nbsvm" else n_labels
    for labels in (slice(first, first + size) for first in range(0, n_labels, size)):
        y = np.ascontiguousarray(Y[:, labels])
        if algorithm == "svm":
            yield labels, *minimum(design, squared_hinge_loss, y)
            continue
        ratios, _ = multinomial_naive_bayes(
            X, y, settings.smoothing, exclusive=False, weights=weights
        )
        W, b = minimum(design.scaled(ratios), squared_hinge_loss, y)
        mean, share = np.abs(W).sum(axis=0) / max(len(W), 1) * (W != 0), settings.interpolation
        yield labels, (mean + share * (W - mean)) * ratios, b * share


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
