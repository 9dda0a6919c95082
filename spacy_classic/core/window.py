"""Scores for each word of a sentence, from feature templates over the words around it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy import ndarray

from ._features import sum_window, window_keys
from ._weights import Weights
from .cache import WordCache
from .sentences import Sentences
from .templates import (
    TOKEN_ATTRIBUTES,
    Attributes,
    Lexicons,
    Template,
    attribute_names,
    compile_templates,
    parse_templates,
)


def parse_window_templates(texts: Iterable[str], lexicons: Sequence[str]) -> list[Template]:
    return parse_templates(texts, places=r"[+-]?\d{1,3}", other_attributes=lexicons)


class WindowScorer:
    """Gives what `weights.scores(keys)` would, with most of the work done once for each type.

    A template that reads the spelling of a single word adds the same to the word at a fixed
    distance wherever it occurs. Those rows are summed for each type and distance, and kept.
    Only the templates that join several words, or read the Doc, are looked up at every word.
    """

    def __init__(
        self, templates: Sequence[Template], weights: Weights, lang: str, lexicons: Lexicons
    ) -> None:
        self._weights = weights
        by_distance: dict[int, list[Template]] = {}
        joining = []
        for template in templates:
            distances = {int(atom.place) for atom in template} or {0}
            if len(distances) > 1 or any(atom.attribute in TOKEN_ATTRIBUTES for atom in template):
                joining.append(template)
            else:
                by_distance.setdefault(distances.pop(), []).append(template)
        self._attributes = Attributes(attribute_names(templates), lang, lexicons)
        names = self._attributes.names
        self._joining = compile_templates(joining, names, int)
        self._distances = np.array(list(by_distance), np.int32)
        self._groups = [
            compile_templates(group, names, lambda place: 0) for group in by_distance.values()
        ]
        self._outside = self._contributions(np.zeros((1, len(names)), np.uint32))[0]
        self._cache = WordCache(self._describe)

    def scores(self, sentences: Sentences) -> ndarray:
        """Return float32[words, labels]."""
        rows, (values, table) = self._cache.lookup(sentences.words, sentences.strings)
        totals = sum_window(table, self._outside, self._distances, rows, sentences.offsets)
        values = self._attributes.complete(values.take(rows, axis=0), sentences)
        return self._weights.scores(window_keys(values, sentences.offsets, *self._joining), totals)

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        values = self._attributes.describe(words)
        return values, self._contributions(values)

    def _contributions(self, values: ndarray) -> ndarray:
        """Return [types, distances, outputs]."""
        offsets = np.array([0, len(values)], np.int64)
        keys = (window_keys(values, offsets, *group) for group in self._groups)
        return np.stack([self._weights.totals(group) for group in keys], axis=1)
