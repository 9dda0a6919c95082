"""The training loop of the networks that give words their probabilities.

The rate warms up, is halved whenever the held-out loss has not fallen, and falls through the last
third of the epochs. What is tried and kept is a running average of the weights (Polyak and Juditsky
1992), which is about as good at any time as the weights would be after a fall.
"""

import logging
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy import ndarray
from thinc.api import Model, set_dropout_rate

from ..core.model import Settings
from ..core.tuning import Tuner
from ..errors import ClassicError
from ..io.progress import progress
from ..io.schema import Array, check_part
from ..io.storage import State
from .adam import AdamW, DivergedError
from .devices import Placement
from .packed import PackedModel, set_precision

WARM_UP, MIN_STEPS, MAX_STEPS = 200, 50, 4000  # the last two, between two trials
MIN_BATCH, BATCHES = 128, 100  # a small text has smaller batches, so as to have more of them
AVERAGE_EVERY, RECENT = 8, 8  # the average is over about the last 1 / RECENT of the steps
GAIN = 0.002  # the share by which the loss must fall
TUNING_RATE = 0.1  # of the learn rate
HELD_OUT, MAX_HELD_OUT = 20, 1000  # one example in so many, if no dev set is given

Weights = dict[str, ndarray]  # by their place in the network and their name
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitting(Settings):
    """How a network learns. docs/neural-language-models.md describes each setting."""

    epochs: int = 20
    patience: int = 2
    batch: int = 1024
    learn_rate: float = 0.002
    dropout: float = 0.3
    weight_decay: float = 0.1

    def check(self) -> None:
        self.check_ranges(epochs=(1, 10_000), patience=(1, 10_000), batch=(1, 1_000_000))
        self.check_ranges(learn_rate=(0, 1e9), dropout=(0, 0.9), weight_decay=(0, 10))

    def check_heads(self, width: int, heads: int) -> None:
        """Refuse a number of heads that does not divide the width."""
        if heads < 1 or width % heads:
            raise ClassicError(f"A width of {width} cannot be shared among {heads} heads.")

    def batch_size(self, n_words: int) -> int:
        """Return how many words a step learns from, in a text of so many."""
        return min(self.batch, max(MIN_BATCH, n_words // BATCHES))


class Task(Protocol):
    """What the loop needs to know of a model and its examples."""

    def batches(self, random: np.random.Generator) -> Sequence[Any]:
        """Return one epoch."""

    def learn(self, batch: Any, rate: float) -> float:
        """Take a step, and return the batch's loss."""

    def held_out_loss(self) -> float:
        """Return the loss for each word of the held-out examples."""


class Descent:
    """Takes steps of AdamW, along the gradient that a function adds to a network's."""

    def __init__(self, network: Model, settings: Fitting) -> None:
        self.network, self.settings = network, settings
        self._optimizer = AdamW(network, settings.weight_decay)

    def step(self, add_gradient: Callable[[], float], rate: float | None = None) -> float:
        """Return the loss that the function gives. Without a rate, this fine-tunes."""
        set_dropout_rate(self.network, self.settings.dropout)
        layers = [layer for layer in self.network.walk() if isinstance(layer, PackedModel)]
        for layer in layers:
            layer.bfloat16 = True
        try:
            loss = add_gradient()
        finally:
            for layer in layers:
                layer.bfloat16 = False
        self._optimizer.step(TUNING_RATE * self.settings.learn_rate if rate is None else rate)
        return loss


def hold_out(n_examples: int) -> ndarray:
    """Say which examples to hold out. Too few for that are all learned from, and tried on too."""
    every = max(HELD_OUT, n_examples // MAX_HELD_OUT)
    return (np.arange(n_examples) % every == every - 1) & (n_examples >= 5 * HELD_OUT)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed numpy's global generator, which new weights and dropout draw from, for a while."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def fit(network: Model, task: Task, settings: Fitting, seed: int, title: str) -> Weights:
    """Train a network that has its first weights, and return the best that it has had."""
    trials, done = _Trials(network, task), 0.0
    bar = progress(total=settings.epochs, desc=title, unit="epoch", unit_scale=True)
    try:
        with bar, np.errstate(all="ignore"):
            for batch, share, is_trial in _steps(task, settings.epochs, seed):
                warm_up = min(WARM_UP, settings.epochs / share / 4)
                rate = min(1, (trials.steps + 1) / warm_up, 3.1 - 3 * done / settings.epochs)
                trials.follow(task.learn(batch, settings.learn_rate * rate / 2**trials.failed))
                done += share
                bar.update(share * (1 - 1e-9))  # rounding must not take it past the end
                if is_trial:
                    bar.set_postfix(perplexity=f"{(perplexity := trials.try_average()):.2f}")
                    logger.info("Epoch %.1f: the held-out perplexity is %.3f.", done, perplexity)
                if trials.failed >= settings.patience:
                    break
    except DivergedError as error:
        if not trials.best:
            raise
        print(f"Warning: {error} The best model so far is kept.", file=sys.stderr)
    return trials.best


def _steps(task: Task, epochs: int, seed: int) -> Iterator[tuple[Any, float, bool]]:
    """Yield each batch, its share of an epoch, and whether a trial follows it."""
    random = np.random.default_rng(seed)
    for _ in range(epochs):
        batches = list(task.batches(random))
        while len(batches) < MIN_STEPS:
            batches += task.batches(random)
        every = math.ceil(len(batches) / math.ceil(len(batches) / MAX_STEPS))
        for n, batch in enumerate(batches, 1):
            yield batch, 1 / len(batches), n % every == 0 or n == len(batches)


class _Trials:
    """The average of the weights, the best that it has been, and how often it failed to gain."""

    def __init__(self, network: Model, task: Task) -> None:
        self.network, self.task = network, task
        self.steps = self.failed = 0
        self.best: Weights = {}
        self._least = math.inf
        self._averages = {
            (layer.id, name): layer.get_param(name).copy() for layer, name in _params(network)
        }

    def follow(self, loss: float) -> None:
        _check_finite(loss)
        self.steps += 1
        if self.steps % AVERAGE_EVERY == 0:
            share = RECENT / (RECENT - 1 + self.steps // AVERAGE_EVERY)
            for layer, name in _params(self.network):
                average, W = self._averages[layer.id, name], layer.get_param(name)
                average -= W
                average *= 1 - share
                average += W

    def try_average(self) -> float:
        """Return its perplexity."""
        with self.network.use_params(self._averages):
            _check_finite(loss := self.task.held_out_loss())
            self.failed += loss > self._least * (1 - GAIN)
            if loss < self._least:
                self._least, self.best = loss, weights_of(self.network)
        return float(np.exp(loss))


def _check_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise DivergedError


def _params(network: Model) -> list[tuple[Model, str]]:
    return [(layer, name) for layer in network.walk() for name in layer.param_names]


def weights_of(network: Model) -> Weights:
    """Return a copy of a network's weights, on the CPU."""
    to_numpy, params = network.ops.to_numpy, enumerate(_params(network))
    return {f"{i} {name}": to_numpy(layer.get_param(name)).copy() for i, (layer, name) in params}


def started(network: Model, device: str = "auto") -> Model:
    """Give a network random weights on the device where it will learn, and return it."""
    Placement(device).place(network, learns=True)
    set_precision(network, quantize=False, keep=True)
    return network.initialize()


def with_weights(network: Model, weights: Weights) -> Model:
    """Give a network what `weights_of` returned, and return it. A misfit is a ValueError."""
    widest = max(max(array.shape, default=0) for array in weights.values())
    sizes = [layer.get_dim(name) for layer, _ in _params(network) for name in layer.dim_names]
    if len(_params(network)) != len(weights) or max(sizes, default=0) > widest:
        raise ValueError("its weights do not fit its settings")  # before room is made for those
    with seeded(0):
        params = _params(network.initialize())
    for i, (layer, name) in enumerate(params):
        values = weights[f"{i} {name}"]
        check_part(name, values, ndarray, Array(np.float32, *layer.get_param(name).shape))
        layer.set_param(name, layer.ops.asarray(values))
    Placement("auto").place(network, learns=False)
    set_precision(network, quantize=False, keep=True)
    return network


def use_precision(network: Model, quantize: bool) -> None:
    """Say whether a network from `with_weights` predicts in 8 bits. No change costs nothing."""
    if network.attrs.get("quantize", False) != quantize:
        set_precision(network, quantize=quantize, keep=True)
        network.attrs["quantize"] = quantize


class NetworkTuner(Tuner):
    """Fine-tunes a copy of a model's network, whose state has `weights`."""

    def begin(self, start: Any, network: Model) -> None:
        """Go on from a model, with a new network that has its weights."""
        super().restart(start)
        self.network, self._steps = network, 0
        for layer, name in _params(network):
            layer.set_param(name, layer.get_param(name).copy())

    def next_step(self) -> int:
        """Note that the weights are about to change, and return the step's number as a seed."""
        self.mark_changed()
        self._steps += 1
        return self._steps

    def changes(self) -> State:
        return {"weights": weights_of(self.network)}
