"""The neural tagger."""

from numpy import ndarray

from ..core.batch import Batch
from ..core.training import TrainingData
from ..features.sentences import Sentences
from ..io.storage import State
from ..layers import NeuralChain, NeuralLabeller
from ..sequence.lattice import Constraints
from .component import COLUMNS, WRITTEN, Tagger
from .morphology import HasMorphology
from .tagset import Tagset


class TagChain(NeuralChain, HasMorphology):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.tagset = Tagset(state["labels"])
        self.n_labels = len(self.tagset.labels)


class NeuralTagger(NeuralLabeller, Tagger):
    factory = "classic_neural_tagger"
    model_class = TagChain

    def learn_labels(self, data: TrainingData) -> tuple[Sentences, State]:
        gold = data.gold(WRITTEN)
        state = {"labels": [list(label) for label in self.tagset_of(gold, data).labels]}
        return gold, state | self.morphology_state(gold, data.seed, self.name)

    def targets(self, batch: Batch, chain: TagChain) -> tuple[ndarray, Constraints]:
        for attribute, known in zip(COLUMNS, zip(*chain.tagset.labels, strict=True), strict=True):
            self.refuse_new_labels(batch, attribute, known)
        return batch.starts, self.preset(batch, chain)
