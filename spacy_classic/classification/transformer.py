"""The classifier's features as a scikit-learn transformer, for its trees, forests and boosting."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import Any, Self

import numpy as np
import spacy
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted
from spacy.language import Language
from spacy.tokens import Doc

from ..core.batch import batches
from ..core.training import join_texts
from ..errors import ClassicError
from ..features.texts import Texts
from .columns import chosen_columns, get_columns
from .component import feature_batch
from .features import Columns, Vectorizer, fit_vectorizer
from .settings import FeatureSettings


class TextFeatures(TransformerMixin, BaseEstimator):
    """Turns texts into the sparse matrix that `classic_textcat` would learn from.

    Takes strings, Docs, or rows (dicts or a DataFrame) whose text is in `text_column`.

    `nlp` is a language's code, or a pipeline to run on the strings. The rest are FeatureSettings.
    """

    def __init__(
        self,
        nlp: str | Language = "en",
        *,
        text_column: str = "text",
        units: Sequence[str] = FeatureSettings.units,
        ngrams: int = FeatureSettings.ngrams,
        weighting: str = FeatureSettings.weighting,
        min_count: int = FeatureSettings.min_count,
        max_features: int = FeatureSettings.max_features,
        drop: Sequence[str] = FeatureSettings.drop,
        negation: bool = FeatureSettings.negation,
        negators: Sequence[str] | None = FeatureSettings.negators,
        lexicon: Any = FeatureSettings.lexicon,
        encoding: str = FeatureSettings.encoding,
        surface: bool = FeatureSettings.surface,
        columns: Sequence[str] = FeatureSettings.columns,
    ) -> None:
        self.nlp, self.text_column = nlp, text_column
        self.units, self.ngrams = units, ngrams
        self.weighting, self.min_count = weighting, min_count
        self.max_features, self.drop = max_features, drop
        self.negation, self.negators = negation, negators
        self.lexicon, self.encoding = lexicon, encoding
        self.surface, self.columns = surface, columns

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the features of the texts X, and return this transformer."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_matrix:
        """Choose the features of the texts X, and return their matrix."""
        settings = FeatureSettings(
            **{field.name: getattr(self, field.name) for field in fields(FeatureSettings)}
        )
        texts, columns = self._read(X, settings)
        nlp = self._pipeline()
        state = fit_vectorizer(
            texts, columns, settings, str(nlp.lang), sorted(nlp.Defaults.stop_words)
        )
        self.vectorizer_ = Vectorizer(state)
        return self._matrix(texts, columns)

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return the matrix of the texts X, with the features that were chosen."""
        check_is_fitted(self)
        return self._matrix(*self._read(X, self.vectorizer_.settings))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the name of each column of the matrix."""
        check_is_fitted(self)
        return np.array(self.vectorizer_.names, object)

    def _matrix(self, texts: Texts, columns: Columns) -> sparse.csr_matrix:
        X = self.vectorizer_.transform(texts, columns)  # trees take only 32-bit indices
        return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape)

    def _pipeline(self) -> Language:
        return _blank(self.nlp) if isinstance(self.nlp, str) else self.nlp

    def _read(self, X: Iterable[Any], settings: FeatureSettings) -> tuple[Texts, Columns]:
        if isinstance(X, str):
            raise ClassicError("TextFeatures takes a list of texts, not one text.")
        nlp, columns = self._pipeline(), []

        def docs() -> Iterator[Doc]:
            for item in X.to_dict("records") if hasattr(X, "columns") else X:  # type: ignore[attr-defined]
                cells = item if isinstance(item, Mapping) else {}
                if cells:
                    (item,) = chosen_columns(cells, [self.text_column]).values()
                if not isinstance(item, Doc):  # an empty cell is None or NaN
                    item = nlp(str(item) if item is not None and item == item else "")
                columns.append(chosen_columns(cells or get_columns(item), settings.columns))
                yield item

        parts = [feature_batch(group, settings).texts() for group in batches(docs(), 1000)]
        if not parts:
            raise ClassicError("TextFeatures was given no texts.")
        texts = join_texts(parts)
        if "lemma" in settings.units and not texts.sentences.columns["LEMMA"].any():
            raise ClassicError("The unit lemma needs Docs with lemmas, or an `nlp` that sets them.")
        return texts, columns


@cache
def _blank(lang: str) -> Language:
    return spacy.blank(lang)
