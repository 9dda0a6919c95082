"""Fine-tuning: a fitted model learns from further examples, a few at a time."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from ..features.sentences import Sentences
from ..io.storage import State
from .model import Model

FEW = 32  # sentences, below which each update takes about this many steps

M = TypeVar("M", bound=Model)


class Tuner(ABC, Generic[M]):
    """It never changes the model that it starts from, which other pipelines may share.

    Building a model from its state takes far longer than a step of learning. So `model` is built
    only when it is asked for, and `start` serves meanwhile for the labels and the features.
    """

    def __init__(self, start: M) -> None:
        self._distinct: set[bytes] = set()
        self.restart(start)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model,)

    def restart(self, start: M) -> None:
        """Go on from this model. A subclass also sets up its learners here."""
        self.start = start
        self._model: M | None = start

    @abstractmethod
    def changes(self) -> State:
        """The parts of the state that learning has changed."""

    @property
    def model(self) -> M:
        if self._model is None:
            self._model = type(self.start)(self.start.state | self.changes())
        return self._model

    def repeats(self, sentences: Sentences) -> int:
        """How many times to go through these. A few corrections would otherwise take too long."""
        for sentence, _ in sentences.runs(1) if len(self._distinct) < FEW else ():
            self._distinct.add(sentence.words.tobytes())
        return max(1, FEW // (len(self._distinct) + 1))

    def mark_changed(self) -> None:
        self._model = None
