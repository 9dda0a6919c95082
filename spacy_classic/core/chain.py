"""What the models on the chain lattice share: decoding, given their emissions."""

from abc import ABC, abstractmethod

import numpy as np
from numpy import ndarray

from .lattice import Constraints, Lattice
from .model import Model
from .sentences import Sentences

RUN_WORDS = 2000  # the emissions of this many words stay in the processor's cache


class ChainModel(Model, ABC):
    lattice: Lattice
    columns: tuple[str, ...] = ()  # the token attributes that it reads

    @abstractmethod
    def emissions(self, sentences: Sentences) -> ndarray:
        """Return float32[words, labels], in log space."""

    def decode(
        self, sentences: Sentences, constraints: Constraints | None = None, beam: float = np.inf
    ) -> ndarray:
        """Return the label of each word on its sentence's best path."""
        labels = np.empty(len(sentences.words), np.int32)
        for run, place in sentences.runs(RUN_WORDS):
            emissions = self.emissions(run)
            if constraints is not None:
                emissions = constraints.select(place).apply(emissions)
            labels[place] = self.lattice.viterbi(emissions, run.offsets, beam=beam)
        return labels
