"""Corpus BLEU with one reference, as sacrebleu gives it with no tokenizer and no smoothing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

ORDER = 4


class BleuReference:
    """The n-grams of a right translation, against which others are counted."""

    def __init__(self, words: Sequence[str]) -> None:
        self._length, self._ngrams = len(words), _ngrams(words)

    def counts(self, words: Sequence[str]) -> list[int]:
        """Return the matching n-grams of each length, all of each length, and the right length."""
        matches = [(a & b).total() for a, b in zip(_ngrams(words), self._ngrams, strict=True)]
        return [*matches, *(max(len(words) - n, 0) for n in range(ORDER)), self._length]


def bleu(counts: ndarray) -> ndarray:
    """Return BLEU from 0 to 1, for counts that are summed over a corpus, along the last axis."""
    precisions = counts[..., :ORDER] / counts[..., ORDER:-1].clip(1)
    brevity = np.exp(1 - counts[..., -1] / counts[..., ORDER].clip(1))
    return precisions.prod(axis=-1) ** (1 / ORDER) * brevity.clip(max=1)


def _ngrams(words: Sequence[str]) -> list[Counter]:
    return [Counter(zip(*(words[i:] for i in range(n + 1)), strict=False)) for n in range(ORDER)]
