"""Document vectors, each at unit length, or 0 for a document without a known term.

tfidf     x, the document's TF-IDF weights, which is sparse
lsa       x T, where T is the first right singular vectors of all documents' x (Deerwester et
          al. 1990). A term's row of T is divided by the root of its length, or the common terms
          would drown the rare ones
average   x T, where T is word vectors
nmf       the w >= 0 that brings w T' nearest x, for parts T >= 0 (Lee and Seung 1999)
doc2vec   as doc2vec.py tells
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, NotRequired, TypedDict
from zlib import crc32

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..core.model import Model
from ..features.documents import Documents
from ..features.factorization import NonNegativeWeights, nmf, truncated_svd, unit_rows
from ..features.id_corpus import IdCorpus
from ..features.terms import Terms, TermsState, fold, is_content, stop_set
from ..io.schema import Array, Rule
from .doc2vec import Doc2Vec
from .settings import DocVectorSettings, VectorSettings
from .strata import padded
from .training import train

LookUp = Callable[[Sequence[str]], ndarray]  # gives pretrained vectors, and 0 for unknown words


def _settings(state: Any) -> DocVectorSettings:
    return DocVectorSettings.from_state(state["settings"])


def _n_terms(state: Any) -> int:
    return len(state["terms"]["frequencies"])


def _is_complete(state: Any) -> bool:
    settings = _settings(state)
    if settings.method == "tfidf" or (settings.method == "average" and "stop_words" in state):
        return True
    needed = {"table", "counts", "inputs"} if settings.method == "doc2vec" else {"table"}
    return needed <= state.keys() and len(state.get("inputs", ())) >= _n_terms(state) * (
        settings.method == "doc2vec" and settings.form == "dm"
    )


def _dimensions(state: Any) -> int:
    return _settings(state).dimensions


class DocVectorState(TypedDict):
    """`table` is T, or doc2vec's outputs. With `stop_words`, T is the pipeline's word vectors."""

    settings: dict[str, Any]
    terms: TermsState
    table: NotRequired[Annotated[ndarray, Array(np.float32, _n_terms, _dimensions)]]
    inputs: NotRequired[Annotated[ndarray, Array(np.float32, None, _dimensions)]]
    counts: NotRequired[Annotated[ndarray, Array(np.int64, _n_terms, low=1)]]
    stop_words: NotRequired[list[str]]
    space: Annotated[int, Rule(_is_complete, "comes without all its weights")]


class DocVectorModel(Model):
    """Gives documents their TF-IDF weights, and their vectors."""

    state: DocVectorState

    def __init__(self, state: DocVectorState) -> None:
        super().__init__(state)
        self.settings, self.terms = _settings(state), Terms(state["terms"])
        self.is_pretrained = "stop_words" in state

    def vectors(self, corpus: IdCorpus[str]) -> ndarray | sparse.csr_array:
        """Return a row for each text. A phrase counts, and so do its words."""
        method, documents = self.settings.method, self.terms.encode(corpus, with_parts=True)
        if method == "doc2vec":
            return unit_rows(self._doc2vec.infer(documents))
        X = self.terms.tfidf(documents).astype(np.float32)
        if method == "tfidf":
            return X
        rows = self._nmf_weights(X) if method == "nmf" else X @ self.state["table"]
        return unit_rows(rows).astype(np.float32)

    def averages(self, corpus: IdCorpus[str], look_up: LookUp) -> ndarray:
        """Average pretrained vectors. A word that training lacked weighs as its rarest did."""
        words, lang = list(corpus.vocabulary), self.terms.lang
        folded = [fold(word, lang) for word in words]
        counts = [word not in self._stop_words and is_content(word) for word in folded]
        idf = np.append(self.terms.idf, self.terms.idf.max())[self.terms.find(folded)]
        every = Documents(corpus.ids, corpus.offsets, len(words))
        X = every.where(np.array(counts)[corpus.ids]).tfidf(idf)
        return unit_rows(X @ look_up(words)).astype(np.float32)

    def keywords(self, documents: Documents, k: int) -> list[list[tuple[str, float]]]:
        """Return each document's k terms of greatest TF-IDF weight, with those weights."""
        X = self.terms.tfidf(documents)
        rows = np.arange(len(documents)).repeat(np.diff(X.indptr))
        order = np.lexsort([-X.data, rows])
        order = order[np.arange(len(order)) - X.indptr[rows] < k]
        names = map(self.terms.names.__getitem__, X.indices[order].tolist())
        pairs = list(zip(names, X.data[order].tolist(), strict=True))
        cuts = rows[order].searchsorted(np.arange(len(documents) + 1)).tolist()
        return [pairs[start:end] for start, end in pairwise(cuts)]

    @cached_property
    def _stop_words(self) -> set[str]:
        return stop_set(self.state["stop_words"], self.terms.lang)

    @cached_property
    def _nmf_weights(self) -> NonNegativeWeights:
        return NonNegativeWeights(self.state["table"].T)

    @cached_property
    def _doc2vec(self) -> Doc2Vec:
        inputs, outputs = padded(self.state["inputs"]), padded(self.state["table"])
        return Doc2Vec(inputs, outputs, self.state["counts"], self.settings)


def fit_doc_vectors(
    corpus: IdCorpus[str],
    settings: DocVectorSettings,
    lang: str,
    stop_words: Iterable[str],
    *,
    seed: int,
    has_word_vectors: bool,
) -> dict[str, Any]:
    """Return a state without its settings. `average` learns word vectors unless there are some."""
    state: dict[str, Any] = {}
    if settings.method == "average" and has_word_vectors:
        settings = replace(settings, min_documents=1, max_share=1.0, phrases=False)
        state["stop_words"] = sorted(settings.all_stop_words(stop_words))
    terms = Terms(settings.fit_terms(corpus, lang, stop_words))
    if settings.method != "tfidf" and not state:
        state = _fit_tables(terms, terms.encode(corpus, with_parts=True), settings, seed)
    space = crc32(repr((settings.method, terms.names)).encode(), crc32(terms.frequencies.data))
    space = crc32(state["table"].tobytes(), space) if "table" in state else space
    return {**state, "terms": terms.state, "space": space}


def _fit_tables(
    terms: Terms, documents: Documents, settings: DocVectorSettings, seed: int
) -> dict[str, ndarray]:
    size = settings.dimensions
    if settings.method == "doc2vec":
        model = Doc2Vec.fit(documents, settings, seed)
        inputs, outputs = model.inputs[:, :size].copy(), model.outputs[:, :size].copy()
        return {"table": outputs, "inputs": inputs, "counts": model.counts}
    table = np.zeros((len(terms), size), np.float32)  # few documents leave some dimensions at 0
    if settings.method == "average":
        texts = ([terms.names[i] for i in ids.tolist()] for ids in documents)
        chosen = VectorSettings(dimensions=size, window=20, epochs=10, min_count=1, seed=seed)
        words, vectors, *_ = train(texts, replace(chosen, max_words=max(len(terms), 2)))
        table[terms.find(words)] = vectors
    elif settings.method == "nmf":
        parts = nmf(terms.tfidf(documents), min(size, len(terms), len(documents)), seed)
        table[:, : len(parts)] = parts.T
    else:
        rows, _ = truncated_svd(terms.tfidf(documents).T, size)
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        table[:, : rows.shape[1]] = np.where(lengths > 1e-5, rows, 0) / np.sqrt(lengths + 1e-12)
    return {"table": table}
