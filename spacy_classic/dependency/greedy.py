"""A greedy, labelled transition parser: a linear model picks each action in turn.

An action's score has two parts, one for its move and one for the move with its relation, so
that what is learned about attaching carries over between relations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core import learners
from ..core._weights import Learner, Weights
from ..core.learners import LinearSettings
from ..core.model import Model
from ..core.sentences import Sentences
from ..core.storage import State
from ..core.templates import TOKEN_ATTRIBUTES, attribute_names
from ..core.weights import label_parts, unpack
from ..errors import ClassicError
from ._greedy import Machine
from .features import StateFeatures, parse_state_templates
from .templates import TEMPLATES

SHIFT, LEFT, RIGHT = range(3)
EPOCH_WORDS = 2000  # a tiny corpus is repeated up to this, or its weights would hardly leave 0


@dataclass(frozen=True)
class ParserSettings(LinearSettings):
    """
    templates: the features, such as "lower[s0] POS[b0]".
    explore: after the first epoch, the share of steps that follow the model, not the oracle.
    """

    templates: Sequence[str] = TEMPLATES
    explore: float = 0.9
    epochs: int = 12
    rate: float = 0.2
    l1: float = 2.0
    dropout: float = 0.08
    prune: float = 0.01

    def check(self) -> None:
        super().check()
        parse_state_templates(self.templates)
        if self.algorithm == "lbfgs":
            raise ClassicError('The parser learns as it parses, by "sgd" or "perceptron".')

    @property
    def columns(self) -> list[str]:
        names = attribute_names(parse_state_templates(self.templates))
        return [name for name in names if name in TOKEN_ATTRIBUTES]


class Arcs(NamedTuple):
    """For each word, its head's position among all the words, and its relation's number.

    A root is its own head. Either is -1 where it is not known, as is the relation of a root.
    """

    heads: ndarray
    relations: ndarray


class GreedyParser(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.relations: list[str] = state["relations"]
        self._actions = state["actions"]
        moves, relations = self._actions.T
        if set(moves) != {SHIFT, LEFT, RIGHT} or set(relations) - {*range(len(self.relations))}:
            raise ValueError("its actions do not fit its relations")
        self._features = StateFeatures(parse_state_templates(state["templates"]), state["lang"])
        self._weights = unpack(state["weights"], _parts(self._actions))
        self.columns = self._features.attributes.of_token

    def parse(self, sentences: Sentences, given: Arcs) -> Arcs:
        """Parse, keeping the given arcs as far as one projective tree can."""
        machine = _machine(self._weights, self._actions, self._features, sentences, given)
        heads, relations = machine.parse()
        starts, ends = _bounds(sentences)
        heads = heads + starts - 1
        return Arcs(np.where(heads == ends, np.arange(len(heads)), heads), relations)


def fit_parser(
    sentences: Sentences,
    gold: Arcs,
    relations: list[str],
    settings: ParserSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> State:
    templates = _usable(settings.templates, sentences)
    features = StateFeatures(parse_state_templates(templates), lang)
    moves = np.where(gold.heads > np.arange(len(gold.heads)), LEFT, RIGHT)
    seen = np.column_stack([moves, gold.relations])[gold.relations >= 0]
    actions = np.unique([(SHIFT, 0), (LEFT, 0), (RIGHT, 0), *np.unique(seen, axis=0)], axis=0)
    actions = actions.astype(np.int32)

    learner = Learner(_parts(actions))
    machine = _machine(learner, actions, features, sentences, gold)
    random = np.random.default_rng(seed)
    repeats = max(1, EPOCH_WORDS // len(sentences.words))

    def sweep(epoch: int | None) -> float:
        return machine.learn(
            random.permutation(len(sentences) * repeats) % len(sentences),
            perceptron=settings.algorithm == "perceptron",
            dropout=settings.dropout,
            explore=settings.explore if epoch else 0,
            seed=int(random.integers(2**63)),
        )

    learners.fit([learner], sweep, settings, title)
    return {
        "lang": lang,
        "templates": templates,
        "relations": relations,
        "actions": actions,
        "weights": learners.finish(learner, settings),
    }


def _usable(templates: Sequence[str], sentences: Sentences) -> list[str]:
    """Where the data lacks an attribute, let the next best thing take its place."""
    present = [name for name, column in sentences.columns.items() if column.any()]
    stand_in = next((name for name in ("POS", "TAG") if name in present), "suffix2")
    for name in sentences.columns.keys() - present:
        templates = [template.replace(f"{name}[", f"{stand_in}[") for template in templates]
    return list(templates)


def _parts(actions: ndarray) -> ndarray:
    return label_parts([(move, (move, relation)) for move, relation in actions.tolist()])


def _bounds(sentences: Sentences) -> tuple[ndarray, ndarray]:
    """Where each word's sentence starts and ends."""
    lengths = np.diff(sentences.offsets)
    return np.repeat(sentences.offsets[:-1], lengths), np.repeat(sentences.offsets[1:], lengths)


def _machine(
    weights: Weights, actions: ndarray, features: StateFeatures, sentences: Sentences, gold: Arcs
) -> Machine:
    starts, ends = _bounds(sentences)
    known = gold.heads >= 0
    if (known & ((gold.heads < starts) | (gold.heads >= ends))).any():
        raise ClassicError("A word has its head in another sentence.")
    heads = np.where(gold.heads == np.arange(len(known)), ends, gold.heads)
    return Machine(
        weights,
        actions,
        features.places,
        features.compiled,
        features.attributes.values(sentences),
        sentences.offsets,
        ((heads - starts + 1) * known).astype(np.int32),
        gold.relations.astype(np.int32),
    )
