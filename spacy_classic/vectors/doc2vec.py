"""doc2vec (Le and Mikolov 2014): a vector for each document that helps to predict its words.

In the form "dbow" it predicts them alone, and in "dm" in a mean with each word's contexts. A new
document's vector is learned in the same way while all other weights stay. It starts at 0, with the
same random numbers for every document, so it depends on nothing but the document.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy import ndarray

from ..features.documents import Documents
from ..io.parallel import Job
from ._windows import window_bags
from .epochs import Step, run_epochs
from .negative_sampling import (
    Examples,
    Noise,
    Weights,
    falling_rates,
    random_widths,
    staying_chances,
)
from .settings import DocVectorSettings
from .strata import small_random, zeros

RATE = 0.05
# The rates of a new document's epochs, summed. They are low, so that it does not fit its noise.
INFERENCE_RATES, INFERENCE_EPOCHS = {"dbow": 0.1, "dm": 0.5}, 10
SAMPLE = 1e-3
BLOCK = 500_000  # tokens that are shuffled together


class Doc2Vec:
    """The weights of the terms, whose `counts` are those in training."""

    def __init__(
        self, inputs: ndarray, outputs: ndarray, counts: ndarray, settings: DocVectorSettings
    ) -> None:
        self.inputs, self.outputs, self.counts, self._settings = inputs, outputs, counts, settings
        self._noise = Noise(np.arange(len(counts)), counts, settings.negatives)
        self._chances = np.append(staying_chances(counts, SAMPLE), np.float32(1))

    @classmethod
    def fit(cls, documents: Documents, settings: DocVectorSettings, seed: int) -> "Doc2Vec":
        """Train on some documents, whose own vectors are not kept."""
        random, size, V = np.random.default_rng(seed), settings.dimensions, documents.n_terms
        inputs = small_random(V if settings.form == "dm" else 0, size, random)
        model = cls(inputs, zeros(V, size), np.bincount(documents.ids, minlength=V), settings)
        weights = Weights(inputs, model.outputs, small_random(len(documents), size, random))
        epoch = partial(model._epoch, documents, weights, random)
        run_epochs(epoch, settings.epochs)
        return model

    def infer(self, documents: Documents) -> ndarray:
        """Return float32[documents, dimensions]."""
        vectors = zeros(len(documents), self._settings.dimensions)
        random = np.random.default_rng(0)
        start = random.bit_generator.state
        rates = (INFERENCE_RATES[self._settings.form] / INFERENCE_EPOCHS, 0.0)
        for d, ids in enumerate(documents):
            random.bit_generator.state = start
            weights = Weights(self.inputs, self.outputs, vectors[d : d + 1], learn=False)
            words = np.tile(np.append(-1, ids), INFERENCE_EPOCHS)
            examples = self._examples(words.astype(np.int32), np.full(len(words), -1), random)
            weights.descend(examples, self._noise.draw(len(examples.pairs), random), rates)
        return vectors[:, : self._settings.dimensions]

    def _epoch(
        self, documents: Documents, weights: Weights, random: np.random.Generator, number: int
    ) -> Iterator[Job]:
        def step(chosen: ndarray, done: float, share: float) -> Step:
            some = documents.take(chosen)
            words = np.insert(some.ids, some.offsets[:-1], -1)
            examples = self._examples(words, ~chosen.repeat(np.diff(some.offsets) + 1), random)
            rates = falling_rates(RATE, done, share, self._settings.epochs)
            n = len(examples.pairs)
            return Step(weights.descend(examples, self._noise.draw(n, random), rates), n, share)

        n_blocks = min(len(documents.ids) // BLOCK + 1, len(documents))
        for i, chosen in enumerate(np.array_split(random.permutation(len(documents)), n_blocks)):
            yield (), partial(step, chosen, number + i / n_blocks, 1 / n_blocks)

    def _examples(self, words: ndarray, rows: ndarray, random: np.random.Generator) -> Examples:
        """`rows` has each token's document, as the kernel names it."""
        stays = random.random(len(words), np.float32) < self._chances[words]
        words, rows = words[stays], rows[stays].astype(np.int32)
        if self._settings.form == "dm":
            widths = random_widths(len(words), self._settings.window, random)
            return Examples(*window_bags(words, widths, rows))
        pairs = np.column_stack([rows, words])[words >= 0]
        random.shuffle(pairs.view(np.int64)[:, 0])  # a batch shares negatives, so mix the documents
        return Examples(pairs)
