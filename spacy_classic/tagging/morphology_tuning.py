"""Fine-tuning the choice of morphological features, with new analyses."""

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..linear._learner import Learner
from ..linear.weights import pack, relabel, resume
from .morphology import (
    BATCH_WORDS,
    SETTINGS,
    MorphologyFeatures,
    MorphologyState,
    softmax_step,
    tag_hashes,
    value_names,
    value_parts,
    value_table,
)
from .templates import MORPHOLOGY_TEMPLATES


class MorphologyTuner:
    """Learns further, from the state of a Morphology or from None. Analyses are only ever added."""

    def __init__(self, state: MorphologyState | None, lang: str) -> None:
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
        tags, words = (keys[known].tolist() for keys in tag_hashes(sentences))
        for tag, word, analysis in zip(tags, words, gold.tolist(), strict=True):
            self._candidates.setdefault(tag, set()).add(analysis)
            if self._sure.get(word, analysis) != analysis:
                del self._sure[word]
        keys, candidates = self._features.keys(sentences)[known], self._candidate_table(tags)
        return sum(
            softmax_step(learner, keys[batch], self._values, candidates[batch], gold[batch])
            for batch in np.array_split(np.arange(len(gold)), len(gold) // BATCH_WORDS + 1)
        )

    def state(self) -> MorphologyState | None:
        """Return the state with all that has been learned so far."""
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
        self._features = MorphologyFeatures(self._templates, self._lang)
        self._analyses: list[str] = list(dict.fromkeys([*(old["analyses"] if old else ()), *given]))
        self._values = value_table(self._analyses)
        self._candidates: dict[int, set[int]] = {}
        self._sure: dict[int, int] = {}
        parts = value_parts(self._values)
        weights = pack(Learner(parts), averaged=False)
        if old:
            for tag, row in zip(old["classes"].tolist(), old["candidates"], strict=True):
                self._candidates[tag] = set(np.flatnonzero(row).tolist())
            self._sure = dict(zip(old["sure"].tolist(), old["answers"].tolist(), strict=True))
            places = np.searchsorted(value_names(self._analyses), value_names(old["analyses"]))
            weights = relabel(old["weights"], np.arange(len(places)), places)
        self._learner = resume(weights, parts, SETTINGS.rate)
        return self._learner

    def _candidate_table(self, tags: list[int]) -> ndarray:
        table = np.zeros((len(tags), len(self._analyses)), bool)
        for row, tag in zip(table, tags, strict=True):
            row[list(self._candidates[tag])] = True
        return table
