"""From sentences to a neural language model."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray

from ...features.given import Words
from ...layers.fitting import fit, hold_out, seeded, started
from ..counting import read_corpus
from ..estimation import estimate
from ..settings import NgramSettings
from ..text import BOS, EOS, UNK, encode
from .lines import END, Lines
from .log_linear import LogLinear, find_features
from .model import NeuralModel, make_network
from .networks import Network
from .settings import LogLinearSettings, LSTMSettings, NeuralSettings


def train(
    sentences: Iterable[Words],
    settings: NeuralSettings | None = None,
    *,
    held_out: Iterable[Words] | None = None,
    seed: int = 0,
) -> NeuralModel:
    """Train a model on some sentences, by default an LSTM, until the held-out ones gain no more.

    A sentence is a list of words, or a string with spaces between them. Without `held_out`, one
    sentence in twenty is held out.
    """
    settings = settings or LSTMSettings()
    reading = NgramSettings(1, min_count=settings.min_count, memory=sys.float_info.max)
    corpus = read_corpus(sentences, reading, None)
    counts, spellings = corpus.counts(), np.array([*corpus.vocabulary], object)
    by_rank = np.append([EOS], np.delete(np.arange(len(counts)), [BOS, EOS]))
    by_rank[1:] = by_rank[1:][np.argsort(-counts[by_rank[1:]], kind="stable")]
    ranks = np.full(len(counts), END, np.int32)
    ranks[by_rank] = np.arange(len(by_rank))
    words = [word.decode() for word in spellings[by_rank]]
    taught = tried = Lines(ranks[corpus.ids[corpus.ids != BOS]])
    if len(given := encode(() if held_out is None else held_out, corpus.vocabulary)):
        tried = Lines(ranks[given[given != BOS]])
    elif (is_held := hold_out(len(taught.offsets) - 1)).any():
        taught, tried = (taught.chosen(np.flatnonzero(chosen)) for chosen in (~is_held, is_held))
    is_linear = isinstance(settings, LogLinearSettings)
    features = find_features(taught, words, settings) if is_linear else None  # type: ignore[arg-type]
    network = make_network(settings, len(words), features)
    once = (counts[by_rank] == 1) & (by_rank != EOS) & (counts[UNK] == 0) & (tried is not taught)
    task = _Task(network, taught, tried, settings.batch_size(len(taught)), once, ranks[UNK])
    with seeded(seed):
        started(network.model, "cpu" if is_linear else "auto")
        weights = fit(network.model, task, settings, seed, settings.architecture)
    model = NeuralModel(
        {
            "architecture": settings.architecture,
            "settings": settings.to_state(),
            "spellings": np.frombuffer(b"\n".join(spellings), np.uint8),
            "ranks": ranks,
            "features": features,
            "weights": weights,
            "ngrams": None,
            "ngram_weight": 0.0,
        }
    )
    if not settings.ngram_order:
        return model
    order = NgramSettings(settings.ngram_order)
    ngrams = estimate(_spelled(taught, words), order, words=spellings.tolist())
    return model.interpolate(ngrams, _spelled(tried, words))


def _spelled(lines: Lines, words: list[str]) -> Iterator[str]:
    for start, end in pairwise(lines.offsets):
        yield " ".join([words[word] for word in lines.words[start : end - 1].tolist()])


@dataclass
class _Task:
    """If the text has no unknown word, those that come `once` stand for it half of the time."""

    network: Network | LogLinear
    taught: Lines
    tried: Lines
    size: int
    once: ndarray
    unknown: int

    def batches(self, random: np.random.Generator) -> list[Any]:
        words = self.taught.chosen(random.permutation(len(self.taught.offsets) - 1)).words
        rare = np.flatnonzero(self.once[words])
        words[rare[random.random(len(rare)) < 0.5]] = self.unknown
        return self.network.batches(Lines(words), self.size, random)

    def learn(self, batch: Any, rate: float) -> float:
        return self.network.learn(batch, rate)

    def held_out_loss(self) -> float:
        return -float(self.network.log_probs(self.tried).mean(dtype=np.float64))
