"""The base of the components that have a thinc network, which learns by updates."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from numpy import ndarray
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..core.batch import Batch
from ..core.pipe import BasePipe
from ..core.scoring import word_pairs
from ..core.training import TrainingData
from ..errors import ClassicError, plain_in_spacy_command
from ..features.sentences import Sentences
from ..io import checks
from ..io.storage import State
from .embed import check_embeddings
from .rows import Words

RUN_WORDS = 20_000  # the most that a network of our own is run on at once, unless in one sentence
SAMPLE_DOCS = 10
_TRIAL: dict[str, Any] = {
    "words": ["Ann", "saw", "herself"],
    "tags": ["NNP", "VBD", "PRP"],
    "pos": ["PROPN", "VERB", "PRON"],
    "morphs": ["Number=Sing"] * 3,
    "heads": [1, 1, 1],
    "deps": ["nsubj", "ROOT", "obj"],
}


class NeuralComponent(BasePipe[Any]):
    """`model` is the network, as spaCy expects of a trainable pipe. A subclass defines `learn`."""

    is_trainable = True
    architectures: ClassVar[tuple[str, ...]]  # their networks are named `network_name`
    network_name: ClassVar[str]

    def __init__(self, lang: str, name: str, model: Model, **kwargs: Any) -> None:
        if not (isinstance(model, Model) and model.name == self.network_name):
            *others, last = (f"spacy_classic.{own}.v1" for own in self.architectures)
            raise ClassicError(f"The model of {name} must be {', '.join(others)} or {last}.")
        super().__init__(lang, name, **kwargs)
        self.model = model

    @property
    def reads_docs(self) -> bool:
        """Whether the network has a tok2vec, which reads the input Docs, and so their tokens."""
        return self.model.has_ref("tok2vec")

    def learn(self, examples: list[Example], model: Any) -> float:
        """Add the gradient for some examples, and return the loss."""
        raise NotImplementedError

    def start_network(self, data: TrainingData, gold: Sentences, Y: object) -> None:
        """Find the vocabulary. The weights are random until `update`."""
        docs = [example.predicted for example in data.sample[:SAMPLE_DOCS]]
        self.model.initialize(X=Words(docs, np.arange(0), gold), Y=Y)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        model, examples = self.get_model(), list(examples)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if any(not token.text.isspace() for eg in examples for token in eg.predicted):
            set_dropout_rate(self.model, drop)
            losses[self.name] += self.learn(examples, model)
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)

    def use_params(self, params: dict) -> Iterator[None]:
        """A bare generator, which spaCy steps through itself."""
        with self.model.use_params(params):
            yield

    def refuse_new_labels(self, batch: Batch, attribute: str, known: Iterable[str]) -> None:
        """A network that is trained further has no output for a new label."""
        found = batch.column(attribute)
        if len(new := found[~np.isin(found, batch.string_ids(["", *known]))]):
            with plain_in_spacy_command():
                raise ClassicError(
                    f"Cannot update {self.name}: it has no label {batch.strings[int(new[0])]!r}. "
                    "Train it from nothing, on examples that have all the labels."
                )

    def run_network(
        self, batch: Batch, sentences: Sentences, n_words: int = RUN_WORDS
    ) -> Iterator[tuple[Any, Sentences, slice]]:
        """Yield its output for each run of sentences, with the run and its place."""
        listens = any(isinstance(node, Tok2VecListener) for node in self.model.walk())
        if listens and any(len(part) and not part.doc.tensor.size for part in batch.docs):
            raise ClassicError(f"{self.name} listens to a tok2vec pipe, which must run before it.")
        for run, place in sentences.runs(len(batch.words) if self.reads_docs else n_words):
            yield self.model.predict(Words(batch.docs, batch.words[place], run)), run, place

    def saved_settings(self) -> Any:
        return self.model.attrs.get("settings")

    def default_model(self) -> Any:
        """Bundled weights are copied into the network."""
        if bundled := super().default_model():
            self.restore(dict(bundled.state))
        return self._model

    def whole_state(self, model: Any) -> State:
        return super().whole_state(model) | {"network": self.model.to_bytes()}

    def restore(self, state: State) -> None:
        """A model that fails a check does not stay in use."""
        self._model = None
        if state:
            self.model.from_bytes(state.pop("network"))
        super().restore(state)
        model, self._model = self._model, None
        if model:
            self.check_network(model)
            self._try_network(model)
        self._model = model

    def check_network(self, model: Any) -> None:
        """Raise a ValueError for what running it on a few words would not show."""
        for node in self.model.walk():
            for name in filter(node.has_param, node.param_names):
                own = self.model.ops.to_numpy(node.get_param(name))
                checks.array({name: own}, name, np.float32, *own.shape)
        check_embeddings(self.model)

    def _try_network(self, model: Any) -> None:
        """Layers that do not fit each other fail now, as damage.

        A tok2vec and pretrained vectors need the pipeline's own Docs, so those go untried.
        """
        has_vectors = any(
            node.name == "static" and node.attrs["used"] for node in self.model.walk()
        )
        if not (self.reads_docs or has_vectors):
            with suppress(ClassicError):  # it may want other annotation
                self.annotate([Doc(Vocab(), **_TRIAL)], model)


def gold_words(examples: Sequence[Example]) -> ndarray:
    """For each word of the input Docs, the number of the gold word with its extent, or -1."""
    numbers, first = [], 0
    for example in examples:
        pairs = word_pairs(example)
        gold = sorted(token.i for _, token in pairs if token is not None)
        number = {i: n for n, i in enumerate(gold, first)}
        numbers += [-1 if own is None else number[own.i] for word, own in pairs if word is not None]
        first += len(gold)
    return np.array(numbers, int)
