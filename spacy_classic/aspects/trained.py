"""Aspects learned from labelled ones: a CRF finds them, and a classifier gives their polarities."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..io.storage import State
from ..lexical import restore_knowledge
from ..sentiment import SentimentModel
from ..spans import TermFinder
from .polarity import WINDOW, AspectContext, FeatureValues, PolarityModel, aspect_features

CLUSTER_LEVELS = (2, 3)


class ContextReader:
    def __init__(self, state: State) -> None:
        self._lang, self._sentiment = state["finder"]["lang"], SentimentModel(state["sentiment"])
        self._knowledge = restore_knowledge(state["finder"]["knowledge"], self._lang)
        self._names: dict[tuple[int, int], str] = {}
        self._cache = WordCache(self._describe)

    def features(
        self, sentences: Sentences, starts: ndarray, ends: ndarray
    ) -> Iterator[FeatureValues]:
        """Those of the aspects that are these runs of words."""
        found = self._sentiment.weigh(sentences)
        rows, tables = self._cache.lookup(sentences.words, sentences.strings)
        words, clusters = (table[rows].tolist() for table in tables)
        columns = [
            words,
            clusters,
            *(a.tolist() for a in (found.weights, found.breaks, found.negated)),
        ]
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
            self._names[level, number] = self._knowledge.spell(
                f"cluster{level + 1}", number + 2
            ) + "'" * (3 - level)
        return self._names[level, number]


class TrainedAspects(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.finder, self.polarity = TermFinder(state["finder"]), PolarityModel(state["polarity"])
        self.reader = ContextReader(state)
