"""Morphological features, chosen after the tags.

A word's analysis, such as "Case=Nom|Number=Sing", is one of those that training had with its tags.
A log-linear model picks it. An analysis scores the sum over its fields' values, so what is learned
about a case carries over to every analysis that has it. A word that always had one analysis with
its tags needs no model, and in a language like English most words are of that kind.
"""

from functools import cached_property

import numpy as np
from numpy import ndarray

from ..features._features import Index, window_keys
from ..features.sentences import Sentences, row_hashes
from ..features.templates import Attributes, attribute_names, compile_templates
from ..io import checks
from ..io.storage import State
from ..linear import learners
from ..linear._weights import Learner
from ..linear.learners import LinearSettings
from ..linear.weights import pack, relabel, resume, unpack
from ..sequence.window import parse_window_templates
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
            _step(learner, keys[batch], values, candidates[class_of[batch]], gold[batch])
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


class MorphologyTuner:
    """Learns further, from the state of a Morphology or from None. Analyses are only ever added."""

    def __init__(self, state: State | None, lang: str) -> None:
        self._start, self._lang = state, lang
        self._learner: Learner | None = None

    def learn(self, sentences: Sentences) -> float:
        """Take steps on the columns TAG, POS and MORPH, and return the loss."""
        known = np.flatnonzero(sentences.columns["MORPH"])
        given = sentences.spell(sentences.columns["MORPH"][known])
        if self._learner is None and self._start is None and set(given) == {"_"}:
            return 0.0
        learner = self._with_analyses(given)
        numbers = {analysis: i for i, analysis in enumerate(self._analyses)}
        gold = np.array([numbers[analysis] for analysis in given])
        tags, words = (keys[known].tolist() for keys in _keys(sentences))
        for tag, word, analysis in zip(tags, words, gold.tolist(), strict=True):
            self._candidates.setdefault(tag, set()).add(analysis)
            if self._sure.get(word, analysis) != analysis:
                del self._sure[word]
        keys, candidates = self._features.keys(sentences)[known], self._candidate_table(tags)
        return sum(
            _step(learner, keys[batch], self._values, candidates[batch], gold[batch])
            for batch in np.array_split(np.arange(len(gold)), len(gold) // BATCH_WORDS + 1)
        )

    def state(self) -> State | None:
        if self._learner is None:
            return self._start
        return {
            "lang": self._lang,
            "templates": self._templates,
            "analyses": list(self._analyses),
            "classes": np.array(list(self._candidates), np.uint64),
            "candidates": self._candidate_table(list(self._candidates)),
            "sure": np.array(list(self._sure), np.uint64),
            "answers": np.array(list(self._sure.values()), np.int32),
            "weights": pack(self._learner, averaged=False),
        }

    def _with_analyses(self, given: list[str]) -> Learner:
        """Set the learner up, on first use and whenever an analysis is new."""
        if self._learner is not None and set(given) <= set(self._analyses):
            return self._learner
        old = self.state()
        self._templates: list[str] = old["templates"] if old else list(MORPHOLOGY_TEMPLATES)
        self._features = _Features(self._templates, self._lang)
        self._analyses: list[str] = list(dict.fromkeys([*(old["analyses"] if old else ()), *given]))
        self._values = _value_table(self._analyses)
        self._candidates: dict[int, set[int]] = {}
        self._sure: dict[int, int] = {}
        parts = _parts(self._values)
        weights = pack(Learner(parts), averaged=False)
        if old:
            for tag, row in zip(old["classes"].tolist(), old["candidates"], strict=True):
                self._candidates[tag] = set(np.flatnonzero(row).tolist())
            self._sure = dict(zip(old["sure"].tolist(), old["answers"].tolist(), strict=True))
            places = np.searchsorted(_value_names(self._analyses), _value_names(old["analyses"]))
            weights = relabel(old["weights"], np.arange(len(places)), places)
        self._learner = resume(weights, parts, SETTINGS.rate)
        return self._learner

    def _candidate_table(self, tags: list[int]) -> ndarray:
        table = np.zeros((len(tags), len(self._analyses)), bool)
        for row, tag in zip(table, tags, strict=True):
            row[list(self._candidates[tag])] = True
        return table


def _step(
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
    values = {value: i for i, value in enumerate(_value_names(analyses))}
    table = np.zeros((len(values), len(analyses)), np.float32)
    for i, analysis in enumerate(analyses):
        table[[values[value] for value in analysis.split("|")], i] = 1
    return table


def _value_names(analyses: list[str]) -> list[str]:
    return sorted({*"|".join(analyses).split("|")})


def _parts(values: ndarray) -> ndarray:
    return np.arange(len(values), dtype=np.int32)[None]


def _index(keys: ndarray) -> Index:
    index = Index(len(keys))
    index.extend(keys)
    return index
