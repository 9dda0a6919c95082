"""From texts to word vectors, by any of the methods."""

from collections.abc import Callable, Iterable, Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from .cooccurrence import svd_vectors
from .corpus import SpooledCorpus
from .epochs import OnEpoch
from .glove import GloVe
from .settings import VectorSettings
from .word2vec import Word2Vec


class Trained(NamedTuple):
    """The words, the commonest first, their vectors, any table of n-grams, and the losses."""

    words: list[str]
    table: ndarray
    subwords: ndarray | None
    losses: list[float]


def train(
    texts: Iterable[Iterable[str]],
    settings: VectorSettings,
    on_epoch: OnEpoch = None,
    subword_rows: Callable[[Sequence[str]], sparse.csr_array] | None = None,
) -> Trained:
    """Learn vectors from a stream of texts, each a list of words, which is read once."""
    with TemporaryFile() as file:
        corpus = SpooledCorpus(texts, file, settings.min_count, settings.max_words)
        if settings.method in ("ppmi", "tfidf"):
            return Trained(corpus.words, svd_vectors(corpus, settings), None, [])
        if settings.method == "glove":
            losses = (glove := GloVe(corpus, settings)).train(on_epoch)
            return Trained(corpus.words, glove.vectors(), None, losses)
        bags = subword_rows(corpus.words) if subword_rows else None
        losses = (word2vec := Word2Vec(corpus, settings, bags)).train(on_epoch)
    rows = word2vec.vectors()
    if bags is None:
        return Trained(corpus.words, rows, None, losses)
    rows[np.bincount(bags.indices, minlength=len(rows)) == 0] = 0  # no word has taught these
    table = bags @ rows / np.diff(bags.indptr).astype(np.float32)[:, None]
    return Trained(corpus.words, table, rows, losses)
