"""What the layers pass to each other, and how they step through many sentences at once."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span
from thinc.api import Model, Ops

from ..core.batch import Batch
from ..features.sentences import Sentences

Array = Any  # numpy's or cupy's, as the model's ops make them
Backprop = Callable[[Array], Any]  # takes the gradient of the rows' data alone


class Words(NamedTuple):
    """A network's input. `places` are the words' positions among the tokens of the parts."""

    parts: Sequence[Doc | Span]
    places: ndarray
    sentences: Sentences

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> "Words":
        batch = Batch(docs, ["TAG", "POS", "MORPH"])
        return cls(docs, batch.words, batch.sentences())


class Rows(NamedTuple):
    """A vector for each word, on the device. The sentences' offsets stay on the CPU."""

    data: Array
    offsets: ndarray


class Packing:
    """The words in the order of time: the first of every sentence, then the second, and so on.

    Sentences go longest first, so those that reach a step are the first few of the step before.
    A recurrence is then one matrix product for each step, with no padding.
    """

    def __init__(self, offsets: ndarray) -> None:
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        sizes = np.cumsum(np.bincount(lengths)[::-1])[::-1][1:]
        starts = np.append(0, np.cumsum(sizes))
        self.steps = [slice(start, end) for start, end in pairwise(starts.tolist())]
        time = np.repeat(np.arange(len(sizes)), sizes)
        sentence = order[np.arange(len(time)) - starts[time]]
        self.forward = offsets[sentence] + time
        self.backward = offsets[sentence + 1] - 1 - time  # the same, from each sentence's end
        self.n_first = int(sizes[0]) if len(sizes) else 0
        self.previous = (np.arange(len(time)) - sizes[time - 1])[self.n_first :]

    def before(self, t: int) -> slice:
        """The rows of step t - 1 that go on to step t."""
        start, step = self.steps[t - 1].start, self.steps[t]
        return slice(start, start + step.stop - step.start)


def on_gpu(ops: Ops) -> bool:
    return ops.xp is not np


def run_size(ops: Ops, n: int) -> int:
    """How much to work on at once. A CPU's n fits its cache, and a GPU pays for each launch."""
    return 8 * n if on_gpu(ops) else n


def set_params(model: Model, **params: ndarray) -> None:
    """Start afresh, also where the model has been trained on data of another shape."""
    for name, value in params.items():
        model.set_param(name, model.ops.asarray(value, dtype="float32"))
        model.set_grad(name, model.ops.alloc(value.shape))


def glorot(*shape: int) -> ndarray:
    """From numpy's global generator, as all of thinc's weights, so that `spacy train` seeds it."""
    limit = np.sqrt(6 / (shape[-2] + shape[-1]))
    return np.random.uniform(-limit, limit, shape)  # noqa: NPY002
