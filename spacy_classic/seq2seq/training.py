"""From pairs of sentences to a sequence-to-sequence model."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import Model

from ..errors import ClassicError
from ..features.given import Words, words_of
from ..layers.fitting import Descent, fit, hold_out, seeded, started
from ..translation import Detokenizer, DetokenizerState, fit_detokenizer
from .batches import MARKS, UNKNOWN, Pairs, Source
from .coding import Coding
from .model import MAX_RATIO, SPARE, Seq2SeqModel
from .network import EncoderDecoder, pair_batches, pair_log_probs
from .settings import LSTMSettings, Seq2SeqSettings
from .units import Units, learn_subwords

MAX_TRIED = 5000  # of the held-out pairs
MIN_RATIO = 2
NOISE = 0.5  # by which lengths are blurred before they are sorted into batches

Coded = tuple[Source, ndarray]


def train(
    pairs: Iterable[tuple[Words, Words]],
    settings: Seq2SeqSettings | None = None,
    *,
    held_out: Iterable[tuple[Words, Words]] = (),
    detokenizer: DetokenizerState | None = None,
    by_sentence: bool = True,
    seed: int = 0,
) -> Seq2SeqModel:
    """Train a model on sources with their targets, until the held-out pairs gain no more.

    Each is a list of words, or a string with spaces between them. Without `held_out`, one pair in
    twenty is held out. The model is by default LSTMs with Luong's attention.
    """
    settings, joiner = settings or LSTMSettings(), Detokenizer(detokenizer or fit_detokenizer([]))
    taught, tried = (listed_pairs(given, joiner) for given in (pairs, held_out))
    if not tried and (is_held := hold_out(len(taught))).any():
        taught, tried = (list(compress(taught, chosen)) for chosen in (~is_held, is_held))
    subwords = None
    if "subwords" in (kinds := (settings.source_units, settings.target_units)):
        sides = (words for pair in taught for words in compress(pair, np.equal(kinds, "subwords")))
        subwords = learn_subwords(chain.from_iterable(sides), settings.subwords)
    counts = [
        Counter(chain.from_iterable(map(Units(kind, subwords), (pair[side] for pair in taught))))
        for side, kind in enumerate(kinds)
    ]
    sources, targets = (_ranked(side, settings.min_count) for side in counts)
    coding = Coding(settings, subwords, sources, targets)
    coded = short_pairs(coding, taught)
    if len(targets) == len(MARKS) or not coded:
        raise ClassicError("There is nothing to learn from. Check max_length and min_count.")
    if skipped := len(taught) - len(coded):
        limit = f"max_length, {settings.max_length} units"
        left = "1 pair is" if skipped == 1 else f"{skipped:,} pairs are"
        print(f"Warning: {left} left out, being past {limit}.", file=sys.stderr)
    once = [
        np.array([bool(tried) and side[unit] == 1 for unit in units])
        for side, units in zip(counts, (sources, targets), strict=True)
    ]
    checked = short_pairs(coding, tried[:: 1 + len(tried) // MAX_TRIED]) or coded[:MAX_TRIED]
    with seeded(seed):
        network = started(EncoderDecoder(settings, len(sources), len(targets)))
        task = _Task(network, settings, coded, checked, once)
        weights = fit(network, task, settings, seed, settings.architecture)
    ratio = max(-(-(len(target) - 1 - SPARE) // (len(source.ids) - 1)) for source, target in coded)
    return Seq2SeqModel(
        {
            "architecture": settings.architecture,
            "settings": settings.to_state(),
            "subwords": subwords,
            "sources": sources,
            "targets": targets,
            "weights": weights,
            "ratio": min(MAX_RATIO, max(MIN_RATIO, ratio)),
            "by_sentence": by_sentence,
            "detokenizer": joiner.state,
        }
    )


def listed_pairs(
    pairs: Iterable[tuple[Words, Words]], joiner: Detokenizer
) -> list[tuple[list, list]]:
    """Return the words of the pairs that have some on each side, with the targets truecased."""
    listed = ((words_of(source), joiner.truecase(words_of(target))) for source, target in pairs)
    return [pair for pair in listed if all(pair)]


def _ranked(counts: Counter[str], min_count: int) -> list[str]:
    return [*MARKS, *(unit for unit, count in counts.most_common() if count >= min_count)]


def short_pairs(coding: Coding, pairs: Iterable[Sequence[Sequence[str]]]) -> list[Coded]:
    """Return the ids of those pairs that are within `max_length`."""
    most, is_cut = coding.settings.max_length, coding.settings.summary
    return [
        coding.pair(source, target)
        for source, target in pairs
        if len(coding.target_units(target)) <= most
        and (is_cut or len(coding.source_units(source)) <= most)
    ]


def add_gradient(network: Model, batch: Pairs) -> float:
    """Add the gradient of the mean loss of a batch's target units, and return that."""
    (log_probs, _, penalty), backprop = network(batch, True)
    backprop(1 / len(log_probs))
    return float(penalty - log_probs.sum()) / len(log_probs)


class _Task:
    """In half of the pairs, the units that come only `once` on their side are unknown."""

    def __init__(
        self, network: Model, settings: Any, taught: list[Coded], tried: list[Coded], once: list
    ) -> None:
        self.network, self.taught, self.tried, self.once = network, taught, tried, once
        self.descent = Descent(network, settings)
        self.size = settings.batch_size(sum(len(a.ids) + len(b) for a, b in taught) // 2)

    def batches(self, random: np.random.Generator) -> list[Pairs]:
        noise = NOISE * random.random(len(self.taught))
        batches = [batch for _, batch in pair_batches(self.taught, self.size, noise)]
        for batch in batches:
            self._hide(batch, random.random(len(batch.sources)) < 0.5)
        return [batches[i] for i in random.permutation(len(batches))]

    def _hide(self, batch: Pairs, is_chosen: ndarray) -> None:
        """A hidden target gets an id past all others, by which it can still be copied."""
        (of_sources, of_targets), sources = self.once, batch.sources
        sources.ids[of_sources[sources.ids] & is_chosen.repeat(np.diff(sources.offsets))] = UNKNOWN
        shift = len(of_targets) + sources.mask.shape[1]
        for ids, chosen in (
            (batch.targets, is_chosen[batch.owners]),
            (sources.copies, is_chosen[:, None]),
        ):
            ids[of_targets.take(ids, mode="clip") & (ids < len(of_targets)) & chosen] += shift

    def learn(self, batch: Pairs, rate: float) -> float:
        return self.descent.step(partial(add_gradient, self.network, batch), rate)

    def held_out_loss(self) -> float:
        n_units = sum(len(target) for _, target in self.tried)
        return -float(pair_log_probs(self.network, self.tried).sum()) / n_units
