"""The base of the labellers whose scores come from a network."""

from typing import Any

import numpy as np
from numpy import ndarray
from spacy.training import Example

from ..core.batch import Batch
from ..core.training import TrainingData
from ..features.sentences import Sentences
from ..io import checks
from ..sequence.chain import ChainModel
from ..sequence.labeller import Labeller
from ..sequence.lattice import Lattice
from .component import NeuralComponent, gold_words
from .crf import Labelling
from .rows import Words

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


class NeuralLabeller(NeuralComponent, Labeller[Any]):
    architectures = ("BiLSTMCRF", "WindowClassifier", "Tok2VecCRF")
    network_name = "labeller"

    def train(self, data: TrainingData) -> None:
        gold, state = self.label_scheme.find_labels(data)
        chain = self.model_class(state)
        self.start_network(data, gold, np.zeros((0, chain.n_labels)))
        self._model = chain

    def learn(self, examples: list[Example], model: NeuralChain) -> float:
        batch = Batch([example.reference for example in examples], self.label_scheme.attributes)
        for attribute, known in self.label_scheme.known_values(model).items():
            self.refuse_new_labels(batch, attribute, known)
        starts, gold = self.label_scheme.gold_labels(batch, model)
        allowed = gold.allowed[gold.rows]
        if self.reads_docs:
            batch = Batch([example.predicted for example in examples])
            own = gold_words(examples)
            starts = batch.paragraph_starts | np.append(starts, False)[own]
            allowed = np.vstack([allowed, np.ones(model.n_labels, bool)])[own]
        words = Words(batch.docs, batch.words, batch.sentences(starts))
        scores, backprop = self.model.begin_update(words)
        labelling = Labelling(scores, allowed, model.forbidden)
        loss, backprop_loss = self.model.get_ref("crf").begin_update(labelling)
        backprop(backprop_loss(1.0))
        return loss

    def check_network(self, model: NeuralChain) -> None:
        super().check_network(model)
        shape = self.model.get_ref("crf").get_param("T").shape
        checks.fits(shape == (model.n_labels + 1,) * 2, "transitions", "labels")

    def sentences(self, batch: Batch, model: NeuralChain, starts: ndarray) -> Sentences:
        ops, sentences = self.model.ops, batch.sentences(starts)
        model.follow(ops.to_numpy(self.model.get_ref("crf").get_param("T")))
        scores = np.empty((len(batch.words), model.n_labels), np.float32)
        for rows, _, place in self.run_network(batch, sentences):
            scores[place] = ops.to_numpy(rows.data)
        return sentences.with_columns(**{SCORES: scores})
