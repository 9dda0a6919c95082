"""Three ways to fit a linear model.

The model supplies a sweep: one pass over its data that scores each example, hands the gradient
to `Learner.update`, and returns the loss. For "sgd" and "lbfgs" the loss is the negative log
likelihood. For "perceptron" the gradient is the best analysis minus the right one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..core.model import Settings
from ..errors import ClassicError, check_choice
from ..io.progress import progress
from ._weights import Learner, UpdateRule
from .weights import PackedWeights, pack

ALGORITHMS = ("sgd", "lbfgs", "perceptron")
WARM_UP_EPOCHS = 2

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
    """

    algorithm: str = "sgd"
    epochs: int = 10
    iterations: int = 30
    rate: float = 0.3
    l1: float = 0.0
    l2: float = 1.0
    dropout: float = 0.0
    prune: float = 0.0

    def check(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        if min(self.epochs, self.iterations, self.rate) <= 0:
            raise ClassicError("epochs, iterations and rate must be above 0.")
        if min(self.l1, self.l2, self.prune) < 0 or not 0 <= self.dropout < 1:
            raise ClassicError("l1, l2, prune and dropout must be 0 or more, and dropout below 1.")


def fit(learners: Sequence[Learner], sweep: Sweep, settings: LinearSettings, title: str) -> None:
    """Train the learners by sweeps over the data, with the algorithm of the settings."""
    for learner in learners:
        learner.rule = (
            UpdateRule.PERCEPTRON if settings.algorithm == "perceptron" else UpdateRule.ADAGRAD
        )
        learner.rate, learner.l1, learner.l2 = settings.rate, settings.l1, settings.l2
    # For L-BFGS, a short run of SGD finds the pairs of feature and label that deserve a weight.
    epochs = WARM_UP_EPOCHS if settings.algorithm == "lbfgs" else settings.epochs
    for epoch in progress(range(epochs), desc=title, unit="epoch"):
        sweep(epoch)
    if settings.algorithm == "lbfgs":
        _lbfgs(learners, sweep, settings, title)


def finish(
    learner: Learner, settings: LinearSettings, *, dropped_out: bool = True
) -> PackedWeights:
    """Pack the fitted weights, scaled down for all the features that dropout will not hide."""
    online = settings.algorithm != "lbfgs"
    scale = 1 - settings.dropout if online and dropped_out else 1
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
