"""Sense induction: clustering the contexts of a word (Schütze 1998).

A context is a vector with two halves: the sum of its words' vectors, if there is word knowledge,
and its place in a latent semantic analysis of the contexts themselves. Spherical k-means clusters
these, and the best of several starts is kept.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy import sparse
from spacy.tokens import Doc, Token

from ..errors import ClassicError
from ..features.document_terms import (
    apply_tfidf,
    document_frequencies,
    inverse_document_frequencies,
    presence_matrix,
)
from ..lexical import BUNDLED, find_knowledge
from .occurrences import find_occurrences, write_senses
from .signatures import unit_rows

STARTS, STEPS = 20, 50
DIMENSIONS = 20
TYPICAL = 10


@dataclass(frozen=True, repr=False)
class InducedSense:
    """A cluster of a word's occurrences, whose `tokens` have the most typical first."""

    key: str
    words: list[str]  # those that set its contexts apart from the others
    tokens: list[Token]

    def __repr__(self) -> str:
        return f"{self.key} ({len(self.tokens)}): {', '.join(self.words)}"

    def write(self) -> None:
        """Put the key on its tokens in `doc.spans["senses"]`."""
        write_senses((token, self.key) for token in self.tokens)


def induce_senses(
    docs: Iterable[Doc],
    word: str,
    n: int = 2,
    *,
    pos: str | None = None,
    reach: int = 25,
    knowledge: str | None = BUNDLED,
    seed: int = 0,
) -> list[InducedSense]:
    """Cluster the occurrences of a word into at most n senses, the commonest first."""
    found = find_occurrences(docs, word, pos, reach)
    X, words = presence_matrix(occurrence.near for occurrence in found)
    if not (1 <= n <= len(found) and words):
        raise ClassicError(f"{len(found):,} contexts of {word!r} cannot make {n} clusters.")
    counts, weighted, random = document_frequencies(X), X.copy(), np.random.default_rng(seed)
    apply_tfidf(weighted, inverse_document_frequencies(counts, len(found)))
    halves = [_lsa(weighted[:, np.flatnonzero(counts > 1)], random)]
    if known := find_knowledge(knowledge, found[0].token.doc.lang_):
        halves.append(2 * _centred(weighted @ known.vectors(words)))
    points = unit_rows(np.hstack(halves))
    fits, clusters = max(
        (_spherical_k_means(points, n, random) for _ in range(STARTS)), key=lambda run: run[0].sum()
    )
    sizes, senses = np.bincount(clusters), list[InducedSense]()
    for k in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        members = np.flatnonzero(clusters == k)
        inside, share = X[members].sum(axis=0), len(members) / len(found)
        surplus = (inside - share * counts) / np.sqrt(counts + 3) + 1e-6 * inside
        typical = [
            words[i] for i in np.argsort(-surplus, kind="stable")[:TYPICAL] if surplus[i] > 0
        ]
        tokens = [found[i].token for i in members[np.argsort(-fits[members], kind="stable")]]
        senses.append(InducedSense(f"{word}#{len(senses) + 1}", typical, tokens))
    return senses


def _centred(points: ndarray) -> ndarray:
    return unit_rows(unit_rows(points) - points.mean(axis=0))


def _lsa(X: sparse.csr_array, random: np.random.Generator) -> ndarray:
    """The first left singular vectors, by a few rounds of power iteration."""
    basis = random.normal(size=(X.shape[0], min(DIMENSIONS, X.shape[0])))
    for _ in range(5):
        basis, _ = np.linalg.qr(X @ (X.T @ basis))
    return _centred(X @ (X.T @ basis))


def _spherical_k_means(
    points: ndarray, n: int, random: np.random.Generator
) -> tuple[ndarray, ndarray]:
    """Each point's cosine with its cluster's centre, and its cluster."""
    centres = points[random.choice(len(points), n, replace=False)]
    for _ in range(STEPS):
        clusters = (cosines := points @ centres.T).argmax(axis=1)
        old, centres = centres, unit_rows(np.eye(n)[clusters].T @ points)
        if np.array_equal(old, centres):
            break
    return cosines.max(axis=1), clusters
