"""Morphological features, chosen after the tags.

A word's analysis, such as "Case=Nom|Number=Sing", is one of those that training had with its tags.
A log-linear model picks it. An analysis scores the sum over its fields' values, so what is learned
about a case carries over to every analysis that has it. A word that always had one analysis with
its tags needs no model, and in a language like English most words are of that kind.
"""

from functools import cached_property

import numpy as np
from numpy import ndarray

from ..core import checks, learners
from ..core._features import Index, window_keys
from ..core._weights import Learner
from ..core.learners import LinearSettings
from ..core.sentences import Sentences, row_hashes
from ..core.storage import State
from ..core.templates import Attributes, attribute_names, compile_templates
from ..core.weights import unpack
from ..core.window import parse_window_templates
from .templates import MORPHOLOGY_TEMPLATES

SETTINGS = LinearSettings(epochs=6, rate=0.3, l1=0.3, prune=0.03)
SURE_AFTER = 4  # occurrences
BATCH_WORDS = 16
RUN_WORDS = 2000


class Morphology:
    def __init__(self, state: State) -> None:
        checks.types(state, lang=str, analyses=list[str])
        self.analyses: list[str] = state["analyses"]
        classes, sure = (checks.array(state, name, np.uint64, None) for name in ("classes", "sure"))
        checks.array(state, "candidates", bool, len(classes), len(self.analyses))
        checks.array(state, "answers", np.int32, len(sure), below=len(self.analyses))
        self._features = _Features(state["templates"], state["lang"])
        self._values = _value_table(self.analyses)
        self._weights = unpack(state["weights"], _parts(self._values))
        self._classes, self._sure = _index(classes), _index(sure)
        self._barred = np.where(state["candidates"], np.float32(0), np.float32(-np.inf))
        # Each has one more entry, which is the answer for what it does not have.
        lone = np.where(state["candidates"].sum(axis=1) == 1, self._barred.argmax(axis=1), -1)
        self._lone, self._answers = np.append(lone, -1), np.append(state["answers"], -1)

    def predict(self, sentences: Sentences) -> ndarray:
        """The number of each word's analysis, or -1 where its tags were never seen."""
        tags, words = _keys(sentences)
        classes, answers = self._classes.find(tags), self._answers[self._sure.find(words)]
        answers = np.where(answers < 0, self._lone[classes], answers)
        for run, place in sentences.runs(RUN_WORDS):
            if len(open := np.flatnonzero((answers[place] < 0) & (classes[place] >= 0))):
                scores = self._weights.scores(self._features.keys(run)[open]) @ self._values
                answers[place][open] = (scores + self._barred[classes[place][open]]).argmax(axis=1)
        return answers


class HasMorphology:
    """For a tagger's model, whose state has that of a Morphology, or None."""

    state: State

    @cached_property
    def morphology(self) -> Morphology | None:
        return Morphology(own) if (own := self.state["morphology"]) else None


def fit_morphology(sentences: Sentences, *, lang: str, seed: int, title: str) -> State | None:
    """Learn from the columns TAG, POS and MORPH. None if no word has a feature."""
    known = np.flatnonzero(sentences.columns["MORPH"])
    ids, gold = np.unique(sentences.columns["MORPH"][known], return_inverse=True)
    if not set(analyses := sentences.spell(ids)) - {"_"}:
        return None
    tags, words = (keys[known] for keys in _keys(sentences))
    classes, class_of = np.unique(tags, return_inverse=True)
    candidates = np.zeros((len(classes), len(ids)), bool)
    candidates[class_of, gold] = True
    is_open = candidates.sum(axis=1)[class_of] > 1
    types, firsts, type_of, counts = np.unique(words, True, True, True)
    is_steady = np.bincount(type_of, gold != gold[firsts][type_of]) == 0
    sure = np.flatnonzero(is_steady & (counts >= SURE_AFTER) & is_open[firsts])

    values = _value_table(analyses)
    learner, random = Learner(_parts(values)), np.random.default_rng(seed)
    keys = _Features(list(MORPHOLOGY_TEMPLATES), lang).keys(sentences)[known]
    # The sure words teach their endings too, but once each is enough.
    examples = np.union1d(np.flatnonzero(is_open & ~np.isin(type_of, sure)), firsts[sure])

    def sweep(epoch: int | None) -> float:
        order = random.permutation(examples)
        for batch in np.array_split(order, len(order) // BATCH_WORDS + 1) if len(order) else ():
            scores = np.where(
                candidates[class_of[batch]], learner.scores(keys[batch]) @ values, -1e9
            )
            slopes = np.exp(scores - scores.max(axis=1, keepdims=True))
            slopes /= slopes.sum(axis=1, keepdims=True)
            slopes[np.arange(len(batch)), gold[batch]] -= 1
            learner.update(keys[batch], slopes @ values.T)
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


class _Features:
    def __init__(self, texts: list[str], lang: str) -> None:
        templates = parse_window_templates(texts, ())
        self._attributes = Attributes(attribute_names(templates), lang)
        self._compiled = compile_templates(templates, self._attributes.names, int)

    def keys(self, sentences: Sentences) -> ndarray:
        return window_keys(self._attributes.values(sentences), sentences.offsets, *self._compiled)


def _keys(sentences: Sentences) -> tuple[ndarray, ndarray]:
    """A hash of each word's tags, and of the word with them."""
    tags = row_hashes([sentences.columns["TAG"], sentences.columns["POS"]])
    return tags, row_hashes([tags, sentences.words])


def _value_table(analyses: list[str]) -> ndarray:
    """Return float32[values, analyses]: 1 where an analysis has a value such as "Case=Nom"."""
    values = {value: i for i, value in enumerate(sorted({*"|".join(analyses).split("|")}))}
    table = np.zeros((len(values), len(analyses)), np.float32)
    for i, analysis in enumerate(analyses):
        table[[values[value] for value in analysis.split("|")], i] = 1
    return table


def _parts(values: ndarray) -> ndarray:
    return np.arange(len(values), dtype=np.int32)[None]


def _index(keys: ndarray) -> Index:
    index = Index(len(keys))
    index.extend(keys)
    return index
