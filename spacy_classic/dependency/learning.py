"""Teaching a linear model to search through a machine's actions. linear.py has the losses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.sentences import Sentences
from ..lexical import BUNDLED
from ..linear import learners, steps
from ..linear._learner import Learner
from ..linear.learners import LinearSettings
from ..linear.weights import label_parts
from ._machine import LinearMachine
from ._search import Search
from .transitions import MAX_BEAM, SPREAD

EPOCH_WORDS = 2000  # a tiny corpus is repeated up to this, or its weights would hardly leave 0
BATCH_WORDS = 200  # for each thread, in a large corpus. A small one takes a step at each action


@dataclass(frozen=True)
class SearchSettings(LinearSettings):
    """The settings of any linear parser that learns as it searches.

    knowledge: a file from `spacy-classic words`, "bundled" for any that is bundled, or None.
    beam_epochs, training_beam: how many of the last epochs also train globally, and how wide.
    """

    knowledge: str | None = BUNDLED
    beam_epochs: int = 4
    training_beam: int = 8
    epochs: int = 8
    rate: float = 0.2
    l1: float = 3.0
    dropout: float = 0.08
    prune: float = 0.01

    def check(self) -> None:
        super().check()
        if self.algorithm == "lbfgs":
            raise ClassicError('The parser learns as it parses, by "sgd" or "perceptron".')
        if self.beam_epochs < 0 or not 2 <= self.training_beam <= MAX_BEAM:
            raise ClassicError(
                f"beam_epochs must be 0 or more, and training_beam from 2 to {MAX_BEAM:,}."
            )


def action_parts(actions: ndarray) -> ndarray:
    """Return the label parts of the weights, whose labels are the actions and last the value."""
    return label_parts(
        [(move, (move, relation)) for move, relation in [*actions.tolist(), (-1, 0)]]
    )


def teach(
    learner: Learner,
    make_machine: Callable[[], LinearMachine],
    sentences: Sentences,
    settings: SearchSettings,
    *,
    explore: float,
    seed: int,
    title: str,
) -> None:
    """Run all the epochs. After the first, a share `explore` of the steps follows the model."""
    random, is_large = np.random.default_rng(seed), steps.is_large(sentences)
    epochs = steps.Epochs(sentences, settings.silver_weight, random)
    repeats = max(1, EPOCH_WORDS // len(sentences.words))

    def sweep(epoch: int | None) -> float:
        is_global = (epoch or 0) >= settings.epochs - settings.beam_epochs
        width = settings.training_beam if is_global else 1
        searches = [Search(make_machine(), width, SPREAD) for _ in range(2)]

        def learn(thread: int, order: ndarray, random: np.random.Generator) -> steps.Gradients:
            gradient = searches[thread].learn(
                order,
                perceptron=settings.algorithm == "perceptron",
                dropout=settings.dropout,
                explore=explore if epoch else 0.0,
                seed=int(random.integers(2**63)),
                takes_steps=not is_large,
            )
            return 0.0, [gradient]

        order = random.permutation(np.tile(epochs.chosen(epoch or 0), repeats))
        if not is_large:
            return learn(0, order, random)[0]
        batches = steps.batched(order, sentences.offsets, BATCH_WORDS)
        return steps.descend_in_pairs([learner], learn, batches, random)

    learners.fit([learner], sweep, settings, title)
