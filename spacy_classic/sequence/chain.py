"""What the models on the chain lattice share: decoding, given their emissions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.sentences import Sentences
from ..io.storage import State
from .lattice import Constraints, Lattice

RUN_WORDS = 2000  # the emissions of this many words stay in the processor's cache
STRONGEST = 100


class ChainModel(Model, ABC):
    """A model that gives each word a score for each label, and decodes on a lattice."""

    lattice: Lattice
    columns: Sequence[str] = ()  # the columns of the sentences that it reads

    @abstractmethod
    def emissions(self, sentences: Sentences) -> ndarray:
        """Return float32[words, labels], in log space."""

    def chain(self, sentences: Sentences) -> tuple[Lattice, ndarray]:
        """Return the lattice for these sentences, and their emissions."""
        return self.lattice, self.emissions(sentences)

    def decode(
        self, sentences: Sentences, constraints: Constraints | None = None, beam: float = np.inf
    ) -> ndarray:
        """Return the label of each word on its sentence's best path."""
        labels = np.empty(len(sentences.words), np.int32)
        for run, place in sentences.runs(RUN_WORDS):
            lattice, emissions = self.chain(run)
            if constraints is not None:
                emissions = constraints.select(place).apply(emissions)
            labels[place] = lattice.viterbi(emissions, run.offsets, beam=beam)
        return labels


class LinearChain(ChainModel):
    """A model whose emissions are sums over features that have names."""

    feature_functions: Sequence[str] = ()  # the registered names of those that it learned with

    def whole_state(self) -> State:
        """Return the state, with a copy of whatever bundled data it only names."""
        return self.state

    @abstractmethod
    def evidence(self, sentence: Sentences, t: int) -> tuple[list[str], ndarray]:
        """Return the features of word t, and what each adds to each label: [features, labels]."""

    @abstractmethod
    def strongest(self, label: int) -> list[tuple[str, float]]:
        """Return up to STRONGEST features that speak most for a label, with their weights."""
