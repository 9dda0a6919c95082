"""Word clusters by the exchange algorithm (Kneser and Ney 1993; Martin, Liermann and Ney 1998).

The clusters are those of Brown's class bigram model, p(w | v) = p(w | c(w)) p(c(w) | c(v)). With
N the counts of class bigrams and f(n) = n log n, its log likelihood is, up to a constant,

    sum of f(N[c, d])  -  sum of f(N[c, *])  -  sum of f(N[*, d])

Each word in turn moves to the class that raises it most. Coarser levels cluster the classes of the
level before in the same way, so the levels nest.
"""

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..io.progress import progress
from ._exchange import Neighbours, exchange

LEVELS = 4
BRANCHING = 4  # a level has this many times the classes of the next coarser one
PASSES = 10
SETTLED = 0.01  # the share of words that may still move in the last pass
STEP = 2000  # words in one call of the kernel, so that an interrupt is soon heard


def nested_clusters(bigrams: sparse.csr_array, n_classes: int) -> ndarray:
    """Return uint16[LEVELS, words], coarsest first. bigrams[v, w] counts w after v."""
    levels = [np.arange(bigrams.shape[0])]
    for level in range(LEVELS):
        size = min(max(2, n_classes // BRANCHING**level), bigrams.shape[0])
        classes = cluster(bigrams, size)
        levels.append(classes[levels[-1]])
        bigrams = class_bigrams(bigrams, classes, size)
    return np.array(levels[:0:-1], np.uint16)


def cluster(bigrams: sparse.csr_array, n_classes: int) -> ndarray:
    """Return each word's class. The commonest words start alone, and all the others together."""
    order = np.argsort(-bigrams.sum(axis=1), kind="stable")
    bigrams = bigrams[order][:, order]
    classes = np.minimum(np.arange(len(order)), n_classes - 1).astype(np.int32)
    pairs = class_bigrams(bigrams, classes, n_classes).toarray()
    after, before = _neighbours(bigrams, pairs.T), _neighbours(bigrams.T.tocsr(), pairs)
    for _ in progress(range(PASSES), desc=f"{n_classes} clusters", unit="pass"):
        moved = sum(
            exchange(after, before, classes, first, min(first + STEP, len(classes)))
            for first in range(0, len(classes), STEP)
        )
        if moved <= SETTLED * len(classes):
            break
    return classes[np.argsort(order)]


def class_bigrams(bigrams: sparse.csr_array, classes: ndarray, n_classes: int) -> sparse.csr_array:
    """Return the counts of the bigrams of classes, given those of words and each word's class."""
    members = sparse.eye_array(n_classes, dtype=np.int64, format="csr")[classes]
    return (members.T @ bigrams @ members).tocsr()


def _neighbours(bigrams: sparse.csr_array, pairs: ndarray) -> Neighbours:
    bigrams.eliminate_zeros()
    starts, counts = bigrams.indptr.astype(np.int64), bigrams.data.astype(np.int64)
    return Neighbours(
        starts, bigrams.indices.astype(np.int32), counts, pairs.astype(np.int64, order="C")
    )
