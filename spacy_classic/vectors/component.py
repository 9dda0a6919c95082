"""The component of document vectors: `doc.vector`, `doc.similarity` and `doc._.keywords`."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any
from zlib import crc32

import numpy as np
from numpy import ndarray
from scipy import sparse
from spacy.attrs import LOWER
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..core.batch import batches
from ..core.doc_vectors import StoredVector, store, stored
from ..core.documents import DocumentComponent
from ..core.pipeline import Sentence
from ..errors import ClassicError, check_range
from ..features.id_corpus import IdCorpus
from ..io.storage import State
from .doc_model import DocVectorModel, fit_doc_vectors
from .settings import DocVectorSettings
from .vectors import Vectors

SCORED = 1_000  # documents, among which one half of each must find the other


class DocVectors(DocumentComponent[DocVectorSettings, DocVectorModel]):
    """The `classic_doc_vectors` pipe."""

    factory = "classic_doc_vectors"
    model_class = DocVectorModel

    def __init__(
        self, lang: str, name: str, settings: DocVectorSettings, *, keywords: int, overwrite: bool
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite)
        check_range("keywords", keywords, 0)
        self.n_keywords = keywords

    def fit_texts(
        self, corpus: IdCorpus[str], vocab: Vocab, stop_words: Iterable[str], seed: int
    ) -> State:
        arguments = corpus, self.settings, self.lang, stop_words
        return fit_doc_vectors(*arguments, seed=seed, has_word_vectors=bool(vocab.vectors.size))

    def annotate(self, docs: Sequence[Doc], model: DocVectorModel) -> None:
        if not (docs := [doc for doc in docs if self.overwrite or not stored(doc)]):
            return
        corpus, space = self.corpus(docs), model.state["space"]
        if model.is_pretrained:  # their first rows tell these word vectors from others
            X: Any = model.averages(corpus, partial(self._look_up, docs[0].vocab))
            space = crc32(to_numpy(docs[0].vocab.vectors.data[:8]).tobytes(), space)
        else:
            X = model.vectors(corpus)
        rows = (
            [(X.data[start:end], X.indices[start:end]) for start, end in pairwise(X.indptr)]
            if sparse.issparse(X)
            else [(row, None) for row in X]
        )
        keywords = model.keywords(model.terms.encode(corpus), self.n_keywords)
        for doc, (values, columns), weighted in zip(docs, rows, keywords, strict=True):
            vector = StoredVector(values, columns, X.shape[1], space)
            store(doc, vector, keywords=[term for term, _ in weighted])

    @property
    def terms(self) -> list[str]:
        """The terms that it knows, the commonest first. They name the columns of TF-IDF."""
        return self.get_model().terms.names

    def matrix(self, docs: Iterable[Sentence]) -> ndarray | sparse.csr_array:
        """Return the vectors of some Docs or Spans as rows. TF-IDF's are a sparse array."""
        model = self.get_model()
        if not model.is_pretrained:
            return model.vectors(self.corpus(docs))
        parts = [
            model.averages(self.corpus(group), partial(self._look_up, group[0].vocab))
            for group in batches(self.tokenized(docs), 1000)
        ]
        return np.concatenate(parts) if parts else np.zeros((0, 0), np.float32)

    def keywords(self, doc: Sentence, k: int = 10) -> list[tuple[str, float]]:
        """Return the k terms of greatest TF-IDF weight in a Doc or a Span, with those weights."""
        return self.get_model().keywords(self.documents([doc]), k)[0]

    def term_vectors(self) -> Vectors:
        """Return the terms' own vectors, by which they can be compared."""
        if "table" not in (state := self.get_model().state):
            raise ClassicError(
                f'{self.name} has learned no vectors of terms. Use the method "lsa".'
            )
        return Vectors(self.terms, state["table"])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the share of documents whose first half finds their second among all."""
        docs = list(islice((eg.predicted for eg in examples if len(eg.predicted) > 1), SCORED))
        if len(docs) < 2:
            return {"vectors_retrieval": None}
        first = self.matrix(doc[: len(doc) // 2] for doc in docs)
        cosines = first @ self.matrix(doc[len(doc) // 2 :] for doc in docs).T
        cosines = sparse.csr_array(cosines).toarray()
        is_found = (cosines.diagonal() >= cosines.max(axis=1)) & (cosines.diagonal() > 0)
        return {"vectors_retrieval": float(is_found.mean())}

    def _look_up(self, vocab: Vocab, words: Sequence[str]) -> ndarray:
        """A word that has no vector as it is written has that of its lower case."""
        vectors = vocab.vectors
        if not vectors.size:
            raise ClassicError(f"{self.name} was trained with word vectors, and this Doc has none.")
        if vectors.mode == "floret":
            is_lower = vectors.attr == LOWER
            return to_numpy(vectors.get_batch([w.lower() if is_lower else w for w in words]))
        rows = np.array([vectors.find(key=word) for word in words])
        rows = np.where(rows < 0, [vectors.find(key=word.lower()) for word in words], rows)
        return to_numpy(vectors.data[rows]) * (rows >= 0)[:, None]
