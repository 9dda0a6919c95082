"""Documents as sequences of term ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy import ndarray
from scipy import sparse

from .document_terms import apply_tfidf, count_matrix, normalize_rows


@dataclass(frozen=True)
class Documents:
    """Document d has the terms ids[offsets[d]:offsets[d + 1]], of so many kinds."""

    ids: ndarray
    offsets: ndarray
    n_terms: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[ndarray]:
        return (self.ids[start:end] for start, end in pairwise(self.offsets.tolist()))

    @cached_property
    def of_token(self) -> ndarray:
        """The document that each token is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def counts(self) -> sparse.csr_array:
        """Return the document-term matrix, with the 32-bit indices that scikit-learn needs."""
        X = count_matrix(self.of_token, self.ids, (len(self), self.n_terms))
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        return X

    def tfidf(self, idf: ndarray) -> sparse.csr_array:
        """Return that matrix with TF-IDF weights, and its rows at unit length."""
        apply_tfidf(X := self.counts(), idf)
        normalize_rows(X)
        return X

    def where(self, kept: ndarray) -> "Documents":
        """Return the same documents with only some of their tokens."""
        offsets = np.flatnonzero(kept).searchsorted(self.offsets).astype(np.int64)
        return Documents(self.ids[kept], offsets, self.n_terms)

    def take(self, chosen: ndarray) -> "Documents":
        """Return the documents with these numbers, in their order."""
        lengths = np.diff(self.offsets)[chosen]
        offsets = np.append(0, lengths.cumsum())
        places = np.arange(offsets[-1]) + (self.offsets[chosen] - offsets[:-1]).repeat(lengths)
        return Documents(self.ids[places], offsets, self.n_terms)

    def halves(self) -> tuple["Documents", "Documents"]:
        """Return the first half of each document, and the second."""
        middles = (self.offsets[:-1] + self.offsets[1:] + 1) // 2
        is_first = np.arange(len(self.ids)) < middles[self.of_token]
        return self.where(is_first), self.where(~is_first)
