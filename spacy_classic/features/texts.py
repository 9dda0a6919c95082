"""Whole texts as flat arrays, for the models whose unit is the Doc."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray

from .sentences import Sentences


@dataclass(frozen=True)
class Texts:
    """Text d has the words offsets[d]:offsets[d + 1], which may be none."""

    sentences: Sentences
    offsets: ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def of_word(self) -> ndarray:
        """The number of the text that each word is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def select(self, chosen: ndarray) -> "Texts":
        """Return the texts with these indices, which must rise."""
        kept = np.isin(self.of_word[self.sentences.offsets[:-1]], chosen)
        sentences, _ = self.sentences.select(np.flatnonzero(kept))
        return Texts(sentences, np.append([0], np.cumsum(np.diff(self.offsets)[chosen])))
