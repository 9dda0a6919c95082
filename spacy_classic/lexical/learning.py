"""Learning word knowledge from tokenised text."""

from collections.abc import Iterable
from functools import reduce
from itertools import chain
from operator import add

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..errors import ClassicError
from ..features import spelling
from ..features.id_corpus import BOUNDARY, IdCorpus, encode_texts
from ..features.vocabulary import Vocabulary
from ..io.progress import progress
from .clusters import nested_clusters
from .knowledge import STEPS, KnowledgeState, WordKnowledge, lookup_form
from .vectors import ppmi, word_vectors

MAX_CLUSTERS, MAX_DIMENSIONS = 4096, 300
CONTEXT_WORDS = 10_000
WINDOW = 10  # how far from a word its contexts lie
BLOCK = 5_000_000  # tokens that are counted at once
CAPITAL_SHARES = (0.02, 0.2, 0.5, 0.8, 0.98)  # the limits between the CASINGS after the first


def learn_knowledge(
    lines: Iterable[Iterable[str]],
    lang: str,
    *,
    clusters: int = 1024,
    dimensions: int = 48,
    min_count: int = 4,
    max_words: int = 100_000,
) -> WordKnowledge:
    """Learn clusters, vectors and casing from lines, each the tokens of a sentence or paragraph."""
    if not (2 <= clusters <= MAX_CLUSTERS and 0 <= dimensions <= MAX_DIMENSIONS):
        raise ClassicError(
            f"There may be 2 to {MAX_CLUSTERS:,} clusters, and up to {MAX_DIMENSIONS} dimensions."
        )
    # Empty lines are skipped, and one is added so that the last word has a boundary after it.
    corpus = encode_texts(chain(filter(None, map(list, lines)), [()]))
    corpus = corpus.renamed(map(lookup_form, corpus.vocabulary), by_frequency=True)
    size = min(max_words, int((corpus.counts()[1:] >= min_count).sum()))
    if size < 2:
        raise ClassicError(
            f"The text has under two words that occur {min_count} times. Give more text, or lower "
            "the least count."
        )
    words, casing = list(corpus.vocabulary)[1 : size + 1], _casing(corpus, lang)[1 : size + 1]
    # A rare word stands as its kind of spelling, under a name that no token has.
    rare = [f" {spelling.word_class(word)}" for word in list(corpus.vocabulary)[size + 1 :]]
    corpus = corpus.renamed([BOUNDARY, *words, *rare], by_frequency=True)
    rows = corpus.vocabulary.find(words, -1)
    paths = nested_clusters(_cooccurrences(corpus, corpus, 1, len(corpus.vocabulary)), clusters)
    lowered = (spelling.lower(word, lang) for word in corpus.vocabulary)
    folded = corpus.renamed(lowered, by_frequency=True)
    distances = progress([d for d in range(-WINDOW, WINDOW + 1) if d], desc="contexts")
    contexts = reduce(add, (_cooccurrences(corpus, folded, d, CONTEXT_WORDS) for d in distances))
    vectors = word_vectors(ppmi(contexts[rows]), dimensions)
    levels = np.rint(vectors * np.sqrt(vectors.shape[1]) * STEPS).clip(-127, 127).astype(np.int8)
    return WordKnowledge(
        KnowledgeState(
            lang=lang, words=words, casing=casing, clusters=paths[:, rows], vectors=levels
        )
    )


def _cooccurrences(
    corpus: IdCorpus, contexts: IdCorpus, distance: int, n_contexts: int
) -> sparse.csr_array:
    """[v, w]: how often `contexts` has word w, one of its first few, at this distance from v."""
    shape = (len(corpus.vocabulary), min(n_contexts, len(contexts.vocabulary)))
    total = sparse.csr_array(shape, dtype=np.int64)
    first, last = max(0, -distance), len(corpus.ids) - max(0, distance)
    for start in range(first, last, BLOCK):
        end = min(start + BLOCK, last)
        rows, columns = corpus.ids[start:end], contexts.ids[start + distance : end + distance]
        kept = columns < n_contexts
        total += sparse.csr_array(
            (np.ones(kept.sum(), np.int64), (rows[kept], columns[kept])), shape
        )
    return total


def _casing(corpus: IdCorpus[str], lang: str) -> ndarray:
    """Which of CASINGS each word has, counted over all its cases after a word or a comma."""
    words = corpus.vocabulary
    inside = np.array([word[:1].isalpha() or word == "," for word in words])
    counts = corpus.counts(np.roll(inside[corpus.ids], 1))
    capital = np.array([word[:1].isupper() for word in words])
    groups = Vocabulary[str]().add(spelling.lower(word, lang) for word in words)
    totals = np.bincount(groups, counts)
    shares = np.bincount(groups, counts * capital) / totals.clip(min=1)
    return np.where(totals > 0, 1 + np.digitize(shares, CAPITAL_SHARES), 0).astype(np.uint8)[groups]
