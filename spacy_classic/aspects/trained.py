"""Aspects learned from labelled ones: a CRF finds them, and a classifier gives their polarities."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..lexical import restore_knowledge
from ..sentiment import SentimentModel, SentimentState
from ..spans import TermFinder
from .polarity import WINDOW, AspectContext, FeatureValues, PolarityModel, aspect_features

CLUSTER_LEVELS = (2, 3)


class ContextReader:
    """Reads the words around aspects, with a finder's word clusters and a sentiment model."""

    def __init__(self, finder: Any, sentiment: SentimentState) -> None:
        self._lang, self._sentiment = finder["lang"], SentimentModel(sentiment)
        self._knowledge = restore_knowledge(finder["knowledge"], self._lang)
        self._names: dict[tuple[int, int], str] = {}
        self._cache = WordCache(self._describe)

    def features(
        self, sentences: Sentences, starts: ndarray, ends: ndarray
    ) -> Iterator[FeatureValues]:
        """Yield the features of the aspects that are these runs of words."""
        found = self._sentiment.weigh(sentences)
        rows, tables = self._cache.lookup(sentences.words, sentences.strings)
        words, clusters = (table[rows].tolist() for table in tables)
        weights, breaks, negated = (
            a.tolist() for a in (found.weights, found.breaks, found.negated)
        )
        columns = (words, clusters, weights, breaks, negated)
        offsets = sentences.offsets.tolist()
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            s = bisect_right(offsets, start)
            first, last = (
                max(offsets[s - 1], start - WINDOW),
                max(end, min(offsets[s], end + WINDOW)),
            )
            context = AspectContext(*(column[first:last] for column in columns))
            yield aspect_features(context, start - first, end - first)

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        folded, clusters = np.empty((2, len(words)), object)
        for i, word in enumerate(words):
            folded[i] = spelling.fold(word, self._lang)
            path = self._knowledge.clusters(folded[i]) if self._knowledge else None
            clusters[i] = [
                self._cluster_name(level, path[level]) for level in CLUSTER_LEVELS if path
            ]
        return folded, clusters

    def _cluster_name(self, level: int, number: int) -> str:
        assert self._knowledge
        if (level, number) not in self._names:
            name = self._knowledge.spell(f"cluster{level + 1}", number + 2)
            self._names[level, number] = name + "'" * (3 - level)
        return self._names[level, number]


class TrainedState(TypedDict):
    """The states of a TermFinder, a SentimentModel and a PolarityModel."""

    finder: Any
    sentiment: Any
    polarity: Any


class TrainedAspects(Model):
    """The CRF that finds aspects, and the classifier of their polarity with its features."""

    state: TrainedState

    def __init__(self, state: TrainedState) -> None:
        super().__init__(state)
        self.finder, self.polarity = TermFinder(state["finder"]), PolarityModel(state["polarity"])
        self.reader = ContextReader(state["finder"], state["sentiment"])
