"""The weights of linear interpolation, fitted by EM on held-out text."""

import numpy as np
from numpy import ndarray

from ..features.id_corpus import IdCorpus
from .counting import count_ngrams
from .smoothing import buckets, totals
from .text import BOS

N_BUCKETS = 33
ITERATIONS = 30
MAX_HELD_OUT = 200_000  # tokens, of those that `hold_out` takes


def hold_out(corpus: IdCorpus) -> tuple[ndarray, ndarray]:
    """Cut off the last tenth of the sentences, whose rare words are as new as another text's."""
    text, starts = corpus.ids, corpus.offsets[:-1]
    wanted = len(text) - min(len(text) // 10, MAX_HELD_OUT)
    cut = starts[starts.searchsorted(wanted, side="right") - 1] or len(text)
    return text[:cut], text[cut:]


def fit_weights(text: ndarray, held_out: ndarray, n_words: int, order: int) -> ndarray:
    """Return weights[length - 1, bucket]. A made-up word on each side keeps them from 0 and 1."""
    estimates, groups = _estimates(text, held_out, n_words, order)
    weights = np.full((order, N_BUCKETS), 0.5)
    weights[:, 0] = 0  # a context that was never seen says nothing
    for _ in range(ITERATIONS):
        mixing, p = np.take_along_axis(weights, groups, 1), [np.full(groups.shape[1], 1.0)]
        p[0] /= n_words - 1
        for weight, estimate in zip(mixing, estimates, strict=True):
            p.append(weight * estimate + (1 - weight) * p[-1])
        reaching = 1 / p[-1]
        for n in reversed(range(order)):
            used = np.bincount(groups[n], reaching * mixing[n] * estimates[n], N_BUCKETS)
            offered = np.bincount(groups[n], reaching * p[n + 1], N_BUCKETS)
            weights[n, 1:] = ((used + 1) / (offered + 2))[1:]
            reaching = reaching * (1 - mixing[n])
    return weights


def _estimates(text: ndarray, held: ndarray, n_words: int, order: int) -> tuple[ndarray, ndarray]:
    """For each length and held-out word, its relative frequency and its context's bucket."""
    estimates, groups = np.zeros((order, len(held))), np.zeros((order, len(held)), np.intp)
    contexts = np.zeros(len(held), np.int64)
    for n, level in enumerate(count_ngrams(text, n_words, order)):
        keys = np.append(level.contexts.astype(np.int64) * n_words + level.words, [2**62])
        wanted = contexts * n_words + held
        found = keys.searchsorted(wanted)
        found[keys[found] != wanted] = -1
        total = np.append(totals(level, level.counts), [0])[contexts]
        estimates[n], groups[n] = (
            np.append(level.counts, [0])[found] / total.clip(1),
            buckets(total),
        )
        contexts = np.roll(found, 1)
    return estimates[:, held != BOS], groups[:, held != BOS]
