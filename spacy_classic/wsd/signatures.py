"""What describes each concept: weighted terms, and a vector."""

from threading import Lock
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..features.document_terms import (
    apply_tfidf,
    count_matrix,
    document_frequencies,
    inverse_document_frequencies,
)
from ..io.schema import Array
from ._overlap import extend_glosses
from .inventory import Inventory, RowsState, from_rows, to_rows

RELATED = 0.3  # what a term of a linked concept counts, beside 1 for one of the concept itself
LEARNED = 0.7  # the same for the vector of its examples
MAX_IDF = 12.0  # the weight of a term that only one concept has
MAX_TERMS = 60  # that a concept keeps from the contexts of its examples
LEVELS = 15  # steps of their weights
MANY = 5000  # with so many examples, a term must have been near a concept twice


class SignaturesState(RowsState):
    """For each concept, the terms that were near it in examples, and their weights in LEVELS."""

    levels: Annotated[ndarray, Array(np.uint8, "gaps")]


class Signatures(NamedTuple):
    """Weighted terms for some concepts. Row r has those from bounds[r, 0] to bounds[r, 1]."""

    bounds: ndarray
    terms: ndarray
    weights: ndarray
    lengths: ndarray

    @classmethod
    def of(cls, rows: sparse.csr_array) -> "Signatures":
        """Return the signatures that are the rows of a matrix [concepts, terms]."""
        bounds = np.column_stack([rows.indptr[:-1], rows.indptr[1:]]).astype(np.int64)
        lengths = np.sqrt(rows.power(2).sum(axis=1)).clip(min=1e-9)
        return cls(bounds, rows.indices.astype(np.int32), rows.data.astype(np.float32), lengths)

    def select(self, rows: ndarray) -> "Signatures":
        """Return these rows, without copying their terms."""
        return self._replace(bounds=self.bounds[rows], lengths=self.lengths[rows])


class ExtendedGlosses:
    """Each concept's terms with those of its linked concepts, worked out on first use."""

    def __init__(self, inventory: Inventory, idf: ndarray) -> None:
        bags, links, self._lock = inventory.bags, inventory.links, Lock()
        numbers = (bags.indptr, bags.indices, links.indptr, links.indices)
        arrays = (column.astype(np.int32, copy=False) for column in numbers)
        self._arrays: tuple[Any, ...] = (*arrays, links.data, idf, RELATED, np.zeros_like(idf))
        n, self._size = inventory.bags.shape[0], 0
        self._table = Signatures(
            np.full((n, 2), -1), np.zeros(0, np.int32), np.zeros(0, np.float32), np.ones(n)
        )

    def select(self, concepts: ndarray) -> Signatures:
        """Return the signatures of these concepts."""
        with self._lock:
            if len(new := concepts[self._table.bounds[concepts, 0] < 0]):
                self._add(np.unique(new))
            return self._table.select(concepts)

    def _add(self, concepts: ndarray) -> None:
        table, start = self._table, self._size
        sizes, terms, weights = extend_glosses(concepts.astype(np.int64), *self._arrays)
        ends, self._size = start + sizes.cumsum(), start + len(terms)
        if self._size > len(table.terms):  # into new arrays, since another thread may read the old
            room = (0, self._size * 3 // 2 - len(table.terms))
            table = table._replace(
                terms=np.pad(table.terms, room), weights=np.pad(table.weights, room)
            )
        table.terms[start : self._size], table.weights[start : self._size] = terms, weights
        squares = np.bincount(np.arange(len(sizes)).repeat(sizes), weights * weights, len(sizes))
        table.bounds[concepts, 0], table.bounds[concepts, 1] = ends - sizes, ends
        table.lengths[concepts] = np.maximum(np.sqrt(squares), 1e-9)
        self._table = table


def term_idf(inventory: Inventory) -> ndarray:
    """Return each term's inverse document frequency, on one scale for an inventory of any size."""
    n_concepts = inventory.bags.shape[0]
    idf = inverse_document_frequencies(document_frequencies(inventory.bags), n_concepts)
    return (MAX_IDF * idf / np.log(n_concepts + 1)).astype(np.float32)


def concept_vectors(
    inventory: Inventory, term_vectors: ndarray, idf: ndarray, learned: sparse.csr_array | None
) -> ndarray:
    """Return a vector for each concept, from its terms, its linked concepts' and its examples'.

    Links are followed for two steps.
    """
    weighted, links = inventory.bags.copy(), inventory.links
    scale = np.diff(links.indptr).clip(min=1)[:, None].astype(np.float32) ** -0.5
    apply_tfidf(weighted, idf)
    vectors = own = unit_rows(weighted @ term_vectors)
    del weighted
    for _ in range(2):
        vectors = links @ vectors
        vectors *= scale
        vectors += own
        unit_rows(vectors)
    if learned is not None:
        del own
        vectors += np.multiply(LEARNED, seen := unit_rows(learned @ term_vectors), out=seen)
    return unit_rows(vectors)


def learn_signatures(
    concepts: ndarray, terms: ndarray, shape: tuple[int, int], n_examples: int
) -> SignaturesState:
    """Return each concept's most telling terms, from pairs of a concept and a term near it."""
    counts = count_matrix(concepts, terms, shape).tocoo()
    expected = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col] / max(len(terms), 1)
    weights = np.log1p(counts.data) * np.log(counts.data / (expected + 0.05) * 1.2).clip(min=0)
    weights *= counts.data > (n_examples >= MANY)
    order = np.lexsort((-weights, counts.row))
    rows = counts.row[order]
    firsts = rows.searchsorted(rows)
    levels = np.rint(LEVELS * weights[order] / weights[order][firsts].clip(min=1e-9))
    kept = (np.arange(len(order)) - firsts < MAX_TERMS) & (levels > 0)
    table = sparse.csr_array((levels[kept], (rows[kept], counts.col[order][kept])), shape)
    rows_of_terms = np.split(table.indices, table.indptr[1:-1])
    state = to_rows(row.tolist() for row in rows_of_terms)
    return {**state, "levels": table.data.astype(np.uint8)}


def signature_matrix(state: SignaturesState, n_terms: int) -> sparse.csr_array:
    """Return learned signatures as a matrix [concepts, terms]."""
    rows = from_rows(state, n_terms)
    rows.data = state["levels"].astype(np.float32)
    return rows


def unit_rows(vectors: ndarray) -> ndarray:
    """Scale each row of a dense array to length 1, in place, and return the array."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-9)[:, None]
    return vectors
