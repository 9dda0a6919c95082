"""Tuning the features' weights on a dev set.

Each round adds the decoder's best translations of the dev set to a pool, and then finds the weights
under which the pool's expected BLEU is highest. Rescoring has weights of its own for all features,
which are tuned afterwards on the candidates that the tuned decoder gives.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy import ndarray

from ..alignment import Pair
from ..io.progress import progress
from .bleu import BleuReference, bleu
from .decoder import Translation
from .model import Source, TranslationModel
from .rescoring import LogProbs, Rescoring
from .risk import Bounds, ExpectedBleu
from .settings import SearchSettings

N_BEST = 50
MAX_PAIRS = 3000
AT_ONCE = 32  # the sentences whose candidates are rescored together
# The search takes the language model as its unit, and goes astray if a jump is rewarded.
BOUNDS: dict[str, Bounds] = {"language model": (0.25, None), "distortion": (None, 0.0)}


class Pools:
    """For each sentence of a dev set, the translations that have been found for it."""

    def __init__(self, dev: Sequence[Pair]) -> None:
        self._references = [BleuReference(target) for _, target in dev]
        self._counts: list[dict[tuple[str, ...], list[int]]] = [{} for _ in dev]
        self._pools: list[dict[bytes, tuple[ndarray, list[int]]]] = [{} for _ in dev]

    def add(self, i: int, found: Sequence[Translation]) -> list[int]:
        """Add translations of sentence i, and return BLEU's counts for the first."""
        counts = self._counts[i]
        for translation in found:
            if (words := tuple(translation.words)) not in counts:
                counts[words] = self._references[i].counts(words)
            key = translation.features.round(3).tobytes()
            self._pools[i].setdefault(key, (translation.features, counts[words]))
        return counts[tuple(found[0].words)]

    def expected_bleu(self) -> ExpectedBleu:
        """Return the objective that the pools now give."""
        return ExpectedBleu(
            *([np.array([row[i] for row in pool.values()]) for pool in self._pools] for i in (0, 1))
        )


def tune(model: TranslationModel, dev: Sequence[Pair], search: SearchSettings, rounds: int) -> None:
    """Set the model's weights to those that decoded best. The language model's stays 1."""
    dev = _sample(dev, model)
    pools, start, lm = Pools(dev), model.weights.copy(), model.features.index("language model")
    bounds = [BOUNDS.get(name, (None, None)) for name in model.features]
    tried: list[tuple[float, ndarray]] = []
    for number in progress(range(rounds + 1), desc="tuning"):
        lists = _translations(model, dev, search, N_BEST if number < rounds else 1)
        firsts = [pools.add(i, found) for i, found in enumerate(lists)]
        tried.append((float(bleu(np.sum(firsts, axis=0))), model.weights.copy()))
        if number < rounds:
            weights = pools.expected_bleu().best_weights(start, bounds)
            model.weights[:] = weights / weights[lm]
    model.weights[:] = max(tried, key=lambda trial: trial[0])[1]


def tune_rescoring(
    model: TranslationModel,
    rescorers: Mapping[str, LogProbs],
    dev: Sequence[Pair],
    search: SearchSettings,
) -> Rescoring | None:
    """Return the rescoring of a tuned model by these models, or None if there are none."""
    if not rescorers:
        return None
    dev, start = _sample(dev, model), np.append(model.weights, np.ones(len(rescorers)))
    pools, rescoring = Pools(dev), Rescoring(rescorers, start, model.detokenizer)
    lists = _translations(model, dev, search, search.candidates, rescoring)
    for i, found in enumerate(progress(lists, desc="rescoring", total=len(dev))):
        pools.add(i, found)
    return Rescoring(rescorers, pools.expected_bleu().best_weights(start), model.detokenizer)


def _sample(dev: Sequence[Pair], model: TranslationModel) -> list[Pair]:
    """An even sample, with its targets truecased as the model's are."""
    sample = dev[:: -(-len(dev) // MAX_PAIRS)]
    return [(source, model.detokenizer.truecase(target)) for source, target in sample]


def _translations(
    model: TranslationModel,
    dev: Sequence[Pair],
    search: SearchSettings,
    k: int,
    rescoring: Rescoring | None = None,
) -> Iterator[list[Translation]]:
    for start in range(0, len(dev), AT_ONCE):
        sources = [Source(words) for words, _ in dev[start : start + AT_ONCE]]
        yield from model.translate(sources, search, k, rescoring)
