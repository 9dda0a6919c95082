"""The document-term matrix X[documents, terms], as a sparse CSR array, and its TF-IDF weights.

A document is anything that has terms: a text, a word's context, a sense's gloss. With N documents,
of which df(t) have the term t,

    tf-idf(d, t) = (1 + log count(d, t)) idf(t)
    idf(t)       = log((1 + N) / df(t)),  or smoothed  1 + log((1 + N) / (1 + df(t)))

Counting, weighting and scaling are separate steps. The last two work in place, since making a
sparse array costs more than they do on a short document.
"""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy import ndarray
from scipy import sparse


def count_matrix(
    documents: ndarray, terms: ndarray, shape: tuple[int, int], weights: ndarray | None = None
) -> sparse.csr_array:
    """Count occurrences, given as each one's document and term. Each counts 1, or its weight."""
    if weights is not None:
        return sparse.csr_array((weights, (documents, terms)), shape)
    n_documents, n_terms = shape  # one sort is quicker than scipy's way through COO
    cells, counts = np.unique(documents.astype(np.int64) * n_terms + terms, return_counts=True)
    rows, columns = np.divmod(cells, max(n_terms, 1))
    starts = rows.searchsorted(np.arange(n_documents + 1))
    return sparse.csr_array((counts.astype(float), columns, starts), shape)


def value_matrix(
    documents: Iterable[Mapping[str, float]], columns: Mapping[str, int]
) -> sparse.csr_array:
    """Return the matrix of documents that map terms to values, without terms that lack a column."""
    indices, values, starts = [], [], [0]
    for document in documents:
        for term, value in document.items():
            if term in columns:
                indices.append(columns[term])
                values.append(value)
        starts.append(len(indices))
    parts = (np.array(values, float), np.array(indices, int), starts)
    return sparse.csr_array(parts, (len(starts) - 1, len(columns)))


def presence_matrix(documents: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Return a matrix with 1 where a document has a term, and its terms in alphabetical order."""
    rows = [dict.fromkeys(sorted(document), 1.0) for document in documents]
    terms = sorted(set().union(*rows))
    return value_matrix(rows, {term: i for i, term in enumerate(terms)}), terms


def frequent_terms(documents: ndarray, terms: ndarray, min_count: int) -> tuple[ndarray, ndarray]:
    """Find the terms that at least `min_count` documents have, before there is a matrix.

    Occurrences come in the order of their documents, and their terms may be hashes. Returns the
    index of each such term's first occurrence, and its document frequency.
    """
    order = np.argsort(terms, kind="stable")
    is_first = np.append(True, np.diff(terms[order]) != 0)[: len(terms)]
    is_new = is_first | (np.diff(documents[order], prepend=-1) != 0)
    counts = np.bincount(np.cumsum(is_first) - 1, is_new).astype(np.int64)
    return order[is_first][counts >= min_count], counts[counts >= min_count]


def document_frequencies(X: sparse.csr_array) -> ndarray:
    """Return how many documents have each term."""
    return np.bincount(X.indices, minlength=X.shape[1])


def inverse_document_frequencies(
    frequencies: ndarray, n_documents: int, *, smooth: bool = False
) -> ndarray:
    """Return idf(t) from df(t). Without smoothing, a term in no document counts as in one."""
    if smooth:
        return 1 + np.log((1 + n_documents) / (1 + frequencies))
    return np.log((1 + n_documents) / frequencies.clip(min=1))


def apply_tfidf(X: sparse.csr_array, idf: ndarray) -> None:
    """Replace the counts of a matrix by their TF-IDF weights."""
    X.data = (1 + np.log(X.data)) * idf[X.indices]


def normalize_rows(X: sparse.csr_array) -> None:
    """Scale each row of a matrix to length 1, unless it is all 0."""
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    lengths = np.sqrt(np.bincount(rows, X.data**2))
    X.data /= np.where(lengths > 0, lengths, 1)[rows]
