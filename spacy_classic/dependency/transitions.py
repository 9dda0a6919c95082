"""What the linear and the neural parser share: their actions, and the search through them."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError, check_choice
from ..io.schema import Array, Rule
from ._machine import Machine
from ._search import Search
from .crossing import LIFTED, Lowering, projectivize
from .systems import SHIFT, SYSTEMS, Arcs, kernel_heads, list_actions

MAX_BEAM = 1024
SPREAD = 4.0  # in parsing and training, a sequence that is this far behind leaves the beam
NARROW_SPREAD = 2.0  # in parsing, for a model of a large corpus, which is right more often


class Parses(NamedTuple):
    """The k best of each sentence. Where there are fewer, the scores are -inf."""

    trees: list[Arcs]
    scores: ndarray  # [k, sentences]
    actions: ndarray  # [k, 2 * words], each sentence's from twice its offset on


def _has_all_moves(state: "TransitionsState") -> bool:
    moves = state["actions"][:, 0]
    return set(moves) == set(list_actions(state["system"])[:, 0]) and moves[0] == SHIFT


def _has_known_relations(state: "TransitionsState") -> bool:
    relations = state["actions"][:, 1]
    return relations.min() >= 0 and relations.max() < len(state["relations"])


class TransitionsState(TypedDict):
    """A transition system and its actions, each of which is a move and a relation's number."""

    system: Annotated[str, Rule(lambda state: state["system"] in SYSTEMS, "is not known")]
    relations: list[str]
    actions: Annotated[
        ndarray,
        Array(np.int32, None, 2),
        Rule(_has_all_moves, "does not fit its system"),
        Rule(_has_known_relations, "has a value out of range"),
    ]
    spread: NotRequired[Annotated[float, Rule(lambda state: state["spread"] > 0, "is too low")]]


class Transitions(Model):
    """The actions of a parser, and the search for the best sequences of them.

    `names` are the relations that actions make, and `relations` those that trees end up with.
    """

    state: TransitionsState

    def __init__(self, state: TransitionsState) -> None:
        super().__init__(state)
        self.system, self.actions, self.names = (
            state["system"],
            state["actions"],
            state["relations"],
        )
        self.spread = state.get("spread", SPREAD)
        self._lower = Lowering(self.names)
        self.relations = self._lower.relations

    def arguments(self, offsets: ndarray, gold: Arcs) -> tuple:
        """Return the arguments that every machine takes first."""
        heads, relations = kernel_heads(gold.heads, offsets), gold.relations.astype(np.int32)
        return SYSTEMS.index(self.system), self.actions, offsets, heads, relations

    def search(
        self, machine: Machine, offsets: ndarray, given: Arcs, beam: int, k: int, spread: float
    ) -> Parses:
        """Parse, keeping the given arcs as far as the transition system can."""
        check_beam(beam)
        heads, relations, scores, actions = Search(machine, beam, spread).parse(k)
        trees = map(Arcs, heads, relations)
        return Parses([self._lower(t, offsets, given.heads >= 0) for t in trees], scores, actions)


def fit_transitions(
    system: str, gold: Arcs, relations: Sequence[str], offsets: ndarray
) -> tuple[TransitionsState, Arcs]:
    """Return the state of the Transitions that some trees need, and the trees made projective."""
    check_relations(relations)
    gold, names = projectivize(gold, relations, offsets)
    return {"system": system, "relations": names, "actions": list_actions(system, gold)}, gold


def join_parses(parts: Sequence[Parses]) -> Parses:
    """Return the parses of several runs of sentences, end to end."""
    starts = np.cumsum([0, *(len(part.trees[0].heads) for part in parts)])
    trees = [
        Arcs(
            np.concatenate(
                [tree.heads + start for tree, start in zip(pieces, starts, strict=False)]
            ),
            np.concatenate([tree.relations for tree in pieces]),
        )
        for pieces in zip(*(part.trees for part in parts), strict=True)
    ]
    return Parses(
        trees, np.hstack([part.scores for part in parts]), np.hstack([p.actions for p in parts])
    )


def check_relations(relations: Sequence[str]) -> None:
    """Refuse a relation whose name has the mark of a lifted arc."""
    if marked := [name for name in relations if LIFTED in name]:
        raise ClassicError(f"The relation {marked[0]!r} has a {LIFTED}, which marks a lifted arc.")


def check_beam(width: int) -> None:
    """Refuse a beam width that is out of range."""
    if not 1 <= width <= MAX_BEAM:
        raise ClassicError(f"beam is {width}, but must be from 1 to {MAX_BEAM:,}.")


def check_system(system: str) -> None:
    """Refuse a transition system that is not known."""
    check_choice("system", system, SYSTEMS)


def explored(system: str, share: float) -> float:
    """Return the share of steps that follow the model: none where the oracle is static."""
    return 0.0 if system == "arc-standard" else share
