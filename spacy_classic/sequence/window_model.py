"""What the CRF and the MEMM share: emissions that are linear in the features of a window.

Templates may read lexicons that are learned from the labels, such as the tags that a word can
have. In training, each tenth of the data sees the lexicons of the other nine, so that the
weights learn how far to trust them on new text.

Weights are stored by their features' hashes. Only the strongest of each label keep their names.
"""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, TypedDict

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features._features import Index, window_keys
from ..features.sentences import Sentences
from ..features.templates import (
    TOKEN_ATTRIBUTES,
    Attributes,
    Lexicons,
    Template,
    attribute_names,
    compile_templates,
    from_token,
    template_text,
)
from ..io.schema import Array, Rule
from ..io.storage import State
from ..lexical import WordKnowledge
from ..linear import learners
from ..linear._weights import Learner, Weights
from ..linear.learners import LinearSettings
from ..linear.weights import strongest_keys, unpack
from .chain import RUN_WORDS, STRONGEST, LinearChain
from .lattice import MAX_LABELS, Constraints
from .window import BAG, FeatureNames, WindowScorer, bag_keys, parse_window_templates

LEXICON_FOLDS = 10
BATCH_WORDS = 200  # words between two looks at the weights, in online learning
MIN_BATCHES = 50  # in an epoch, so that a small corpus takes enough steps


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
        compiled = compile_templates(self.templates, self._attributes.names, int)
        keys = window_keys(values, sentence.offsets, *compiled)[t]
        if BAG in sentence.columns:
            keys = np.append(keys, bag_keys(sentence.columns[BAG][t : t + 1]))
        names = FeatureNames(self.templates, self._attributes, sentence, values)
        return [names.name(t, f) for f in range(len(keys))], self._weights.scores(keys[:, None])

    def strongest(self, label: int) -> list[tuple[str, float]]:
        weights = self._weights.scores(self.state["named_keys"][:, None].copy())[:, label]
        best = np.argsort(-weights, kind="stable")[:STRONGEST]
        return [(self.state["names"][i], float(weights[i])) for i in best if weights[i] > 0]


class WindowTraining(ABC):
    """The data and the weights of a model while it learns. A subclass supplies the gradient."""

    transitions: Learner

    def __init__(self, problem: Problem, settings: LinearSettings, seed: int) -> None:
        self.problem, self.settings = problem, settings
        self.emissions = Learner(problem.parts)
        self._random = np.random.default_rng(seed)
        sentences, self._lexicons = problem.sentences, problem.lexicons()
        used = attribute_names(problem.templates)
        self._attributes = Attributes(used, problem.lang, self._lexicons, problem.knowledge)
        self._compiled = compile_templates(problem.templates, self._attributes.names, int)
        self._values = self._attributes.values(sentences)
        self._bags = bag_keys(sentences.columns[BAG]) if BAG in sentences.columns else None
        self._lexicon_values = {v for lexicon in self._lexicons.values() for v in lexicon.values()}
        columns = [self._attributes.names.index(name) for name in self._lexicons]
        is_learned = columns and callable(problem.learn_lexicons)
        for rest, indices in sentences.folds(LEXICON_FOLDS) if is_learned else ():
            lexicons = problem.select(rest).lexicons()
            self._lexicon_values.update(*(lexicon.values() for lexicon in lexicons.values()))
            fold, words = sentences.select(indices)
            unseen = Attributes(list(self._lexicons), problem.lang, lexicons)
            self._values[words[:, None], columns] = unseen.values(fold)

    @abstractmethod
    def step(self, keys: ndarray, words: ndarray, offsets: ndarray, *, exact: bool) -> float:
        """Update the weights on the sentences of these words, and return their loss."""

    def fit(self, title: str) -> WindowState:
        """Learn the weights, and return the model's state."""
        learners.fit([self.emissions, self.transitions], self.sweep, self.settings, title)
        emissions = learners.finish(self.emissions, self.settings)
        names = self.names(strongest_keys(emissions, self.problem.parts, STRONGEST))
        return {
            "templates": [template_text(t) for t in self.problem.templates if t],
            "lang": self.problem.lang,
            "parts": self.problem.parts,
            "lexicons": self._lexicons,
            "emissions": emissions,
            "transitions": learners.finish(self.transitions, self.settings, dropped_out=False),
            "named_keys": np.array(list(names), np.uint32),
            "names": list(names.values()),
        }

    def sweep(self, epoch: int | None) -> float:
        """Go once through the data and return the loss: shuffled in an epoch, exactly for None."""
        order, size = np.arange(len(self.problem.sentences)), RUN_WORDS
        if epoch is not None:
            self._random.shuffle(order)
            size = min(BATCH_WORDS, len(self._values) // MIN_BATCHES + 1)
        shuffled, positions = self.problem.sentences.select(order)
        loss = 0.0
        for batch, place in shuffled.runs(size):
            keys = self._keys(positions[place], batch.offsets)
            if epoch is not None and self.settings.algorithm != "lbfgs":
                keys *= self._random.random(keys.shape, np.float32) >= self.settings.dropout
            loss += self.step(keys, positions[place], batch.offsets, exact=epoch is None)
        return loss

    def _keys(self, words: ndarray | slice, offsets: ndarray) -> ndarray:
        keys = window_keys(self._values[words], offsets, *self._compiled)
        return keys if self._bags is None else np.hstack([keys, self._bags[words]])

    def names(self, wanted: ndarray) -> dict[int, str]:
        """Spell out the feature of each of these keys that occurs in the data."""
        sentences, index = self.problem.sentences, Index(len(wanted))
        index.extend(wanted.astype(np.uint64))
        found = np.full((len(wanted) + 1, 2), -1)
        for run, place in sentences.runs(RUN_WORDS):
            keys = self._keys(place, run.offsets)
            rows = index.find(keys.ravel().astype(np.uint64)).reshape(keys.shape)
            words, features = np.nonzero((rows >= 0) & (found[rows, 0] < 0))
            found[rows[words, features]] = np.column_stack([words + place.start, features])
        names = FeatureNames(
            self.problem.templates, self._attributes, sentences, self._values, self._lexicon_values
        )
        places = zip(wanted.tolist(), found.tolist(), strict=False)
        return {key: names.name(word, feature) for key, (word, feature) in places if word >= 0}


def usual_labels(counts: Iterable[tuple[str, str, int]], share: float, lang: str) -> dict[str, str]:
    """From (word, label, count), make a lexicon of the labels that have this share of each word."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for word, label, count in counts:
        seen[spelling.fold(word, lang)][label] += count
    return {
        word: " ".join(sorted(label for label, n in labels.items() if n >= share * labels.total()))
        for word, labels in sorted(seen.items())
    }


def state_weights(transitions: Weights, n_states: int) -> ndarray:
    """Return transitions as a table. They are weights whose one feature is the state."""
    return transitions.scores(state_keys(n_states))


def state_keys(n_states: int) -> ndarray:
    """Return the feature key of each of so many states, as uint32[states, 1]."""
    return np.arange(1, n_states + 1, dtype=np.uint32)[:, None]
