"""What the linear and the neural parser share: their actions, and the search through them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError, check_choice
from ..io import checks
from ..io.storage import State
from ._machine import Machine
from ._search import Search
from .crossing import LIFTED, Lowering, projectivize
from .systems import SYSTEMS, Arcs, kernel_heads, list_actions, word_heads

MAX_BEAM = 1024
SPREAD = 4.0  # in parsing and training, a sequence that is this far behind leaves the beam


class Parses(NamedTuple):
    """The k best of each sentence. Where there are fewer, the scores are -inf."""

    trees: list[Arcs]
    scores: ndarray  # [k, sentences]
    actions: ndarray  # [k, 2 * words], each sentence's from twice its offset on


class Transitions(Model):
    """`names` are the relations that actions make, and `relations` those that trees end up with."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.system: str = state["system"]
        checks.types(state, relations=list[str])
        self.actions = checks.array(state, "actions", np.int32, None, 2)
        self.names, (moves, relations) = state["relations"], self.actions.T
        is_sound = set(moves) == set(list_actions(self.system)[:, 0]) and moves[0] == 0
        checks.fits(is_sound and self.system in SYSTEMS, "actions", "system")
        checks.within(relations, "actions", 0, len(self.names))
        self._lower = Lowering(self.names)
        self.relations = self._lower.relations

    def arguments(self, offsets: ndarray, gold: Arcs) -> tuple:
        """What any machine takes first."""
        heads, relations = kernel_heads(gold.heads, offsets), gold.relations.astype(np.int32)
        return SYSTEMS.index(self.system), self.actions, offsets, heads, relations

    def search(
        self, machine: Machine, offsets: ndarray, given: Arcs, beam: int, k: int, spread: float
    ) -> Parses:
        """Parse, keeping the given arcs as far as the transition system can."""
        check_beam(beam)
        heads, relations, scores, actions = Search(machine, beam, spread).parse(k)
        trees = map(Arcs, word_heads(heads, offsets), relations)
        return Parses([self._lower(t, offsets, given.heads >= 0) for t in trees], scores, actions)


def fit_transitions(
    system: str, gold: Arcs, relations: Sequence[str], offsets: ndarray
) -> tuple[State, Arcs]:
    """The state of the Transitions that some trees need, and the trees as these build them."""
    check_relations(relations)
    gold, names = projectivize(gold, relations, offsets)
    return {"system": system, "relations": names, "actions": list_actions(system, gold)}, gold


def join_parses(parts: Sequence[Parses]) -> Parses:
    """Those of several runs of sentences, end to end."""
    starts = np.cumsum([0, *(len(part.trees[0].heads) for part in parts)])
    trees = [
        Arcs(
            np.concatenate([tree.heads + start for tree, start in zip(own, starts, strict=False)]),
            np.concatenate([tree.relations for tree in own]),
        )
        for own in zip(*(part.trees for part in parts), strict=True)
    ]
    return Parses(
        trees, np.hstack([part.scores for part in parts]), np.hstack([p.actions for p in parts])
    )


def check_relations(relations: Sequence[str]) -> None:
    if marked := [name for name in relations if LIFTED in name]:
        raise ClassicError(f"The relation {marked[0]!r} has a {LIFTED}, which marks a lifted arc.")


def check_beam(width: int) -> None:
    if not 1 <= width <= MAX_BEAM:
        raise ClassicError(f"beam is {width}, but must be from 1 to {MAX_BEAM:,}.")


def check_system(system: str) -> None:
    check_choice("system", system, SYSTEMS)


def explored(system: str, share: float) -> float:
    """A static oracle knows nothing of the states after a mistake."""
    return 0.0 if system == "arc-standard" else share
