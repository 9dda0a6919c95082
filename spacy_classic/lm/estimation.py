"""From sentences to a model. Every estimator ends as probabilities and back-off weights."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy import ndarray

from . import smoothing, trie
from .counting import Counts, count, read_text
from .interpolation import fit_weights, hold_out
from .model import NgramModel
from .settings import NgramSettings
from .vocabulary import BOS, read_word_list

Smoother = Callable[[int, Counts], smoothing.Shares]


def estimate(
    sentences: Iterable[str],
    settings: NgramSettings | None = None,
    *,
    held_out: Sequence[str] | None = None,
    encoding: str = "utf-8",
) -> NgramModel:
    """A sentence is its words with spaces between. `encoding` is that of the word list."""
    settings = settings or NgramSettings()
    words = read_word_list(Path(settings.vocabulary), encoding) if settings.vocabulary else None
    text, vocabulary = read_text(sentences, settings, words)
    held = vocabulary.encode(held_out) if held_out else None
    smoother = _smoother(settings, text, held, len(vocabulary))
    arrays = trie.build(_levels(text, len(vocabulary), smoother, settings))
    spellings = np.frombuffer(b"\n".join(vocabulary.numbers), np.uint8)
    return NgramModel(arrays | {"spellings": spellings})


def _smoother(
    settings: NgramSettings, text: ndarray, held_out: ndarray | None, n_words: int
) -> Smoother:
    match settings.smoothing:
        case "kneser-ney":
            return lambda n, level: smoothing.kneser_ney(level)
        case "katz":
            return lambda n, level: smoothing.absolute(level, settings.discount)
        case "interpolation":
            parts = hold_out(text) if held_out is None else (text, held_out)
            weights = fit_weights(*parts, n_words, settings.order)
            return lambda n, level: smoothing.weighted(level, weights[n])
    added = settings.k * (n_words - 1) * (settings.smoothing == "add-k")
    return lambda n, level: smoothing.additive(level, added)


def _levels(
    text: ndarray, n_words: int, smoother: Smoother, settings: NgramSettings
) -> list[trie.Level]:
    levels: list[trie.Level] = []
    probs, kept = np.array([1 / (n_words - 1)]), np.ones(1, bool)  # BOS is never predicted
    for n, level in enumerate(count(text, n_words, settings.order)):
        contexts_kept, kept = kept, level.counts > (settings.prune if n else -1)
        katz = settings.smoothing == "katz" and n > 0
        probs, weights = _combine(level, kept, *smoother(n, level), probs, katz=katz)
        if n:
            levels[-1] = levels[-1]._replace(backoffs=_log10(weights[contexts_kept]))
        else:
            probs[BOS] = 0
        contexts = (contexts_kept.cumsum(dtype=np.int32) - 1)[level.contexts[kept]]
        logs = _log10(probs[kept].clip(max=1))
        levels.append(trie.Level(contexts, level.words[kept], logs, np.zeros(1, np.float32)))
    return levels


def _combine(
    level: Counts, kept: ndarray, shares: ndarray, totals: ndarray, lower: ndarray, *, katz: bool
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
