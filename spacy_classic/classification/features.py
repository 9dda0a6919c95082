"""Texts as rows of a sparse matrix: first their n-grams and categories, and then their measures.

A count c of an n-gram becomes 1 ("presence"), c ("counts"), or its smoothed TF-IDF weight, with
each row then scaled to length 1 ("tfidf"). A measure is given in standard deviations from its mean
in training, times SPREAD, and a missing one as 0.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from math import isfinite
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..core.model import Model
from ..errors import ClassicError
from ..features._features import Index
from ..features.document_terms import (
    apply_tfidf,
    count_matrix,
    frequent_terms,
    inverse_document_frequencies,
    normalize_rows,
)
from ..features.texts import Texts
from ..io.schema import Array, Rule
from ..io.storage import State
from ..io.tables import to_number
from ..sentiment import SentimentModel, lexicon_state
from . import measures
from .ngrams import NGramExtractor, TermOccurrences, keys_of
from .settings import FeatureSettings

SPREAD = {"presence": 1.0, "counts": 1.0, "tfidf": 0.2}
MAX_DEVIATIONS = 6  # standard deviations

Columns = Sequence[Mapping[str, Any]]  # for each text, the user's own features


def _measure_names(state: "ExtractorState") -> list[str]:
    return [
        *(f"lexicon: {name}" for name in measures.LEXICON if state["settings"]["lexicon"]),
        *(f"surface: {name}" for name in measures.SURFACE if state["settings"]["surface"]),
        *(f"column: {name}" for name in state["numeric"]),
    ]


def _for_each_measure(part: str) -> Rule:
    """Unlike an Array, this allows numbers that are not finite."""
    return Rule(lambda state: state[part].shape == (len(_measure_names(state)),))


def _n_rarities(state: "VectorizerState") -> int:
    return len(state["names"]) if state["settings"]["weighting"] == "tfidf" else 0


class ExtractorState(TypedDict):
    """`numeric` names the columns that hold numbers. `sentiment` is a SentimentState or None."""

    lang: str
    settings: State
    stop_words: list[str]
    numeric: Annotated[list[str], Rule(lambda s: {*s["numeric"]} <= {*s["settings"]["columns"]})]
    sentiment: Annotated[Any, Rule(lambda s: s["sentiment"] or not s["settings"]["lexicon"])]


class VectorizerState(ExtractorState):
    """Each term's name, hash and inverse document frequency, and the scale of each measure."""

    names: list[str]
    keys: Annotated[ndarray, Array(np.uint64, "names")]
    rarities: Annotated[ndarray, Array(np.float32, _n_rarities)]
    means: Annotated[ndarray, _for_each_measure("means")]
    deviations: Annotated[ndarray, _for_each_measure("deviations")]


class FeatureExtractor(Model):
    """Finds all the terms and measures of texts, before any is chosen or scaled."""

    state: ExtractorState

    def __init__(self, state: ExtractorState) -> None:
        super().__init__(state)
        self.settings = settings = FeatureSettings.from_state(state["settings"])
        self._sentiment = state["sentiment"] and SentimentModel(state["sentiment"])
        self._units = [
            NGramExtractor(
                unit,
                settings.ngrams,
                state["lang"],
                drop=settings.drop,
                stop_words=state["stop_words"],
                prefix=f"{unit}: " if len(settings.units) > 1 else "",
            )
            for unit in dict.fromkeys(settings.units)
        ]

    def extract(self, texts: Texts, columns: Columns) -> tuple[Iterator[TermOccurrences], ndarray]:
        """Return the occurrences of each kind of term, and float[texts, measures]."""
        settings, parts, negated = self.settings, [np.zeros((len(texts), 0))], None
        if self._sentiment:
            found = self._sentiment.weigh(texts.sentences)
            negated = found.negated if settings.negation else None
            if settings.lexicon:
                parts.append(measures.lexicon_measures(texts, found.weights))
        if settings.surface:
            parts.append(measures.surface_measures(texts))
        for name in self.state["numeric"]:
            parts.append(np.array([[_number(cells[name], name)] for cells in columns]))
        return self._terms(texts, negated, columns), np.hstack(parts)

    def _terms(
        self, texts: Texts, negated: ndarray | None, columns: Columns
    ) -> Iterator[TermOccurrences]:
        for unit in self._units:
            yield from unit(texts, negated)
        for name in self.settings.columns:
            if name not in self.state["numeric"]:
                names = np.array(
                    [f"column: {name}={_category(cells[name])}" for cells in columns], object
                )
                yield TermOccurrences(keys_of(names), np.arange(len(texts)), names.__getitem__)


class Vectorizer(FeatureExtractor):
    """Turns texts into rows, with the terms and the scales that were chosen in training."""

    state: VectorizerState

    def __init__(self, state: VectorizerState) -> None:
        super().__init__(state)
        self.names = [*state["names"], *_measure_names(state)]
        self.n_terms = len(state["names"])
        self._index = Index(self.n_terms)
        self._index.extend(state["keys"])
        self._idf = np.append(state["rarities"], np.zeros(len(state["means"]), np.float32))

    def transform(self, texts: Texts, columns: Columns) -> sparse.csr_array:
        """Return the matrix X[texts, names]."""
        kinds, values = self.extract(texts, columns)
        # Each measure is counted once in each text, which keeps a cell for its value.
        text_numbers, measure_numbers = np.indices(values.shape).reshape(2, values.size)
        rows, terms = [text_numbers], [self.n_terms + measure_numbers]
        for kind in kinds:
            found = self._index.find(kind.keys)
            is_known = found >= 0
            rows.append(kind.texts[is_known])
            terms.append(found[is_known])
        X = count_matrix(np.concatenate(rows), np.concatenate(terms), (len(texts), len(self.names)))
        weighting = self.settings.weighting
        if weighting == "presence":
            X.data[:] = 1
        elif weighting == "tfidf":
            apply_tfidf(X, self._idf)
            normalize_rows(X)
        scaled = np.nan_to_num((values - self.state["means"]) / self.state["deviations"])
        scaled = scaled.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS) * SPREAD[weighting]
        X.data[X.indices >= self.n_terms] = scaled.ravel()
        return X


def fit_vectorizer(
    texts: Texts, columns: Columns, settings: FeatureSettings, lang: str, stop_words: Sequence[str]
) -> VectorizerState:
    """Choose the terms of some texts, and find how rare each is and how each measure varies."""
    state: ExtractorState = {
        "lang": lang,
        "settings": {f.name: asdict(settings)[f.name] for f in fields(FeatureSettings)},
        "stop_words": sorted(stop_words) if "stop_words" in settings.drop else [],
        "numeric": [name for name in settings.columns if _is_numeric(columns, name)],
        "sentiment": None,
    }
    if settings.lexicon or settings.negation:
        state["sentiment"] = lexicon_state(
            settings.lexicon, lang, settings.encoding, settings.negators
        )
    state["settings"]["lexicon"] = bool(settings.lexicon)
    kinds, values = FeatureExtractor(state).extract(texts, columns)
    keys, names, frequencies = _commonest_terms(kinds, settings)
    idf = inverse_document_frequencies(frequencies, len(texts), smooth=True)
    deviations = np.nanstd(values, axis=0)
    return {
        **state,
        "keys": keys,
        "names": names,
        "rarities": np.array(idf if settings.weighting == "tfidf" else [], np.float32),
        "means": np.nanmean(values, axis=0),
        "deviations": np.where(deviations > 1e-9, deviations, np.inf),
    }


def _commonest_terms(
    kinds: Iterator[TermOccurrences], settings: FeatureSettings
) -> tuple[ndarray, list[str], ndarray]:
    """Their hashes, names and document frequencies, in the order of the names."""
    found = [(kind, *frequent_terms(kind.texts, kind.keys, settings.min_count)) for kind in kinds]
    frequencies = np.concatenate([np.zeros(0, int), *(counts for _, _, counts in found)])
    is_kept = np.zeros(len(frequencies), bool)
    is_kept[np.argsort(-frequencies, kind="stable")[: settings.max_features]] = True
    keys, names, at = [np.zeros(0, np.uint64)], [], 0
    for kind, firsts, _ in found:
        chosen, at = firsts[is_kept[at : at + len(firsts)]], at + len(firsts)
        keys.append(kind.keys[chosen])
        names += list(kind.spell(chosen))
    order = np.array(sorted(range(len(names)), key=names.__getitem__), int)
    return np.concatenate(keys)[order], sorted(names), frequencies[is_kept][order]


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
    """A column is numeric if most of its cells are. The others are then errors, and not text."""
    values, n = [cells[name] for cells in columns if not _is_empty(cells[name])], 0
    for value in values:
        with suppress(ClassicError):
            n += isfinite(_number(value, name))
    return n > 0.9 * len(values)
