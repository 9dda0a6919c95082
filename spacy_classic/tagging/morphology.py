"""Morphological features, chosen after the tags.

A word's analysis, such as "Case=Nom|Number=Sing", is one of those that training had with its tags.
A log-linear model picks it. An analysis scores the sum over its fields' values, so what is learned
about a case carries over to every analysis that has it. A word that always had one analysis with
its tags needs no model, and in a language like English most words are of that kind.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features._features import Index, row_hashes
from ..features.sentences import Sentences
from ..features.templates import Attributes, attribute_names, compile_templates
from ..io.schema import Array
from ..linear import learners
from ..linear._learner import Learner
from ..linear.learners import LinearSettings
from ..linear.weights import unpack
from ..native._matrices import Matrix
from ..sequence.chain import RUN_WORDS
from ..sequence.window import parse_window_templates
from .templates import MORPHOLOGY_TEMPLATES

SETTINGS = LinearSettings(epochs=6, rate=0.3, l1=0.3, prune=0.03)
SURE_AFTER = 4  # occurrences
BATCH_WORDS = 16
ENOUGH_WORDS = 500_000


class MorphologyState(TypedDict):
    """The analyses, those that each class of tags and each sure word has, and the weights."""

    lang: str
    templates: list[str]
    analyses: list[str]
    classes: Annotated[ndarray, Array(np.uint64, None)]
    candidates: Annotated[ndarray, Array(bool, "classes", "analyses")]
    sure: Annotated[ndarray, Array(np.uint64, None)]
    answers: Annotated[ndarray, Array(np.int32, "sure", below="analyses")]
    weights: Mapping[str, Any]


class Morphology(Model):
    """Chooses the morphological analysis of each word, given its tags."""

    state: MorphologyState

    def __init__(self, state: MorphologyState) -> None:
        super().__init__(state)
        self.analyses = state["analyses"]
        self._features = MorphologyFeatures(state["templates"], state["lang"])
        values = value_table(self.analyses)
        self._values, self._weights = Matrix(values), unpack(state["weights"], value_parts(values))
        self._classes, self._sure = _index(state["classes"]), _index(state["sure"])
        self._barred = np.where(state["candidates"], np.float32(0), np.float32(-np.inf))
        # Each has one more entry, which is the answer for what it does not have.
        lone = np.where(state["candidates"].sum(axis=1) == 1, self._barred.argmax(axis=1), -1)
        self._lone, self._answers = np.append(lone, [-1]), np.append(state["answers"], [-1])

    def predict(self, sentences: Sentences) -> ndarray:
        """Return the number of each word's analysis, or -1 where its tags were never seen."""
        tags, words = tag_hashes(sentences)
        classes, answers = self._classes.find(tags), self._answers[self._sure.find(words)]
        answers = np.where(answers < 0, self._lone[classes], answers)
        is_open = (answers < 0) & (classes >= 0)
        for run, place in sentences.runs(RUN_WORDS):
            if len(keys := self._features.keys(run, wanted := is_open[place])):
                scores = self._barred.take(classes[place][wanted], axis=0)
                scores += self._values.multiply(self._weights.scores(keys))
                answers[place][wanted] = scores.argmax(axis=1)
        return answers


class HasMorphology:
    """A tagger's model, whose state has that of a Morphology, or None."""

    state: Any

    @cached_property
    def morphology(self) -> Morphology | None:
        """What chooses the features, if the training data had any."""
        return Morphology(state) if (state := self.state["morphology"]) else None


def fit_morphology(
    sentences: Sentences, *, lang: str, seed: int, title: str
) -> MorphologyState | None:
    """Learn from the columns TAG, POS and MORPH. None if no word has a feature."""
    sentences = _annotated(sentences)
    known = np.flatnonzero(sentences.columns["MORPH"])
    ids, gold = np.unique(sentences.columns["MORPH"][known], return_inverse=True)
    if not set(analyses := sentences.spell(ids)) - {"_"}:
        return None
    tags, words = (keys[known] for keys in tag_hashes(sentences))
    classes, class_of = np.unique(tags, return_inverse=True)
    candidates = np.zeros((len(classes), len(ids)), bool)
    candidates[class_of, gold] = True
    is_open = candidates.sum(axis=1)[class_of] > 1
    types, firsts, type_of, counts = np.unique(words, True, True, True)
    is_steady = np.bincount(type_of, gold != gold[firsts][type_of]) == 0
    sure = np.flatnonzero(is_steady & (counts >= SURE_AFTER) & is_open[firsts])

    values = value_table(analyses)
    learner, random = Learner(value_parts(values)), np.random.default_rng(seed)
    keys = MorphologyFeatures(list(MORPHOLOGY_TEMPLATES), lang).keys(sentences)[known]
    # The sure words teach their endings too, but once each is enough.
    examples = np.union1d(np.flatnonzero(is_open & ~np.isin(type_of, sure)), firsts[sure])

    def sweep(epoch: int | None) -> float:
        order = random.permutation(examples)
        for batch in np.array_split(order, len(order) // BATCH_WORDS + 1) if len(order) else ():
            softmax_step(learner, keys[batch], values, candidates[class_of[batch]], gold[batch])
        return 0.0

    learners.fit([learner], sweep, SETTINGS, f"{title}, morphology")
    return {
        "lang": lang,
        "templates": list(MORPHOLOGY_TEMPLATES),
        "analyses": analyses,
        "classes": classes,
        "candidates": candidates,
        "sure": types[sure],
        "answers": gold[firsts[sure]].astype(np.int32),
        "weights": learners.finish(learner, SETTINGS),
    }


def _annotated(sentences: Sentences) -> Sentences:
    """The sentences that have features: all that are gold, and silver up to ENOUGH_WORDS."""
    before = np.append([0], np.cumsum(sentences.columns["MORPH"] != 0))[sentences.offsets]
    is_gold = np.arange(len(sentences)) < len(sentences) - sentences.n_silver
    chosen = (np.diff(before) > 0) & (is_gold | (before[:-1] < ENOUGH_WORDS))
    return sentences.select(np.flatnonzero(chosen))[0]


def softmax_step(
    learner: Learner, keys: ndarray, values: ndarray, candidates: ndarray, gold: ndarray
) -> float:
    """Follow the gradient of a softmax over each word's candidates, and return the loss."""
    scores = np.where(candidates, learner.scores(keys) @ values, -1e9)
    gradient = np.exp(scores - scores.max(axis=1, keepdims=True))
    gradient /= gradient.sum(axis=1, keepdims=True)
    loss = -np.log(gradient[np.arange(len(gold)), gold].clip(min=1e-30)).sum()
    gradient[np.arange(len(gold)), gold] -= 1
    learner.update(keys, gradient @ values.T)
    return float(loss)


class MorphologyFeatures:
    """The templates of the morphology model, compiled."""

    def __init__(self, texts: list[str], lang: str) -> None:
        templates = parse_window_templates(texts, ())
        self._attributes = Attributes(attribute_names(templates), lang)
        self._compiled = compile_templates(templates, self._attributes.names, int)

    def keys(self, sentences: Sentences, wanted: ndarray | None = None) -> ndarray:
        """Return the feature keys of each word, or each in a mask, as uint32[words, templates]."""
        values = self._attributes.values(sentences)
        return self._compiled.window_keys(values, sentences.offsets, wanted)


def tag_hashes(sentences: Sentences) -> tuple[ndarray, ndarray]:
    """Return a hash of each word's tags, and of the word with them."""
    tags = row_hashes([sentences.columns["TAG"], sentences.columns["POS"]])
    return tags, row_hashes([tags, sentences.words])


def value_table(analyses: list[str]) -> ndarray:
    """Return float32[values, analyses]: 1 where an analysis has a value such as "Case=Nom"."""
    values = {value: i for i, value in enumerate(value_names(analyses))}
    table = np.zeros((len(values), len(analyses)), np.float32)
    for i, analysis in enumerate(analyses):
        table[[values[value] for value in analysis.split("|")], i] = 1
    return table


def value_names(analyses: list[str]) -> list[str]:
    """Return the values that occur in some analyses, such as "Case=Nom", in order."""
    return sorted({*"|".join(analyses).split("|")})


def value_parts(values: ndarray) -> ndarray:
    """Return the label parts that give each row of a value table one output."""
    return np.arange(len(values), dtype=np.int32)[None]


def _index(keys: ndarray) -> Index:
    index = Index(len(keys))
    index.extend(keys)
    return index
