"""Minimum error rate training (Och 2003), with a grid along each line.

Each round adds the decoder's best translations of the dev set to a pool, and then looks for the
weights under which the pool's first choices have the highest BLEU.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..alignment import Pair
from ..io.progress import progress
from .bleu import BleuReference, bleu
from .model import TranslationModel
from .settings import SearchSettings

N_BEST = 50
MAX_PAIRS = 3000
LINES = 60
STEPS = np.linspace(-0.3, 0.3, 25)
SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9  # a broad hill holds on new text, and a spike does not

Pool = dict[tuple[float, ...], list[int]]  # a sentence's translations: features, and BLEU's counts


def tune(
    model: TranslationModel, dev: Sequence[Pair], search: SearchSettings, rounds: int, seed: int
) -> None:
    """Set the model's weights to those that decoded best. The language model's stays."""
    dev = dev[:: -(-len(dev) // MAX_PAIRS)]
    random, references = np.random.default_rng(seed), [BleuReference(target) for _, target in dev]
    pools: list[Pool] = [{} for _ in dev]
    tried: list[tuple[float, ndarray]] = []
    for number in progress(range(rounds + 1), desc="tuning"):
        firsts = []
        for (source, _), reference, pool in zip(dev, references, pools, strict=True):
            found = model.translate(source, search, N_BEST if number < rounds else 1)
            firsts.append(reference.counts(found[0].words))
            for translation in found:
                if (key := tuple(translation.features.round(3).tolist())) not in pool:
                    pool[key] = reference.counts(translation.words)
        tried.append((float(bleu(np.sum(firsts, axis=0))), model.weights.copy()))
        if number < rounds:
            model.weights[:] = _line_searches(pools, model.weights, random)
    model.weights[:] = max(tried, key=lambda trial: trial[0])[1]


def _line_searches(pools: list[Pool], weights: ndarray, random: np.random.Generator) -> ndarray:
    """Along each feature, and along random lines. A short pool is filled by repeating it."""
    width, sentences = max(map(len, pools)), np.arange(len(pools))
    features = np.array([np.resize(list(p), (width, len(weights))) for p in pools], np.float32)
    counts = np.array([np.array(list(p.values()))[np.arange(width) % len(p)] for p in pools])
    scales = 1 / features.std(axis=1).mean(axis=0).clip(0.5)
    scales[-1] = 0
    for line in range(LINES):
        along = np.eye(len(weights))[line // 2 % len(weights)]
        direction = scales * (random.normal(0, 0.5, len(weights)) if line % 2 else along)
        scores, derivatives = (features @ np.float32(v) for v in (weights, direction))
        choices = ((scores + step * derivatives).argmax(axis=1) for step in STEPS.tolist())
        values = bleu(np.array([counts[sentences, best].sum(axis=0) for best in choices]))
        values = np.convolve(values, SMOOTHING, "same")
        if values.max() > values[len(STEPS) // 2] + 1e-9:
            weights = weights + STEPS[values.argmax()] * direction
    return weights
