"""Texts as rows of a sparse matrix: first their n-grams and categories, and then their measures.

A count c of an n-gram becomes 1 ("presence"), c ("counts"), or for "tfidf"

    (1 + log c) (1 + log((1 + texts) / (1 + texts that have it)))

with each row then scaled to length 1. A measure is given in standard deviations from its mean in
training, times SPREAD, and a missing one as 0.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from math import isfinite
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..core.model import Model
from ..errors import ClassicError
from ..features._features import Index
from ..features.texts import Texts, frequent
from ..io import checks
from ..io.storage import State
from ..io.tables import to_number
from ..sentiment import SentimentModel, lexicon_state
from . import measures
from .ngrams import Grams, NGrams, key_of
from .settings import FeatureSettings

SPREAD = {"presence": 1.0, "counts": 1.0, "tfidf": 0.2}
FURTHEST = 6  # standard deviations

Columns = Sequence[Mapping[str, Any]]  # for each text, the user's own features


class Extractor(Model):
    """All that texts have, before any of it is chosen or scaled."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        checks.types(state, lang=str, stop_words=list[str], numeric=list[str])
        self.settings = settings = FeatureSettings.from_state(state["settings"])
        checks.fits(set(state["numeric"]) <= set(settings.columns), "numbers", "columns")
        checks.fits(state["sentiment"] or not settings.lexicon, "measures", "lexicon")
        self._sentiment = state["sentiment"] and SentimentModel(state["sentiment"])
        options = {"drop": settings.drop, "stop_words": state["stop_words"]}
        self._units = [
            NGrams(
                unit,
                settings.ngrams,
                state["lang"],
                prefix=f"{unit}: " * (len(settings.units) > 1),
                **options,
            )
            for unit in dict.fromkeys(settings.units)
        ]
        self.measure_names = [
            *(f"lexicon: {name}" for name in measures.LEXICON if settings.lexicon),
            *(f"surface: {name}" for name in measures.SURFACE if settings.surface),
            *(f"column: {name}" for name in state["numeric"]),
        ]

    def extract(self, texts: Texts, columns: Columns) -> tuple[Iterator[Grams], ndarray]:
        settings, parts, negated = self.settings, [np.zeros((len(texts), 0))], None
        if self._sentiment:
            found = self._sentiment.weigh(texts.sentences)
            negated = found.negated if settings.negation else None
            parts += [measures.lexicon_measures(texts, found.weights)] * bool(settings.lexicon)
        if settings.surface:
            parts.append(measures.surface_measures(texts))
        for name in self.state["numeric"]:
            parts.append(np.array([[_number(own[name], name)] for own in columns]))
        return self._grams(texts, negated, columns), np.hstack(parts)

    def _grams(self, texts: Texts, negated: ndarray | None, columns: Columns) -> Iterator[Grams]:
        for unit in self._units:
            yield from unit(texts, negated)
        for name in self.settings.columns:
            if name not in self.state["numeric"]:
                names = np.array(
                    [f"column: {name}={_category(own[name])}" for own in columns], object
                )
                keys = np.array(list(map(key_of, names)), np.uint64)
                yield Grams(keys, np.arange(len(texts)), names.__getitem__)


class Featuriser(Extractor):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        checks.types(state, names=list[str])
        self.n_counts = n = len(state["names"])
        self._index = Index(n)
        self._index.extend(checks.array(state, "keys", np.uint64, n))
        self.names: list[str] = [*state["names"], *self.measure_names]
        checks.array(state, "rarities", np.float32, n * (self.settings.weighting == "tfidf"))
        for name in ("means", "deviations"):  # either may be no finite number
            checks.types(state, **{name: ndarray})
            checks.fits(state[name].shape == (len(self.measure_names),), name, "measures")

    def transform(self, texts: Texts, columns: Columns) -> sparse.csr_array:
        grams, values = self.extract(texts, columns)
        width, weighting, cells = len(self.names), self.settings.weighting, [np.zeros(0, np.int64)]
        for keys, owners, _ in grams:
            found = self._index.find(keys)
            cells.append((owners * width + found)[found >= 0])
        places, counts = np.unique(np.concatenate(cells), return_counts=True)
        rows, features = np.divmod(places, max(width, 1))
        data = np.ones(len(rows)) if weighting == "presence" else counts.astype(float)
        if weighting == "tfidf":
            data = (1 + np.log(data)) * self.state["rarities"][features]
            data /= np.sqrt(np.bincount(rows, data**2))[rows]
        scaled = np.nan_to_num((values - self.state["means"]) / self.state["deviations"])
        n, ends = scaled.shape[1], rows.searchsorted(np.arange(len(texts) + 1))
        at = np.repeat(ends[1:], n)  # each row's measures follow its counts
        data = np.insert(data, at, scaled.clip(-FURTHEST, FURTHEST).ravel() * SPREAD[weighting])
        features = np.insert(features, at, np.tile(np.arange(self.n_counts, width), len(texts)))
        return sparse.csr_array(
            (data, features, ends + n * np.arange(len(ends))), (len(texts), width)
        )


def fit_features(
    texts: Texts, columns: Columns, settings: FeatureSettings, lang: str, stop_words: Sequence[str]
) -> State:
    state: State = {
        "lang": lang,
        "settings": {f.name: asdict(settings)[f.name] for f in fields(FeatureSettings)},
        "stop_words": sorted(stop_words) * ("stop_words" in settings.drop),
        "numeric": [name for name in settings.columns if _is_numeric(columns, name)],
        "sentiment": None,
    }
    if settings.lexicon or settings.negation:
        state["sentiment"] = lexicon_state(
            settings.lexicon, lang, settings.encoding, settings.negators
        )
    state["settings"]["lexicon"] = bool(settings.lexicon)
    grams, values = Extractor(state).extract(texts, columns)
    kinds = [(own, *frequent(own.keys, own.texts, settings.min_count)) for own in grams]
    counts = np.concatenate([np.zeros(0, int), *(counts for _, _, counts in kinds)])
    is_kept = np.zeros(len(counts), bool)
    is_kept[np.argsort(-counts, kind="stable")[: settings.max_features]] = True
    keys, names, at = [np.zeros(0, np.uint64)], [], 0
    for own, firsts, _ in kinds:
        chosen, at = firsts[is_kept[at : at + len(firsts)]], at + len(firsts)
        keys.append(own.keys[chosen])
        names += list(own.spell(chosen))
    order = np.array(sorted(range(len(names)), key=names.__getitem__), int)
    deviations = np.nanstd(values, axis=0)
    rarities = 1 + np.log((1 + len(texts)) / (1 + counts[is_kept][order]))
    return state | {
        "keys": np.concatenate(keys)[order],
        "names": sorted(names),
        "rarities": rarities.astype(np.float32)[: len(names) * (settings.weighting == "tfidf")],
        "means": np.nanmean(values, axis=0),
        "deviations": np.where(deviations > 1e-9, deviations, np.inf),
    }


def _category(value: Any) -> str:
    return "" if _is_empty(value) else " ".join(str(value).casefold().split())


def _is_empty(value: Any) -> bool:
    return value is None or str(value).strip().lower() in ("", "nan", "na", "n/a", "<na>")


def _number(value: Any, column: str) -> float:
    if _is_empty(value):
        return np.nan
    with suppress(ValueError, TypeError):
        if isfinite(number := to_number(value) if isinstance(value, str) else float(value)):
            return number
    raise ClassicError(f"The column {column!r} holds numbers, but here it has {value!r}.")


def _is_numeric(columns: Columns, name: str) -> bool:
    """So it is if most of its cells are. The others are then errors, and do not make it text."""
    values, n = [own[name] for own in columns if not _is_empty(own[name])], 0
    for value in values:
        with suppress(ClassicError):
            n += isfinite(_number(value, name))
    return n > 0.9 * len(values)
