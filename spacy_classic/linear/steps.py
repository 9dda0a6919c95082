"""One epoch of online learning: which sentences it takes, and the steps on them.

A large corpus is learned on two threads. A step then has two batches. Each thread finds the
gradient of one, and then each moves half of the weights, so the result is the same on any machine.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..io.progress import progress
from ._learner import Gradient, Learner

LARGE = 1_000_000  # words, from which a corpus is large

B = TypeVar("B")
Gradients = tuple[float, Sequence[Gradient]]  # a batch's loss, and a gradient for each learner


def is_large(sentences: Sentences) -> bool:
    """Say whether there are words enough for large batches to cost no accuracy."""
    return len(sentences.words) >= LARGE


class Epochs:
    """Deals out sentences. An epoch has all the gold ones, and the next share of the silver."""

    def __init__(self, sentences: Sentences, share: float, random: np.random.Generator) -> None:
        self._gold, silver = sentences.gold_and_silver()
        self._silver = random.permutation(silver) if len(silver) else silver
        self._size = int(np.ceil(share * len(silver)))
        self._random = random

    def chosen(self, epoch: int) -> ndarray:
        """Return the indices of an epoch's sentences, the gold first."""
        places = np.arange(epoch * self._size, (epoch + 1) * self._size)
        return np.append(self._gold, self._silver.take(places, mode="wrap"))

    def shuffled(self, epoch: int) -> ndarray:
        """Return the same in a random order."""
        return self._random.permutation(self.chosen(epoch))


def batched(order: ndarray, offsets: ndarray, n_words: int) -> list[ndarray]:
    """Cut a list of sentences into batches of about so many words."""
    ends, cuts = np.diff(offsets)[order].cumsum(), [0]
    while cuts[-1] < len(order):
        done = ends[cuts[-1] - 1] if cuts[-1] else 0
        cuts.append(int(ends.searchsorted(done + n_words)) + 1)
    return np.split(order, cuts[1:-1]) if len(order) else []


def descend(
    learners: Sequence[Learner], gradients: Callable[[B], Gradients], batches: Iterable[B]
) -> float:
    """Take a step for each batch, and return their loss."""
    total = 0.0
    for loss, found in map(gradients, batches):
        total += loss
        for learner, gradient in zip(learners, found, strict=True):
            learner.follow(gradient)
    return total


def descend_in_pairs(
    learners: Sequence[Learner],
    gradients: Callable[[int, B, np.random.Generator], Gradients],
    batches: Sequence[B],
    random: np.random.Generator,
) -> float:
    """Take a step for each two batches. `gradients` is told its thread, and has its generator."""

    def follow(found: Sequence[Gradients], half: int) -> None:
        for i, learner in enumerate(learners):
            learner.follow_half([of_batch[i] for _, of_batch in found], half)

    total, generators = 0.0, random.spawn(2)
    with ThreadPoolExecutor(1) as pool:

        def together(first: Callable[[], Any], *others: Callable[[], Any]) -> list[Any]:
            futures = list(map(pool.submit, others))
            return [first(), *(future.result() for future in futures)]

        for pair in _pairs(progress(batches, unit=" batches")):
            jobs = (partial(gradients, i, batch, generators[i]) for i, batch in enumerate(pair))
            found = together(*jobs)
            together(partial(follow, found, 0), partial(follow, found, 1))
            for learner in learners:
                learner.join_halves()
            total += sum(loss for loss, _ in found)
    return total


def _pairs(items: Iterable[B]) -> Iterator[list[B]]:
    rest = iter(items)
    while pair := list(islice(rest, 2)):
        yield pair
