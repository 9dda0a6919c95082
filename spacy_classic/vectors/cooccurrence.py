"""How often words occur near each other, and the vectors that an SVD makes of that."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..features.document_terms import document_frequencies, inverse_document_frequencies
from ..io.progress import progress
from ..lexical import ppmi, word_vectors
from .corpus import SpooledCorpus
from .negative_sampling import staying_chances
from .settings import VectorSettings

PAIRS = 10_000_000  # that are counted at once
CELLS_A_WORD, MIN_CELLS = 300, 20_000_000  # past the greater of these, the least counts are dropped
SINGULAR_POWER = 0.25


def window_counts(
    corpus: SpooledCorpus, weights: Sequence[float], sample: float = 0, seed: int = 0
) -> sparse.csr_array:
    """Return the symmetric X[w, c]: over all places where c is d words from w, weights[d - 1].

    With `sample`, common words are first thinned out as word2vec does it.
    """
    n, random = len(corpus.words), np.random.default_rng(seed)
    chances = np.append(staying_chances(corpus.counts, sample), np.float32(1))
    half, limit = sparse.csr_array((n, n), dtype=np.float32), max(CELLS_A_WORD * n, MIN_CELLS)
    total = int(corpus.counts.sum())
    with progress(total=total, desc="counting", unit=" words", unit_scale=True) as bar:
        for block in corpus.blocks(PAIRS // len(weights)):
            words = block[random.random(len(block), np.float32) < chances[block]]
            half += _lower_triangle(words, weights, n)
            if half.nnz > limit:
                half.data[half.data <= np.quantile(half.data, 0.25)] = 0
                half.eliminate_zeros()
            bar.update(int((block >= 0).sum()))
    return sparse.csr_array(half + half.T)


def _lower_triangle(words: ndarray, weights: Sequence[float], n: int) -> sparse.csr_array:
    """Count each pair once, in the row of its rarer word, where rows are short and sort quickly."""
    texts, words = np.cumsum(words < 0)[words >= 0], words[words >= 0]
    parts = []
    for distance, weight in enumerate(weights, 1):
        together = texts[distance:] == texts[:-distance]
        a, b = words[distance:][together], words[:-distance][together]
        parts.append((np.full(len(a), weight, np.float32), np.maximum(a, b), np.minimum(a, b)))
    values, rarer, commoner = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((values, (rarer, commoner)), (n, n))


def tfidf(counts: sparse.csr_array) -> sparse.csr_array:
    """Weigh counts as if each word were a document of its contexts: log(1 + count) idf."""
    idf = inverse_document_frequencies(document_frequencies(counts), counts.shape[0])
    values = (np.log1p(counts.data) * idf[counts.indices]).astype(np.float32)
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)


def svd_vectors(corpus: SpooledCorpus, settings: VectorSettings) -> ndarray:
    """Return the SVD of the weighted counts. Dimensions past the matrix's rank are 0."""
    falling = np.linspace(1, 0, settings.window, endpoint=False).tolist()
    counts = window_counts(corpus, falling, settings.sample, settings.seed)
    weigh = ppmi if settings.method == "ppmi" else tfidf
    vectors = word_vectors(weigh(counts), settings.dimensions, SINGULAR_POWER)
    return np.pad(vectors, [(0, 0), (0, settings.dimensions - vectors.shape[1])])
