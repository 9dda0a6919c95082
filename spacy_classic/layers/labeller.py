"""The base of the labellers whose scores come from a network."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import Batch
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.storage import State
from ..sequence.chain import ChainModel
from ..sequence.labeller import Labeller
from ..sequence.lattice import Lattice
from .component import NeuralComponent
from .crf import Potentials, crf_loss
from .gold import GoldBatch, gold_words
from .words import Words

SCORES = "scores"


class NeuralChain(ChainModel):
    """The labels of a network, and a lattice with its transitions. Decoding is on the CPU."""

    forbidden: ndarray | None = None
    n_labels: int

    def emissions(self, sentences: Sentences) -> ndarray:
        return sentences.columns[SCORES]

    def follow(self, transitions: ndarray) -> None:
        """Keep the lattice, and what it has worked out, while training changes nothing."""
        if self.forbidden is not None:
            transitions = np.where(self.forbidden, np.float32(-np.inf), transitions)
        if not (hasattr(self, "lattice") and np.array_equal(self.lattice.transitions, transitions)):
            self.lattice = Lattice(transitions.copy())


class BestPaths(NamedTuple):
    """The number of each word's label on its best path, and the sentences that were decoded."""

    labels: ndarray
    sentences: Sentences


class NeuralLabeller(NeuralComponent, Labeller[Any]):
    """A labeller whose network gives a CRF's potentials. A subclass defines `with_labels`."""

    architectures = ("BiLSTMCRF", "WindowClassifier", "Tok2VecCRF")
    network_name = "labeller"

    def with_labels(self, state: State, gold: Sentences, labels: Sequence[str]) -> State:
        """Return the state of a NeuralChain, which may be empty, with some further labels."""
        raise NotImplementedError

    def predict(self, docs: Sequence[Doc]) -> BestPaths:
        """Return the best labels that agree with those on the Docs, unless it overwrites."""
        scheme, model = self.label_scheme, self.get_model()
        batch = self.batch(docs, model)
        constrained = not self.overwrite and scheme.has_preset(batch)
        sentences = self.sentences(batch, model, scheme.starts(batch, constrained=constrained))
        preset = scheme.preset(batch, sentences, model) if constrained else None
        return BestPaths(model.decode(sentences, preset, self.beam), sentences)

    def set_annotations(self, docs: Sequence[Doc], predictions: BestPaths) -> None:
        model, (labels, sentences) = self.get_model(), predictions
        batch = self.batch(docs, model)
        self.check_predicted(len(labels), len(batch.words))
        self.label_scheme.write(batch, sentences, labels.copy(), model, overwrite=self.overwrite)

    def train(self, data: TrainingData) -> None:
        try:
            gold, state = self.label_scheme.find_labels(data)
        except ClassicError:
            if not (self.is_streamed and self._added_labels):
                raise
            gold, state = data.gold(self.label_scheme.attributes), {}  # they are yet to come
        if self._added_labels:
            state = self.with_labels(state, gold, self._added_labels)
        chain = self.model_class(state)
        self.start_network(data, gold, np.zeros((0, chain.n_labels)))
        self._model = chain

    def read_gold(self, examples: list[Example]) -> GoldBatch:
        """The targets are bool[words, labels]: the labels that agree with the gold."""
        scheme, model = self.label_scheme, self.get_model()
        batch = Batch([example.reference for example in examples], scheme.attributes)
        for attribute, known in scheme.known_values(model).items():
            self.refuse_new_labels(batch, attribute, known)
        starts, gold = scheme.gold_labels(batch, model)
        allowed = gold.allowed[gold.rows]
        if self.reads_docs:
            batch = Batch([example.predicted for example in examples])
            matches = gold_words(examples)
            starts = batch.paragraph_starts | np.append(starts, False)[matches]
            allowed = np.vstack([allowed, np.ones(model.n_labels, bool)])[matches]
        return GoldBatch(examples, Words(batch.docs, batch.words, batch.sentences(starts)), allowed)

    def get_loss(self, examples: Iterable[Example], scores: Potentials) -> tuple[float, Potentials]:
        allowed = self.gold_for(examples, len(scores.emissions.data)).targets
        return crf_loss(self.model.ops, scores, allowed, self.get_model().forbidden)

    def check_network(self, model: NeuralChain) -> None:
        super().check_network(model)
        if self.model.get_ref("crf").get_param("T").shape != (model.n_labels + 1,) * 2:
            raise ValueError("its transitions do not fit its labels")

    def sentences(self, batch: Batch, model: NeuralChain, starts: ndarray) -> Sentences:
        ops, sentences = self.model.ops, batch.sentences(starts)
        model.follow(ops.to_numpy(self.model.get_ref("crf").get_param("T")))
        scores = np.empty((len(batch.words), model.n_labels), np.float32)
        for potentials, _, place in self.run_network(batch, sentences):
            scores[place] = ops.to_numpy(potentials.emissions.dataXd)
        return sentences.with_columns(**{SCORES: scores})
