"""Scores for each word of a sentence, from feature templates over the words around it.

A place is a distance, or "<" or ">" for the nearest word on that side that has the attribute.
"""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy import ndarray

from ..features._features import EMPTY, NEAREST
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..features.templates import (
    Attributes,
    Template,
    compile_templates,
    from_token,
    hashes,
    parse_templates,
)
from ..linear._weights import Weights
from ._window import Window

BAG = "FEATURES"  # a column of objects: for each word, the names of any further features
BEYOND, NOTHING = "(edge)", "(none)"  # in a feature's name: no word there, and no value


def parse_window_templates(texts: Sequence[str], others: Sequence[str] | None) -> list[Template]:
    """Parse templates that may also read the attributes in `others`, or any for None."""
    others = re.findall(r"(\w+)\[", " ".join(texts)) if others is None else others
    return parse_templates(texts, places=r"[+-]?\d{1,3}|[<>]", other_attributes=others)


def distance(place: str) -> int:
    """Return a place as the kernel takes it."""
    return {"<": -NEAREST, ">": NEAREST}.get(place) or int(place)


def bag_keys(bags: ndarray) -> ndarray:
    """Return uint32[words, the largest bag], padded with 0."""
    sizes = np.fromiter(map(len, bags), int, len(bags))
    keys = np.zeros((len(bags), sizes.max(initial=0)), np.uint32)
    keys[np.arange(keys.shape[1]) < sizes[:, None]] = list(hashes(n for bag in bags for n in bag))
    return keys


class FeatureNames:
    """Spells out the features of the words of some sentences, as "lower[-1]=the shape[0]=Xx"."""

    def __init__(
        self,
        templates: Sequence[Template],
        attributes: Attributes,
        sentences: Sentences,
        values: Callable[[slice], ndarray],
        lexicon_values: Iterable[str] = (),
    ) -> None:
        self._templates, self._sentences, self._values = templates, sentences, values
        self._columns = {name: i for i, name in enumerate(attributes.names)}
        self._spellings = attributes.spellings(sentences)
        texts = ["", *lexicon_values]
        self._others = dict(zip(hashes(texts), texts, strict=True))

    def name(self, t: int, f: int) -> str:
        """Return the name of feature f of word t. The templates come first, and then the bag."""
        if f >= len(self._templates):
            return self._sentences.columns[BAG][t][f - len(self._templates)]
        offsets = self._sentences.offsets
        end = int(offsets.searchsorted(t, side="right"))
        values, t, atoms = (
            self._values(slice(*offsets[end - 1 : end + 1])),
            t - offsets[end - 1],
            [],
        )
        for attribute, place in self._templates[f]:
            text, column = BEYOND, self._columns[attribute]
            for value in _read(values[:, column], t, place)[:1].tolist():
                text = self._spellings[column].get(value) or self._others.get(value) or NOTHING
            atoms.append(f"{attribute}[{place}]={text}")
        return " ".join(atoms) or "bias"


def _read(values: ndarray, t: int, place: str) -> ndarray:
    """The first of these is what word t of a sentence finds at a place, if it finds anything."""
    if place in "<>":
        side = values[t + 1 :] if place == ">" else values[:t][::-1]
        return side[side != EMPTY]
    return values[t + int(place) :] if t + int(place) >= 0 else values[:0]


class WindowScorer:
    """Gives what `weights.scores(keys)` would, with most of the work done once for each type.

    A template that reads the spelling of a single word adds the same to the word at a fixed
    distance wherever it occurs. Those rows are summed for each type and distance, and kept.
    Only the templates that join several words, or read the Doc, are looked up at every word.
    """

    def __init__(
        self, templates: Sequence[Template], weights: Weights, attributes: Attributes
    ) -> None:
        by_distance: dict[int, list[Template]] = {}
        joining = []
        for template in templates:
            distances = {distance(atom.place) for atom in template} or {0}
            is_moving = len(distances) > 1 or distances & {NEAREST, -NEAREST}
            if is_moving or any(from_token(atom.attribute) for atom in template):
                joining.append(template)
            else:
                by_distance.setdefault(distances.pop(), []).append(template)
        self._attributes, names = attributes, attributes.names
        groups = {d: compile_templates(g, names, lambda place: 0) for d, g in by_distance.items()}
        self._window = Window(weights, groups, compile_templates(joining, names, distance))
        self._cache = WordCache(self._describe)

    def scores(self, sentences: Sentences) -> ndarray:
        """Return float32[words, labels]."""
        rows, (values, table) = self._cache.lookup(sentences.words, sentences.strings)
        values = self._attributes.complete(values.take(rows, axis=0), sentences)
        bags = bag_keys(sentences.columns[BAG]) if BAG in sentences.columns else None
        return self._window.scores(table, rows, values, sentences.offsets, bags)

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        values = self._attributes.describe(words)
        return values, self._window.contributions(values)
