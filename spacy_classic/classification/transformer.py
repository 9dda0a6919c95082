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
from .features import Columns, Featuriser, fit_features
from .settings import FeatureSettings as Defaults


class TextFeatures(TransformerMixin, BaseEstimator):
    """Takes strings, Docs, or rows (dicts or a DataFrame) whose text is in `text_column`.

    `nlp` is a language's code, or a pipeline to run on the strings. The rest are FeatureSettings.
    """

    def __init__(
        self,
        nlp: str | Language = "en",
        *,
        text_column: str = "text",
        units: Sequence[str] = Defaults.units,
        ngrams: int = Defaults.ngrams,
        weighting: str = Defaults.weighting,
        min_count: int = Defaults.min_count,
        max_features: int = Defaults.max_features,
        drop: Sequence[str] = Defaults.drop,
        negation: bool = Defaults.negation,
        negators: Sequence[str] | None = Defaults.negators,
        lexicon: Any = Defaults.lexicon,
        encoding: str = Defaults.encoding,
        surface: bool = Defaults.surface,
        columns: Sequence[str] = Defaults.columns,
    ) -> None:
        self.nlp, self.text_column = nlp, text_column
        self.units, self.ngrams = units, ngrams
        self.weighting, self.min_count = weighting, min_count
        self.max_features, self.drop = max_features, drop
        self.negation, self.negators = negation, negators
        self.lexicon, self.encoding = lexicon, encoding
        self.surface, self.columns = surface, columns

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_matrix:
        settings = Defaults(**{field.name: getattr(self, field.name) for field in fields(Defaults)})
        texts, columns = self._read(X, settings)
        nlp = self._pipeline()
        state = fit_features(
            texts, columns, settings, str(nlp.lang), sorted(nlp.Defaults.stop_words)
        )
        self.featuriser_ = Featuriser(state)
        return self._matrix(texts, columns)

    def transform(self, X: Any) -> sparse.csr_matrix:
        check_is_fitted(self)
        return self._matrix(*self._read(X, self.featuriser_.settings))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.featuriser_.names, object)

    def _matrix(self, texts: Texts, columns: Columns) -> sparse.csr_matrix:
        X = self.featuriser_.transform(texts, columns)  # trees take only 32-bit indices
        return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape)

    def _pipeline(self) -> Language:
        return _blank(self.nlp) if isinstance(self.nlp, str) else self.nlp

    def _read(self, X: Iterable[Any], settings: Defaults) -> tuple[Texts, Columns]:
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
