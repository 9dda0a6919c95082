"""The neural entity recogniser."""

import numpy as np
from numpy import ndarray

from ..core.batch import Batch
from ..core.training import TrainingData
from ..features.sentences import Sentences
from ..io import checks
from ..io.storage import State
from ..layers import NeuralChain, NeuralLabeller
from ..sequence.lattice import Constraints
from .component import EntityFinder, gold_constraints
from .scheme import Scheme


class SpanChain(NeuralChain):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        checks.types(state, types=list[str])
        self.scheme = Scheme(state["types"])
        self.n_labels, self.forbidden = len(self.scheme.labels), self.scheme.forbidden


class NeuralEntityRecognizer(NeuralLabeller, EntityFinder):
    factory = "classic_neural_ner"
    model_class = SpanChain

    def learn_labels(self, data: TrainingData) -> tuple[Sentences, State]:
        gold, scheme = self.gold(data)
        return gold, {"types": scheme.types}

    def targets(self, batch: Batch, chain: SpanChain) -> tuple[ndarray, Constraints]:
        self.refuse_new_labels(batch, "ENT_TYPE", chain.scheme.types)
        gold = self.marked_sentences(batch)
        starts = np.isin(np.arange(len(gold.words)), gold.offsets)
        return starts, gold_constraints(gold, chain.scheme, batch.strings)
