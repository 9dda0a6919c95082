"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013).

Skip-gram predicts each of a word's contexts from the word, and CBOW the word from the mean of its
contexts. With subwords, a word's input vector is the mean of its letter n-grams' (Bojanowski et al.
2017). The learning rate falls evenly to 0. With `add_contexts`, a word's vector is the sum of its
input and output vectors (Levy et al. 2015).

Only plain skip-gram's examples have two rows each, and so can be split into strata. The others
learn on one thread while another makes their examples, unless `hogwild` lets all threads write at
once (Recht et al. 2011), which no seed can repeat.
"""

from collections.abc import Iterator
from functools import partial
from math import log

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..io.parallel import Job
from ._windows import window_bags, window_pairs
from .corpus import SpooledCorpus
from .epochs import OnEpoch, Step, run_epochs
from .negative_sampling import (
    Examples,
    Noise,
    Weights,
    falling_rates,
    random_widths,
    staying_chances,
)
from .settings import VectorSettings
from .strata import Strata, small_random, zeros

PAIRS = 40_000  # about so many words and contexts make one job


class Word2Vec:
    """The trainer. Row w of `subwords` lists the input rows of word w, if it has several."""

    def __init__(
        self, corpus: SpooledCorpus, settings: VectorSettings, subwords: sparse.csr_array | None
    ) -> None:
        self._corpus, self._settings, self._subwords = corpus, settings, subwords
        self._random = np.random.default_rng(settings.seed)
        n_words, is_plain = len(corpus.words), settings.method == "skipgram" and subwords is None
        self._strata = strata = Strata(n_words, is_split=is_plain)
        n_inputs = n_words if subwords is None else subwords.shape[1]
        inputs = small_random(n_inputs, settings.dimensions, self._random)
        self._weights = Weights(inputs, zeros(n_words, settings.dimensions))
        self._noises = [
            Noise(rows, corpus.counts[strata.ranks[rows]], settings.negatives)
            for rows in (np.flatnonzero(strata.parts == part) for part in range(strata.n_parts))
        ]
        # The last entry of each is for the -1 between texts.
        self._chances = np.append(staying_chances(corpus.counts, settings.sample), np.float32(1))
        self._rows = np.append(strata.rows, np.int32(-1))
        self._n_tokens = int(corpus.counts.sum())
        self._epochs = settings.epochs_for(self._n_tokens)

    def train(self, on_epoch: OnEpoch) -> list[float]:
        """Run the epochs, and return their losses."""
        threads = self._settings.threads
        ahead = max(len(self._strata), 2 * threads)
        untrained = (self._settings.negatives + 1) * log(2)  # the loss of guessing
        return run_epochs(
            self._epoch,
            self._epochs,
            threads=threads,
            ahead=ahead,
            on_epoch=on_epoch,
            highest_loss=1.5 * untrained,
        )

    def vectors(self) -> ndarray:
        """Return the vectors of the words, or the input vectors of the subwords."""
        inputs, size = self._weights.inputs, self._settings.dimensions
        if self._subwords is not None:
            return inputs[:, :size].copy()
        summed = inputs + self._weights.outputs if self._settings.add_contexts else inputs
        return summed[self._strata.rows, :size]

    def _epoch(self, number: int) -> Iterator[Job]:
        settings, strata, random, done = self._settings, self._strata, self._random, float(number)
        size = PAIRS * len(strata) // (settings.window + 1)
        for block in self._corpus.blocks(size * (1 if len(strata) > 1 else 8), random):
            share = np.count_nonzero(block >= 0) / self._n_tokens / len(strata)
            words = self._rows[block[random.random(len(block), np.float32) < self._chances[block]]]
            examples, offsets = self._examples(words)
            for resources, part, place in strata.turns(offsets):
                some = examples._replace(pairs=examples.pairs[place])
                negatives = self._noises[part].draw(len(some.pairs), random)
                rates = falling_rates(settings.rate, done, share, self._epochs)
                done += share
                job = partial(self._step, some, negatives, rates, share)
                yield () if settings.hogwild and len(strata) == 1 else resources, job

    def _examples(self, words: ndarray) -> tuple[Examples, ndarray]:
        """Return the examples of some text, and where each stratum starts among them."""
        widths = random_widths(len(words), self._settings.window, self._random)
        subwords, strata = self._subwords, self._strata
        if self._settings.method == "skipgram":
            pairs, offsets = window_pairs(words, widths, strata.parts, strata.n_parts)
            bags = () if subwords is None else (subwords.indptr.astype(np.int64), subwords.indices)
            return Examples(pairs, *bags), offsets
        pairs, starts, rows = window_bags(words, widths, None)
        if subwords is not None:
            of_contexts = subwords[rows]
            starts, rows = of_contexts.indptr[starts].astype(np.int64), of_contexts.indices
        return Examples(pairs, starts, rows), np.array([0, len(pairs)])

    def _step(
        self, examples: Examples, negatives: ndarray, rates: tuple[float, float], share: float
    ) -> Step:
        return Step(self._weights.descend(examples, negatives, rates), len(examples.pairs), share)
