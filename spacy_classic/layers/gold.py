"""Examples as a network learns from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.training import Example

from ..core.batch import Batch
from ..core.scoring import letter_offsets, word_pairs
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


def input_tokens(examples: Sequence[Example], is_wanted: Sequence[bool]) -> ndarray:
    """Return for each gold word of the wanted examples the input token in which it begins.

    The tokens are counted through the input Docs of all the examples.
    """
    places, first = [np.zeros(0, int)], 0
    for example, wanted in zip(examples, is_wanted, strict=True):
        if wanted:
            starts = np.array(letter_offsets(example.reference))[Batch([example.reference]).words]
            ends = np.array(letter_offsets(example.predicted)[1:-1])
            places.append(first + ends.searchsorted(starts, side="right"))
        first += len(example.predicted)
    return np.concatenate(places)
