"""Latent Dirichlet allocation (Blei et al. 2003), by collapsed Gibbs sampling.

Each document has shares of topics, drawn from Dirichlet(alpha), and each topic has probabilities of
terms, drawn from Dirichlet(beta). The sampler keeps only each token's topic (Griffiths and Steyvers
2004). Every few sweeps the priors move to those that best explain the counts (Minka 2000). Each
topic has its own alpha, so that the words of every document gather in a few broad topics and leave
the rest clear (Wallach et al. 2009). The result is the mean of the counts over the last sweeps.
"""

import numpy as np
from numpy import ndarray
from scipy.special import digamma

from ..features.documents import Documents
from ..io.progress import progress
from ._gibbs import sweep
from .settings import TopicSettings

ALPHA_TOTAL, BETA = 2.0, 0.15  # at the start, when a high beta lets terms move freely
BURN_IN = 0.4  # the share of the sweeps before the priors are first fitted
REFIT = 10  # sweeps between two fits of the priors
AVERAGED = 0.2  # the share of the sweeps whose counts make the result
PRIOR_RANGE = (1e-4, 100.0)


class Sampler:
    """Each token's topic, and the counts that follow from those."""

    def __init__(self, documents: Documents, n_topics: int, seed: int) -> None:
        self.documents, self._random = documents, np.random.default_rng(seed)
        self.alpha, self.beta = np.full(n_topics, ALPHA_TOTAL / n_topics), BETA
        self.topics = self._random.integers(n_topics, size=len(documents.ids), dtype=np.int32)
        terms, topics, counts = _pair_counts(documents.ids, self.topics, n_topics)
        room = np.bincount(documents.ids, minlength=documents.n_terms).clip(max=n_topics)
        self._starts = np.append(0, room.cumsum()).astype(np.int64)
        self._sizes = np.bincount(terms, minlength=documents.n_terms).astype(np.int32)
        self._table = np.zeros((self._starts[-1], 2), np.int32)
        self._table[self._filled()[1]] = np.column_stack([topics, counts])
        self.totals = np.bincount(self.topics, minlength=n_topics).astype(np.int64)

    def sweep(self) -> None:
        """Draw a new topic for every token."""
        tokens = self.documents.ids, self.documents.offsets, self.topics
        counts = self._starts, self._sizes, self._table, self.totals
        sweep(*tokens, *counts, self.alpha, self.beta, int(self._random.integers(2**63)))

    def term_counts(self) -> tuple[ndarray, ndarray, ndarray]:
        """Return the terms, the topics and the counts of the cells n[w, k] that are not 0."""
        terms, places = self._filled()
        return terms, self._table[places, 0], self._table[places, 1]

    def fit_alpha(self) -> None:
        """Move alpha toward its most likely value, by Minka's fixed point."""
        K, lengths = len(self.alpha), np.diff(self.documents.offsets)
        _, topics, counts = _pair_counts(self.documents.of_token, self.topics, K)
        counts, topics, times = _pair_counts(counts, topics, K)
        lengths, n_documents = np.unique(lengths, return_counts=True)
        for _ in range(5):
            gains = np.bincount(topics, times * _rise(self.alpha[topics], counts), K)
            step = gains / (n_documents @ _rise(self.alpha.sum(), lengths))
            self.alpha = (self.alpha * step).clip(*PRIOR_RANGE)

    def fit_beta(self) -> None:
        """Move beta, which all terms share, in the same way."""
        V, times = self.documents.n_terms, np.bincount(self.term_counts()[2])
        counts = np.flatnonzero(times)
        for _ in range(5):
            gain = times[counts] @ _rise(self.beta, counts)
            step = gain / (V * _rise(V * self.beta, self.totals).sum())
            self.beta = float(np.clip(self.beta * step, *PRIOR_RANGE))

    def _filled(self) -> tuple[ndarray, ndarray]:
        """The term and the place of each row of the table that is in use."""
        terms = np.arange(len(self._sizes)).repeat(self._sizes)
        shifts = self._starts[:-1] - (self._sizes.cumsum() - self._sizes)
        return terms, np.arange(len(terms)) + shifts[terms]


def fit_lda(documents: Documents, settings: TopicSettings, seed: int) -> tuple[ndarray, ndarray]:
    """Return phi[terms, topics], whose columns sum to 1, and alpha."""
    sampler, sweeps = Sampler(documents, settings.n_topics, seed), settings.sweeps
    sampler.alpha[:] = settings.alpha or sampler.alpha
    sampler.beta = settings.beta or sampler.beta
    summed, n_samples = np.zeros((documents.n_terms, settings.n_topics), np.float32), 0
    for left in progress(range(sweeps - 1, -1, -1), desc="sampling", unit=" sweeps"):
        sampler.sweep()
        if left % REFIT == 0 and left < sweeps * (1 - BURN_IN):
            if not settings.alpha:
                sampler.fit_alpha()
            if not settings.beta:
                sampler.fit_beta()
        if left % 5 == 0 and left <= sweeps * AVERAGED:
            terms, topics, counts = sampler.term_counts()
            summed[terms, topics] += counts
            n_samples += 1
    phi = summed / n_samples + sampler.beta
    return phi / phi.sum(axis=0, dtype=float), sampler.alpha


def _pair_counts(rows: ndarray, topics: ndarray, K: int) -> tuple[ndarray, ndarray, ndarray]:
    """Return each distinct pair of a row and a topic, in order, and how often it occurs."""
    cells, counts = np.unique(rows.astype(np.int64) * K + topics, return_counts=True)
    return *np.divmod(cells, K), counts


def _rise(prior: ndarray | float, counts: ndarray) -> ndarray:
    return digamma(prior + counts) - digamma(prior)
