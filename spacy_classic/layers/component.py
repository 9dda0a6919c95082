"""The base of the labellers whose scores come from a thinc network, which learns by updates."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.training import Example
from thinc.api import Model, Optimizer, set_dropout_rate

from ..core.batch import Batch
from ..core.chain import ChainModel
from ..core.labeller import Labeller
from ..core.lattice import Constraints, Lattice
from ..core.scoring import word_pairs
from ..core.sentences import Sentences
from ..core.storage import State
from ..core.training import TrainingData
from ..errors import ClassicError, plain_in_spacy_command
from .crf import Labelling
from .rows import Words

SCORES = "scores"
RUN_WORDS = 20_000  # the most that a network of our own is run on at once, unless in one sentence
SAMPLE_DOCS = 10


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


class NeuralLabeller(Labeller[Any, Any]):
    """`model` is the network, as spaCy expects of a trainable pipe."""

    is_trainable = True

    def __init__(self, lang: str, name: str, model: Model, **kwargs: Any) -> None:
        if not (isinstance(model, Model) and model.has_ref("crf")):
            raise ClassicError(
                f"The model of {name} must be spacy_classic.BiLSTMCRF.v1, "
                "spacy_classic.WindowClassifier.v1 or spacy_classic.Tok2VecCRF.v1."
            )
        super().__init__(lang, name, None, **kwargs)
        self.model = model

    def learn_labels(self, data: TrainingData) -> tuple[Sentences, State]:
        """The gold sentences, and the state of a NeuralChain with their labels."""
        raise NotImplementedError

    def targets(self, batch: Batch, chain: Any) -> tuple[ndarray, Constraints]:
        """Which words of some gold Docs start a sentence, and the labels that they may have."""
        raise NotImplementedError

    def refuse_new_labels(self, batch: Batch, attribute: str, known: Iterable[str]) -> None:
        """A network that is trained further has no output for a new label."""
        found = batch.column(attribute)
        if len(new := found[~np.isin(found, batch.string_ids(["", *known]))]):
            with plain_in_spacy_command():
                raise ClassicError(
                    f"Cannot update {self.name}: it has no label {batch.strings[int(new[0])]!r}. "
                    "Train it from nothing, on examples that have all the labels."
                )

    def train(self, data: TrainingData) -> None:
        """Find the labels and the vocabulary. The weights are random until `update`."""
        gold, state = self.learn_labels(data)
        chain = self.model_class(state)
        docs = [example.predicted for example in data.sample[:SAMPLE_DOCS]]
        self.model.initialize(X=Words(docs, np.arange(0), gold), Y=np.zeros((0, chain.n_labels)))
        self._model = chain

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        chain, examples = self.get_model(), list(examples)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not any(not token.text.isspace() for eg in examples for token in eg.predicted):
            return losses
        batch = Batch([example.reference for example in examples], self.writes)
        starts, gold = self.targets(batch, chain)
        allowed = gold.allowed[gold.rows]
        if self.model.has_ref("tok2vec"):  # it reads the input Docs, and so their tokens
            batch = Batch([example.predicted for example in examples])
            own = _gold_words(examples)
            starts = batch.paragraph_starts | np.append(starts, False)[own]
            allowed = np.vstack([allowed, np.ones(chain.n_labels, bool)])[own]
        set_dropout_rate(self.model, drop)
        words = Words(batch.docs, batch.words, batch.sentences(starts))
        scores, backprop = self.model.begin_update(words)
        labelling = Labelling(scores, allowed, chain.forbidden)
        loss, backprop_loss = self.model.get_ref("crf").begin_update(labelling)
        backprop(backprop_loss(1.0))
        losses[self.name] += loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)

    def use_params(self, params: dict) -> Iterator[None]:
        """A bare generator, which spaCy steps through itself."""
        with self.model.use_params(params):
            yield

    def sentences(self, batch: Batch, model: NeuralChain, starts: ndarray) -> Sentences:
        ops, sentences = self.model.ops, batch.sentences(starts)
        listens = any(isinstance(node, Tok2VecListener) for node in self.model.walk())
        if listens and any(len(part) and not part.doc.tensor.size for part in batch.docs):
            raise ClassicError(f"{self.name} listens to a tok2vec pipe, which must run before it.")
        model.follow(ops.to_numpy(self.model.get_ref("crf").get_param("T")))
        scores = np.empty((len(batch.words), model.n_labels), np.float32)
        size = len(scores) if self.model.has_ref("tok2vec") else RUN_WORDS
        for run, place in sentences.runs(size):
            rows = self.model.predict(Words(batch.docs, batch.words[place], run))
            scores[place] = ops.to_numpy(rows.data)
        return sentences.with_columns(**{SCORES: scores})

    def find_model(self) -> Any:
        return self._model

    def whole_state(self, model: NeuralChain) -> State:
        return model.state | {"network": self.model.to_bytes()}

    def restore(self, state: State) -> None:
        if state:
            self.model.from_bytes(state.pop("network"))
        super().restore(state)


def _gold_words(examples: Sequence[Example]) -> ndarray:
    """For each word of the input Docs, the number of the gold word with its extent, or -1."""
    numbers, first = [], 0
    for example in examples:
        pairs = word_pairs(example)
        gold = sorted(token.i for _, token in pairs if token is not None)
        number = {i: n for n, i in enumerate(gold, first)}
        numbers += [-1 if own is None else number[own.i] for word, own in pairs if word is not None]
        first += len(gold)
    return np.array(numbers, int)
