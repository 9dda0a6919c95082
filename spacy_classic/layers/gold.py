"""Examples as a network learns from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.training import Example

from ..core.scoring import word_pairs
from .words import Words


class GoldBatch(list[Example]):
    """Examples that have been read: the network's input, and the targets of its loss."""

    def __init__(self, examples: Sequence[Example], words: Words, targets: Any) -> None:
        super().__init__(examples)
        self.words, self.targets = words, targets


def gold_words(examples: Sequence[Example]) -> ndarray:
    """Return for each word of the input Docs the number of the gold word with its extent, or -1."""
    numbers, first = [], 0
    for example in examples:
        pairs = word_pairs(example)
        places = sorted(gold.i for _, gold in pairs if gold is not None)
        number = {i: n for n, i in enumerate(places, first)}
        numbers += [
            -1 if gold is None else number[gold.i] for word, gold in pairs if word is not None
        ]
        first += len(places)
    return np.array(numbers, int)
