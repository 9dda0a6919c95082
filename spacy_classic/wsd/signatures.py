"""What describes each concept: weighted terms, and a vector."""

from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..features.document_terms import (
    apply_tfidf,
    count_matrix,
    document_frequencies,
    inverse_document_frequencies,
)
from ..io import checks
from ..io.storage import State
from .inventory import Inventory, from_rows, to_rows

RELATED = 0.3  # what a term of a linked concept counts, beside 1 for its own
LEARNED = 0.7  # the same for the vector of its examples
BLOCK = 8192
RARITY = 12.0  # the weight of a term that only one concept has
MOST_TERMS = 60  # that a concept keeps from the contexts of its examples
LEVELS = 15  # steps of their weights
MANY = 5000  # with so many examples, a term must have been near a concept twice


class Table(NamedTuple):
    """Row r has the terms and weights from bounds[r, 0] to bounds[r, 1]."""

    bounds: ndarray
    terms: ndarray
    weights: ndarray
    lengths: ndarray

    @classmethod
    def of(cls, rows: sparse.csr_array) -> "Table":
        bounds = np.column_stack([rows.indptr[:-1], rows.indptr[1:]]).astype(np.int64)
        lengths = np.sqrt(rows.power(2).sum(axis=1)).clip(min=1e-9)
        return cls(bounds, rows.indices.astype(np.int32), rows.data.astype(np.float32), lengths)

    def select(self, rows: ndarray) -> "Table":
        return self._replace(bounds=self.bounds[rows], lengths=self.lengths[rows])


class Extended:
    """A concept's terms with those of its linked concepts, worked out on first use."""

    def __init__(self, inventory: Inventory, rarities: ndarray) -> None:
        self._inventory, self._rarities, self._lock = inventory, rarities, Lock()
        n, self._size = inventory.bags.shape[0], 0
        self._table = Table(
            np.full((n, 2), -1), np.zeros(0, np.int32), np.zeros(0, np.float32), np.ones(n)
        )

    def select(self, concepts: ndarray) -> Table:
        with self._lock:
            if len(new := concepts[self._table.bounds[concepts, 0] < 0]):
                self._add(np.unique(new))
            return self._table.select(concepts)

    def _add(self, concepts: ndarray) -> None:
        bags, table, start = self._inventory.bags, self._table, self._size
        rows = bags[concepts] + RELATED * self._inventory.links[concepts] @ bags
        rows.sort_indices()
        rows.data = np.sqrt(rows.data) * self._rarities[rows.indices]
        new, self._size = Table.of(rows), start + rows.nnz
        if self._size > len(table.terms):  # into new arrays, since another thread may read the old
            room = (0, self._size * 3 // 2 - len(table.terms))
            table = table._replace(
                terms=np.pad(table.terms, room), weights=np.pad(table.weights, room)
            )
        table.terms[start : self._size], table.weights[start : self._size] = new.terms, new.weights
        table.bounds[concepts], table.lengths[concepts] = new.bounds + start, new.lengths
        self._table = table


def rarities_of(inventory: Inventory) -> ndarray:
    """The inverse document frequency of each term, on one scale for an inventory of any size."""
    n_concepts = inventory.bags.shape[0]
    idf = inverse_document_frequencies(document_frequencies(inventory.bags), n_concepts)
    return (RARITY * idf / np.log(n_concepts + 1)).astype(np.float32)


def concept_vectors(
    inventory: Inventory, term_vectors: ndarray, rarities: ndarray, learned: sparse.csr_array | None
) -> ndarray:
    """Those of its terms, twice over those of its linked concepts, and those of its examples.

    They are kept as float16, and worked out in blocks, to save memory.
    """
    bags, links = inventory.bags, inventory.links
    blocks = [slice(i, i + BLOCK) for i in range(0, bags.shape[0], BLOCK)]
    scale = np.diff(links.indptr).clip(min=1)[:, None].astype(np.float32) ** -0.5
    own, near = (np.empty((bags.shape[0], term_vectors.shape[1]), np.float16) for _ in range(2))

    def spread(vectors: ndarray, block: slice) -> ndarray:
        rows = links[block]
        used, columns = np.unique(rows.indices, return_inverse=True)
        rows = sparse.csr_array((rows.data, columns, rows.indptr), (rows.shape[0], len(used)))
        return unit(own[block] + scale[block] * (rows @ vectors[used].astype(np.float32)))

    for block in blocks:
        weighted = bags[block].copy()
        apply_tfidf(weighted, rarities)
        own[block] = unit(weighted @ term_vectors)
    for block in blocks:
        near[block] = spread(own, block)
    for block in blocks:
        vectors = spread(near, block)
        own[block] = (
            vectors
            if learned is None
            else unit(vectors + LEARNED * unit(learned[block] @ term_vectors))
        )
    return own


def learn_signatures(concepts: ndarray, terms: ndarray, shape: tuple[int, int], n: int) -> State:
    """The most telling pairs of a concept and a term near it, from `n` examples."""
    counts = count_matrix(concepts, terms, shape).tocoo()
    expected = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col] / max(len(terms), 1)
    weights = np.log1p(counts.data) * np.log(counts.data / (expected + 0.05) * 1.2).clip(min=0)
    weights *= counts.data > (n >= MANY)
    order = np.lexsort((-weights, counts.row))
    rows = counts.row[order]
    firsts = rows.searchsorted(rows)
    levels = np.rint(LEVELS * weights[order] / weights[order][firsts].clip(min=1e-9))
    kept = (np.arange(len(order)) - firsts < MOST_TERMS) & (levels > 0)
    table = sparse.csr_array((levels[kept], (rows[kept], counts.col[order][kept])), shape)
    rows_of_terms = np.split(table.indices, table.indptr[1:-1])
    return to_rows(own.tolist() for own in rows_of_terms) | {"levels": table.data.astype(np.uint8)}


def signature_matrix(state: State, shape: tuple[int, int]) -> sparse.csr_array:
    rows = from_rows(state, shape[1])
    checks.fits(rows.shape == shape, "signatures", "senses")
    rows.data = checks.array(state, "levels", np.uint8, rows.nnz).astype(np.float32)
    return rows


def unit(vectors: ndarray) -> ndarray:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-9)[:, None]
    return vectors
