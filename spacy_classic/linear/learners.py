"""Three ways to fit a linear model.

The model supplies a sweep: one pass over its data that scores each example, hands the gradient
to its learners, and returns the loss. For "sgd" and "lbfgs" the loss is the negative log
likelihood. For "perceptron" the gradient is the best analysis minus the right one. steps.py has
what a sweep needs for a large corpus.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..core.model import Settings
from ..errors import ClassicError, check_choice, check_range
from ..io.progress import progress
from ._learner import Learner, UpdateRule
from .weights import PackedWeights, pack, pack_within

ALGORITHMS = ("sgd", "lbfgs", "perceptron")
WARM_UP_EPOCHS = 2
PATIENCE = 1.5  # times l1: the gradient that a large corpus spends on a weight before it is kept

# Takes the number of the epoch. With None it must be exact, and the same every time.
Sweep = Callable[[int | None], float]


@dataclass(frozen=True)
class LinearSettings(Settings):
    """The settings of any model that these learners fit.

    algorithm: "sgd" (averaged, with AdaGrad's rates), "lbfgs", or "perceptron" (averaged).
    epochs: passes over the data, for "sgd" and "perceptron".
    iterations: the most steps of "lbfgs".
    rate: the first step size of "sgd".
    l1: for "sgd", the summed gradient that a weight needs before it leaves 0.
    l2: for "sgd" and "lbfgs", the penalty is l2 / 2 times the squared weights.
    dropout: for "sgd" and "perceptron", the share of features hidden from each example.
    prune: weights smaller than this are left out of the model.
    max_size: the most megabytes that the weights may take on disk. The least useful are left out.
    silver_weight: the share of any model-labelled sentences that an epoch takes beside the gold.
    """

    algorithm: str = "sgd"
    epochs: int = 10
    iterations: int = 30
    rate: float = 0.3
    l1: float = 0.0
    l2: float = 1.0
    dropout: float = 0.0
    prune: float = 0.0
    max_size: float | None = None
    silver_weight: float = 0.3

    def check(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        if min(self.epochs, self.iterations, self.rate) <= 0:
            raise ClassicError("epochs, iterations and rate must be above 0.")
        if min(self.l1, self.l2, self.prune) < 0 or not 0 <= self.dropout < 1:
            raise ClassicError("l1, l2, prune and dropout must be 0 or more, and dropout below 1.")
        check_range("max_size", self.max_size, 0.001)
        check_range("silver_weight", self.silver_weight, 0.001, 1)


def fit(learners: Sequence[Learner], sweep: Sweep, settings: LinearSettings, title: str) -> None:
    """Train the learners by sweeps over the data, with the algorithm of the settings."""
    for learner in learners:
        learner.rule = (
            UpdateRule.PERCEPTRON if settings.algorithm == "perceptron" else UpdateRule.ADAGRAD
        )
        learner.rate, learner.l1, learner.l2 = settings.rate, settings.l1, settings.l2
        learner.patience = max(1.0, PATIENCE * settings.l1)
    # For L-BFGS, a short run of SGD finds the pairs of feature and label that deserve a weight.
    epochs = WARM_UP_EPOCHS if settings.algorithm == "lbfgs" else settings.epochs
    for epoch in progress(range(epochs), desc=title, unit="epoch"):
        sweep(epoch)
    if settings.algorithm == "lbfgs":
        _lbfgs(learners, sweep, settings, title)


def finish(learner: Learner, settings: LinearSettings, *, is_whole: bool = False) -> PackedWeights:
    """Pack the fitted weights, scaled down for all the features that dropout will not hide.

    A small table that `is_whole`, such as that of the transitions, had no dropout and has no limit.
    """
    online = settings.algorithm != "lbfgs"
    scale = 1 - settings.dropout if online and not is_whole else 1
    if settings.max_size and not is_whole:
        size = settings.max_size
        return pack_within(learner, size, averaged=online, scale=scale, prune=settings.prune)
    return pack(learner, averaged=online, scale=scale, prune=settings.prune)


def objective(
    vector: ndarray, learners: Sequence[Learner], sizes: Sequence[int], sweep: Sweep, l2: float
) -> tuple[float, ndarray]:
    """Return the penalised loss and its gradient, at the learners' weights laid end to end."""
    gradient = l2 * vector
    cuts = np.cumsum(sizes)[:-1]
    pieces = zip(learners, np.split(vector, cuts), np.split(gradient, cuts), strict=True)
    for learner, weights, its_gradient in pieces:
        learner.accumulate(weights, its_gradient)
    return sweep(None) + l2 / 2 * float(np.square(vector).sum()), gradient


def _lbfgs(learners: Sequence[Learner], sweep: Sweep, settings: LinearSettings, title: str) -> None:
    from scipy.optimize import minimize  # slow to import, and rarely needed

    starts = [learner.vector() for learner in learners]
    arguments = (learners, [len(start) for start in starts], sweep, settings.l2)
    with progress(total=settings.iterations, desc=title, unit="step") as bar:
        result = minimize(
            objective,
            np.concatenate(starts),
            args=arguments,
            method="L-BFGS-B",
            jac=True,
            callback=lambda _: bar.update(),
            options={"maxiter": settings.iterations, "maxcor": 6, "ftol": 1e-6},
        )
    objective(result.x, *arguments)  # the last point tried need not be the best
