"""From sentences to a model. Every estimator ends as probabilities and back-off weights."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy import ndarray

from ..features.given import Words
from ..features.id_corpus import IdCorpus
from . import smoothing, trie
from .counting import NgramCounts, count_ngrams, read_corpus
from .interpolation import fit_weights, hold_out
from .model import NgramModel
from .settings import NgramSettings
from .text import BOS, encode, read_word_list

Smoother = Callable[[int, NgramCounts], smoothing.Shares]


def estimate(
    sentences: Iterable[Words],
    settings: NgramSettings | None = None,
    *,
    held_out: Sequence[Words] | None = None,
    words: Sequence[bytes] | None = None,
    encoding: str = "utf-8",
) -> NgramModel:
    """Count and smooth the n-grams of some sentences, and return their model.

    A sentence is a list of words, or a string with spaces between them. `held_out` is for
    interpolation's weights, and `encoding` is that of the settings' word list. `words`, in UTF-8,
    may stand for that list.
    """
    settings = settings or NgramSettings()
    words = read_word_list(Path(settings.vocabulary), encoding) if settings.vocabulary else words
    corpus = read_corpus(sentences, settings, words)
    held = encode(held_out, corpus.vocabulary) if held_out else None
    smoother = _smoother(settings, corpus, held)
    return NgramModel(trie.build(_levels(corpus, smoother, settings), corpus.vocabulary))


def _smoother(settings: NgramSettings, corpus: IdCorpus, held_out: ndarray | None) -> Smoother:
    n_words = len(corpus.vocabulary)
    match settings.smoothing:
        case "kneser-ney":
            return lambda n, level: smoothing.kneser_ney(level)
        case "katz":
            return lambda n, level: smoothing.absolute_discounting(level, settings.discount)
        case "interpolation":
            parts = hold_out(corpus) if held_out is None else (corpus.ids, held_out)
            weights = fit_weights(*parts, n_words, settings.order)
            return lambda n, level: smoothing.jelinek_mercer(level, weights[n])
    added = settings.k * (n_words - 1) * (settings.smoothing == "add-k")
    return lambda n, level: smoothing.add_k(level, added)


def _levels(corpus: IdCorpus, smoother: Smoother, settings: NgramSettings) -> list[trie.TrieLevel]:
    levels: list[trie.TrieLevel] = []
    n_words = len(corpus.vocabulary)
    probs, kept = np.array([1 / (n_words - 1)]), np.ones(1, bool)  # BOS is never predicted
    for n, level in enumerate(count_ngrams(corpus.ids, n_words, settings.order)):
        contexts_kept, kept = kept, level.counts > (settings.prune if n else -1)
        katz = settings.smoothing == "katz" and n > 0
        probs, weights = _combine(level, kept, *smoother(n, level), probs, katz=katz)
        if n:
            levels[-1] = levels[-1]._replace(backoffs=_log10(weights[contexts_kept]))
        else:
            probs[BOS] = 0
        contexts = (contexts_kept.cumsum(dtype=np.int32) - 1)[level.contexts[kept]]
        logs = _log10(probs[kept].clip(max=1))
        levels.append(trie.TrieLevel(contexts, level.words[kept], logs, np.zeros(1, np.float32)))
    return levels


def _combine(
    level: NgramCounts,
    kept: ndarray,
    shares: ndarray,
    totals: ndarray,
    lower: ndarray,
    *,
    katz: bool,
) -> tuple[ndarray, ndarray]:
    """The n-grams' probabilities and the contexts' weights. A pruned share is left over too.

    Katz gives what is left only to the words that the context has not seen, if there are any.
    """
    shares *= kept
    totals[totals == 0] = 1
    left = 1 - smoothing.totals(level, shares) / totals
    shares /= totals[level.contexts]
    lower = lower[level.suffixes]
    if katz:
        unseen = 1 - smoothing.totals(level, lower * kept)
        backs_off = unseen > 1e-9
        left[backs_off] /= unseen[backs_off]
        lower[backs_off[level.contexts]] = 0
    lower *= left[level.contexts]
    return np.add(shares, lower, out=shares), left


def _log10(values: ndarray) -> ndarray:
    with np.errstate(divide="ignore"):
        return np.log10(values).astype(np.float32)
