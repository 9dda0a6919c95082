"""Fine-tuning the linear parser, with new relations. It has both of the losses of linear.py."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..core.tuning import Tuner
from ..features.sentences import Sentences
from ..io.storage import State
from ..linear.weights import pack, relabel, resume
from ._search import Search
from .crossing import projectivize_as
from .linear import LinearParser, ParserSettings, action_parts, machine_maker
from .systems import Arcs, list_actions
from .transitions import SPREAD, check_relations, explored

SETTINGS = ParserSettings(rate=0.2, dropout=0.0)
# A new relation starts far behind the one that the model would choose, and steps that are small
# enough to forget nothing would take too long. So its first sentences are repeated.
REPEATS, BUDGET = 15, 900  # for each sentence, and for each relation in all


class ParserTuner(Tuner[LinearParser]):
    """Teaches a fitted linear parser further trees, and new relations."""

    def __init__(self, start: LinearParser) -> None:
        super().__init__(start)
        self._random = np.random.default_rng(0)
        self._budgets: dict[int, int] = {}  # the repeats that each new relation has left

    def restart(self, start: LinearParser) -> None:
        super().restart(start)
        self._learner = resume(start.state["weights"], action_parts(start.actions), SETTINGS.rate)

    def learn(self, sentences: Sentences, gold: Arcs, relations: Sequence[str]) -> float:
        """Learn trees that number these relations, the model's first, and return the loss."""
        check_relations(relations)
        n_old = len(self.start.relations)
        names = [*relations, *self.start.names[n_old:]]  # the marked ones stay last
        gold = projectivize_as(gold, names, sentences.offsets)
        self._add_actions(gold, names, n_old, len(relations) - n_old)
        self._budgets |= dict.fromkeys(range(n_old, len(relations)), BUDGET)
        model = self.start
        machine = machine_maker(model, self._learner, model.features, sentences, gold)()
        search = Search(machine, SETTINGS.training_beam, SPREAD)
        search.learn(
            self._random.permutation(self._repeated(gold, sentences)),
            perceptron=False,
            dropout=SETTINGS.dropout,
            explore=explored(model.system, SETTINGS.explore),
            seed=int(self._random.integers(2**63)),
        )
        self.mark_changed()
        return search.loss

    def changes(self) -> State:
        return {"weights": pack(self._learner, averaged=False)}

    def _repeated(self, gold: Arcs, sentences: Sentences) -> ndarray:
        """The number of each sentence, as many times as it is to be learned."""
        times, offsets = np.full(len(sentences), self.repeats(sentences)), sentences.offsets
        for relation, budget in self._budgets.items():
            words = np.flatnonzero(gold.relations == relation)
            chosen = np.unique(offsets.searchsorted(words, side="right") - 1)[: budget // REPEATS]
            times[chosen] = REPEATS
            self._budgets[relation] -= REPEATS * len(chosen)
        return np.arange(len(times)).repeat(times)

    def _add_actions(self, gold: Arcs, names: list[str], n_old: int, n_new: int) -> None:
        old = self.start.actions.copy()
        old[old[:, 1] >= n_old, 1] += n_new
        actions = np.unique(np.vstack([old, list_actions(self.start.system, gold)]), axis=0)
        if len(actions) > len(old) or n_new:
            model, listed = self.model, actions.tolist()
            places = [*map(listed.index, old.tolist()), len(actions)]  # the last is the value
            parts = action_parts(model.actions), action_parts(actions)[:, places]
            weights = relabel(model.state["weights"], *parts)
            state = model.state | {"relations": names, "actions": actions, "weights": weights}
            self.restart(type(model)(state))
