"""thinc's Ragged as a batch of sentences, and how to step through them all at once.

A Ragged has its lengths on the device, where thinc's kernels read them. Our layers plan their work
on the CPU, and fetching the lengths would make it wait for the GPU. So the offsets are remembered
for as long as those lengths live, which thinc's combinators pass on as they are.
"""

import weakref
from itertools import pairwise

import numpy as np
from numpy import ndarray
from thinc.api import Ops
from thinc.types import ArrayXd, Ragged

_OFFSETS: dict[int, ndarray] = {}  # by the id of the lengths on a GPU


def make_ragged(ops: Ops, data: ArrayXd, offsets: ndarray) -> Ragged:
    """Return the Ragged whose sequence s is data[offsets[s]:offsets[s + 1]]."""
    lengths = ops.asarray(np.diff(offsets), dtype="int32")
    if not isinstance(lengths, ndarray):
        _remember(lengths, offsets)
    return Ragged(data, lengths)


def offsets_of(ragged: Ragged) -> ndarray:
    """Return int64[sequences + 1] on the CPU. Lengths that were made elsewhere are fetched once."""
    lengths = ragged.lengths
    if isinstance(lengths, ndarray):
        return _offsets(lengths)
    if id(lengths) not in _OFFSETS:
        _remember(lengths, _offsets(lengths.get()))
    return _OFFSETS[id(lengths)]


def _offsets(lengths: ndarray) -> ndarray:
    return np.concatenate([[0], lengths], dtype=np.int64).cumsum()


def _remember(lengths: ArrayXd, offsets: ndarray) -> None:
    _OFFSETS[id(lengths)] = offsets
    weakref.finalize(lengths, _OFFSETS.pop, id(lengths), None)


class Packing:
    """The words in the order of time: the first of every sentence, then the second, and so on.

    Sentences go longest first, so those that reach a step are the first few of the step before.
    A recurrence is then one matrix product for each step, with no padding.
    """

    def __init__(self, offsets: ndarray) -> None:
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        self.sizes = sizes = np.cumsum(np.bincount(lengths)[::-1])[::-1][1:].copy()
        starts = np.append([0], np.cumsum(sizes))
        self.steps = [slice(start, end) for start, end in pairwise(starts.tolist())]
        time = np.repeat(np.arange(len(sizes)), sizes)
        sentence = order[np.arange(len(time)) - starts[time]]
        self.forward = offsets[sentence] + time
        self.backward = offsets[sentence + 1] - 1 - time  # the same, from each sentence's end
        self.n_first = int(sizes[0]) if len(sizes) else 0
        self.sentences = order[: self.n_first]  # those that have words, longest first
        self.previous = (np.arange(len(time)) - sizes[time - 1])[self.n_first :]

    def before(self, t: int) -> slice:
        """Return the rows of step t - 1 that go on to step t."""
        start, step = self.steps[t - 1].start, self.steps[t]
        return slice(start, start + step.stop - step.start)
