"""What the CRF and the MEMM share: emissions that are linear in the features of a window.

Weights are stored by their features' hashes. Only the strongest of each label keep their names.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypedDict

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.sentences import Sentences
from ..features.templates import (
    TOKEN_ATTRIBUTES,
    Attributes,
    Lexicons,
    Template,
    attribute_names,
    compile_templates,
    from_token,
)
from ..io.schema import Array, Rule
from ..io.storage import State
from ..lexical import WordKnowledge
from ..linear._weights import Weights
from ..linear.learners import LinearSettings
from ..linear.weights import unpack
from .chain import STRONGEST, LinearChain
from .lattice import MAX_LABELS, Constraints
from .window import BAG, FeatureNames, WindowScorer, bag_keys, distance, parse_window_templates

if TYPE_CHECKING:
    from .window_training import WindowTraining

WORDS_FOR_A_COUNT = 3_000_000


@dataclass(frozen=True)
class WindowSettings(LinearSettings):
    """The settings of a window model, whose `templates` are like "lower[-1] suffix3[0]"."""

    templates: Sequence[str] = ()
    model_attributes: ClassVar[tuple[str, ...]] = ()  # those that this kind of model adds

    def check(self) -> None:
        super().check()
        self.parsed()

    def parsed(self) -> list[Template]:
        """Return the templates, parsed."""
        return parse_window_templates(self.templates, self.model_attributes)

    @property
    def columns(self) -> tuple[str, ...]:
        """The attributes that the templates need on the tokens."""
        return tuple(filter(from_token, attribute_names(self.parsed())))


@dataclass(frozen=True)
class Problem:
    """What a model is to learn: labels with these parts (see `label_parts`), from templates.

    In fine-tuning, the lexicons are given, in place of the function that would learn them.
    """

    sentences: Sentences
    gold: Constraints
    parts: ndarray
    templates: Sequence[Template]
    lang: str
    learn_lexicons: Callable[[Sentences, Constraints], Lexicons] | Lexicons | None = None
    knowledge: WordKnowledge | None = None
    forbidden: ndarray | None = None  # bool[labels + 1, labels + 1], as the lattice's transitions

    def select(self, chosen: ndarray) -> "Problem":
        """Return the same problem on the sentences with these indices."""
        sentences, words = self.sentences.select(chosen)
        return replace(self, sentences=sentences, gold=self.gold.select(words))

    def lexicons(self) -> Lexicons:
        """Return the lexicons that the templates read, which are learned unless they were given."""
        if not callable(self.learn_lexicons):
            return self.learn_lexicons or {}
        used = attribute_names(self.templates)
        learned = self.learn_lexicons(self.sentences, self.gold)
        return {name: lexicon for name, lexicon in learned.items() if name in used}


class WindowState(TypedDict):
    """The templates, the lexicons that they read, the weights, and the strongest ones' names."""

    lang: str
    templates: list[str]
    lexicons: Lexicons
    parts: Annotated[
        ndarray,
        Array(np.int32, None, None),
        Rule(lambda state: state["parts"].shape[1] <= MAX_LABELS, "has too many labels"),
    ]
    emissions: Mapping[str, Any]
    transitions: Mapping[str, Any]
    names: list[str]
    named_keys: Annotated[ndarray, Array(np.uint32, "names")]


class WindowModel(LinearChain):
    """A chain whose emissions are linear in the features that its templates give."""

    state: WindowState
    transition_parts: ndarray
    forbidden: ndarray | None = None

    def __init__(self, state: WindowState, knowledge: WordKnowledge | None = None) -> None:
        super().__init__(state)
        self.templates = parse_window_templates(state["templates"], None)
        self.attribute_names = names = attribute_names(self.templates)
        self._attributes = Attributes(names, state["lang"], state["lexicons"], knowledge)
        self.columns = tuple(self._attributes.of_token)
        self.knowledge = knowledge
        self._weights = unpack(state["emissions"], state["parts"])
        self._scorer = WindowScorer(self.templates, self._weights, self._attributes)

    @abstractmethod
    def training(self, problem: Problem, settings: LinearSettings, seed: int) -> "WindowTraining":
        """Return what computes the gradient for this kind of model."""

    @abstractmethod
    def widened(self, parts: ndarray) -> State:
        """Return the state of the transitions once labels are added after the present ones."""

    def whole_state(self) -> State:
        kept = self.knowledge and self.knowledge.for_attributes(self.attribute_names)
        return {**self.state, "knowledge": kept}

    def check_columns(self, *added: str) -> None:
        """Raise a ValueError if the templates read a column that is not a token's, nor `added`."""
        if not set(self.columns) <= {*TOKEN_ATTRIBUTES, *added}:
            raise ValueError("its templates do not fit its inputs")

    def emissions(self, sentences: Sentences) -> ndarray:
        return self._scorer.scores(sentences)

    def evidence(self, sentence: Sentences, t: int) -> tuple[list[str], ndarray]:
        values = self._attributes.values(sentence)
        compiled = compile_templates(self.templates, self._attributes.names, distance)
        keys = compiled.window_keys(values, sentence.offsets)[t]
        if BAG in sentence.columns:
            keys = np.append(keys, bag_keys(sentence.columns[BAG][t : t + 1]))
        names = FeatureNames(self.templates, self._attributes, sentence, values.__getitem__)
        return [names.name(t, f) for f in range(len(keys))], self._weights.scores(keys[:, None])

    def strongest(self, label: int) -> list[tuple[str, float]]:
        weights = self._weights.scores(self.state["named_keys"][:, None].copy())[:, label]
        best = np.argsort(-weights, kind="stable")[:STRONGEST]
        return [(self.state["names"][i], float(weights[i])) for i in best if weights[i] > 0]


def usual_labels(counts: Iterable[tuple[str, str, int]], share: float, lang: str) -> dict[str, str]:
    """From (word, label, count), make a lexicon of the labels that have this share of each word.

    A word needs one occurrence more for every WORDS_FOR_A_COUNT, which keeps the lexicon small.
    """
    totals: dict[str, int] = defaultdict(int)
    seen: dict[tuple[str, str], int] = defaultdict(int)
    for word, label, count in counts:
        totals[folded := spelling.fold(word, lang)] += count
        seen[folded, label] += count
    least = 1 + sum(totals.values()) // WORDS_FOR_A_COUNT
    usual = [key for key, n in seen.items() if least <= (m := totals[key[0]]) and n >= share * m]
    lexicon: dict[str, str] = {}
    for word, label in sorted(usual):
        lexicon[word] = f"{lexicon[word]} {label}" if word in lexicon else label
    return lexicon


def state_weights(transitions: Weights, n_states: int) -> ndarray:
    """Return transitions as a table. They are weights whose one feature is the state."""
    return transitions.scores(state_keys(n_states))


def state_keys(n_states: int) -> ndarray:
    """Return the feature key of each of so many states, as uint32[states, 1]."""
    return np.arange(1, n_states + 1, dtype=np.uint32)[:, None]
