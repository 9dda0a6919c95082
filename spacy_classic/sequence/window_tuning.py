"""Fine-tuning the CRF and the MEMM.

The weights go on from where they are, by AdaGrad on the log likelihood. An example that the
model already gets right has next to no gradient, so what is learned stays near the mistakes.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray

from ..core.tuning import Tuner
from ..features.sentences import Sentences, concatenate
from ..io.storage import State
from ..linear.learners import LinearSettings
from ..linear.weights import pack, resume, strongest_keys
from .chain import STRONGEST
from .lattice import Constraints
from .window_model import Problem, WindowModel
from .window_training import WindowTraining

SETTINGS = LinearSettings(rate=0.75)
REMEMBERED = 1000  # the last batches, in which the strongest features are looked up for their names

M = TypeVar("M", bound=WindowModel)


class WindowTuner(Tuner[M]):
    """Teaches a fitted CRF or MEMM further sentences."""

    old_inertia = 1.0

    def __init__(self, start: M) -> None:
        self._n_old = start.lattice.n_labels
        super().__init__(start)
        self._random = np.random.default_rng(0)
        self._seen: deque[Sentences] = deque(maxlen=REMEMBERED)

    def restart(self, start: M) -> None:
        super().restart(start)
        state = start.state
        self._emissions = resume(
            state["emissions"], state["parts"], SETTINGS.rate, self._n_old, self.old_inertia
        )
        self._transitions = resume(state["transitions"], start.transition_parts, SETTINGS.rate)

    def add_labels(self, parts: ndarray, changes: Mapping[str, object]) -> None:
        """Put new labels after the old ones. `changes` is what else they change in the state."""
        model = self.model
        state: Any = {**model.state, **model.widened(parts), "parts": parts, **changes}
        self.restart(type(model)(state))

    def learn(self, sentences: Sentences, gold: Constraints) -> float:
        """Take a step for each sentence, and return their loss."""
        self.mark_changed()
        self._seen.append(sentences)
        training = self._training(sentences, gold)
        loss, *_ = map(training.sweep, range(self.repeats(sentences)))
        return loss

    def changes(self) -> State:
        state, emissions = self.start.state, pack(self._emissions, averaged=False)
        names = dict(zip(state["named_keys"].tolist(), state["names"], strict=True))
        strongest = strongest_keys(emissions, state["parts"], STRONGEST)
        seen = concatenate([replace(part, strings=self._seen[-1].strings) for part in self._seen])
        anything = Constraints(np.zeros(len(seen.words), int), np.ones((1, 1), bool))
        names |= self._training(seen, anything).names(np.setdiff1d(strongest, list(names)))
        return {
            "emissions": emissions,
            "transitions": pack(self._transitions, averaged=False),
            "named_keys": np.array(list(names), np.uint32),
            "names": list(names.values()),
        }

    def _training(self, sentences: Sentences, gold: Constraints) -> WindowTraining:
        model, state = self.start, self.start.state
        problem = Problem(
            sentences,
            gold,
            state["parts"],
            model.templates,
            state["lang"],
            state["lexicons"],
            model.knowledge,
            model.forbidden,
        )
        training = model.training(problem, SETTINGS, int(self._random.integers(2**31)))
        training.emissions, training.transitions = self._emissions, self._transitions
        return training
