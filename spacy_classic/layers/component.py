"""The base of the components that have a thinc network, which learns by updates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from numpy import ndarray
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..core.batch import Batch
from ..core.pipe import BasePipe, Scorer
from ..core.training import TrainingData
from ..core.words import is_word
from ..errors import ClassicError, plain_in_spacy_command
from ..features.sentences import Sentences
from ..io.schema import Array, check_part
from ..io.storage import State
from .arrays import unset_dim
from .devices import Placement
from .embed import check_embeddings
from .from_docs import require_tensors, uses_static_vectors
from .gold import GoldBatch
from .packed import set_precision
from .words import Words

RUN_WORDS = 20_000  # the most that a network of our own is run on at once, unless in one sentence
COMPRESSED = 40_000_000  # bytes of a network, past which zlib would take seconds
SAMPLE_TOKENS = 10  # from which the layers infer their widths
_TRIAL: dict[str, Any] = {
    "words": ["Ann", "saw", "herself"],
    "tags": ["NNP", "VBD", "PRP"],
    "pos": ["PROPN", "VERB", "PRON"],
    "morphs": ["Number=Sing"] * 3,
    "heads": [1, 1, 1],
    "deps": ["nsubj", "ROOT", "obj"],
}


class NeuralComponent(BasePipe[Any]):
    """A pipe with the methods of spaCy's TrainablePipe, whose `model` is the network.

    A subclass defines `predict` and `set_annotations` for use, and `train`, `read_gold` and
    `get_loss` for learning. What else it has learned, such as its labels, is `get_model()`.
    """

    is_trainable = True
    architectures: ClassVar[tuple[str, ...]]  # their networks are named `network_name`
    network_name: ClassVar[str]

    def __init__(
        self,
        lang: str,
        name: str,
        model: Model,
        *,
        quantize: bool = False,
        device: str = "auto",
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        if not (isinstance(model, Model) and model.name == self.network_name):
            *others, last = (f"spacy_classic.{kind}.v1" for kind in self.architectures)
            choices = f"{', '.join(others)} or {last}" if others else last
            raise ClassicError(f"The model of {name} must be {choices}.")
        super().__init__(lang, name, overwrite=overwrite, scorer=scorer)
        self.model, self._placement = model, Placement(device)
        set_precision(model, quantize=quantize)
        self.is_streamed = False  # whether `initialize` saw only some of the examples, or none
        self._inferred_dims = [
            (layer, dim)
            for layer in (model, *model.layers)
            for dim in layer.dim_names
            if not layer.has_dim(dim)
        ]

    def predict(self, docs: Sequence[Doc]) -> Any:
        """Return the answers for some Docs, and leave the Docs as they are."""
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: Any) -> None:
        """Write on the Docs what `predict` gave for them."""
        raise NotImplementedError

    def read_gold(self, examples: list[Example]) -> GoldBatch:
        """Return the network's input for some examples, and what `get_loss` holds its output to."""
        raise NotImplementedError

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        """Return the loss and its gradient for the network's output on `read_gold(examples).words`.

        It changes nothing. The callback of `model.begin_update` takes the gradient.
        """
        raise NotImplementedError

    def annotate(self, docs: Sequence[Doc], model: Any) -> None:
        self.set_annotations(docs, self.predict(docs))

    @property
    def reads_docs(self) -> bool:
        """Whether the network has a tok2vec, which reads the input Docs, and so their tokens."""
        return self.model.has_ref("tok2vec")

    @property
    def label_data(self) -> list[str] | None:
        """The labels as `initialize` takes them, which `spacy init labels` saves."""
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Give the network an output for a label when it is initialized. Return 1 if it is new."""
        if not (isinstance(label, str) and label):
            raise ClassicError(f"A label of {self.name} must be a string, and not {label!r}.")
        if label in (*self.labels, *(self.label_data or ())):
            return 0
        if self._model:
            raise ClassicError(
                f"Cannot add the label {label!r} to {self.name}: its network is initialized. "
                "Add all the labels to a new component, and train that."
            )
        return super().add_label(label)

    def with_added_labels(self, labels: Iterable[str]) -> tuple[str, ...]:
        return tuple(labels) if self._model else super().with_added_labels(labels)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Make a new network for the examples' labels, these, and those from `add_label`.

        With no examples, it does so only if it has such labels and no network yet.
        """
        self._added_labels = list(dict.fromkeys([*self._added_labels, *(labels or ())]))
        with plain_in_spacy_command():
            data = TrainingData(get_examples, nlp, self.name, may_stream=True)
            if not data.is_empty or (data.sample and self._added_labels and not self._model):
                data.check_tokenizer()
                self.is_streamed = data.is_streamed or data.is_empty
                self.train(data)

    def start_network(self, data: TrainingData, gold: Sentences, Y: object = None) -> None:
        """Give the network random weights, and the vocabulary of the gold sentences."""
        longest = max((example.predicted for example in data.sample), key=len)
        batch = Batch([longest[:SAMPLE_TOKENS]])
        words = Words(batch.docs, batch.words, batch.sentences(), gold, self.is_streamed)
        self._model = None
        self._unset_dims()
        self._placement.place(self.model, learns=True)
        self.model.initialize(X=words, Y=Y)

    def _unset_dims(self) -> None:
        """The next network may have another number of labels."""
        for layer, dim in self._inferred_dims:
            unset_dim(layer, dim)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Add the gradient for some examples, take a step if there is `sgd`, and add the loss."""
        model, examples = self.get_model(), list(examples)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if any(is_word(token) for eg in examples for token in eg.predicted):
            self._placement.place(self.model, learns=True)
            set_dropout_rate(self.model, drop)
            with plain_in_spacy_command():
                losses[self.name] += self.learn(examples, model)
            if sgd:
                self.finish_update(sgd)
        return losses

    def learn(self, examples: list[Example], model: Any) -> float:
        """Add the gradient for some examples, and return the loss."""
        gold = self.read_gold(examples)
        scores, backprop = self.model.begin_update(gold.words)
        loss, d_scores = self.get_loss(gold, scores)
        backprop(d_scores)
        return loss

    def pass_over(self, examples: list[Example]) -> float:
        """Learn nothing. A shared tok2vec still waits for this listener's gradient."""
        if isinstance(listener := self.model.get_ref("tok2vec"), Tok2VecListener):
            arrays, backprop = listener.begin_update([eg.predicted for eg in examples])
            backprop([0 * array for array in arrays])
        return 0.0

    def gold_for(self, examples: Iterable[Example], n_scored: int) -> GoldBatch:
        """Return the examples as `read_gold` does, for scores that are of so many words."""
        gold = examples if isinstance(examples, GoldBatch) else self.read_gold(list(examples))
        if n_scored != len(gold.words.places):
            raise ClassicError(
                f"The scores are of {n_scored} words, but {self.name} learns from "
                f"{len(gold.words.places)} here. Run its model on read_gold(examples).words."
            )
        return gold

    def check_predicted(self, n_predicted: int, n_wanted: int) -> None:
        """Refuse predictions that are not for as many Docs, tokens or words as there are."""
        if n_predicted != n_wanted:
            raise ClassicError(f"These predictions of {self.name} were made for other Docs.")

    def finish_update(self, sgd: Optimizer) -> None:
        """Take a step along the gradients that have been added."""
        self.model.finish_update(sgd)

    def use_params(self, params: dict) -> Iterator[None]:
        """Use other weights for a while. It is a bare generator, which spaCy steps through."""
        with self.model.use_params(params):
            yield

    def refuse_new_labels(self, batch: Batch, attribute: str, known: Iterable[str]) -> None:
        """Refuse gold Docs that have a value for which the network has no output."""
        found = batch.column(attribute)
        if len(new := found[~np.isin(found, batch.string_ids(["", *known]))]):
            raise self.lacks_label(batch.strings[int(new[0])])

    def lacks_label(self, label: str) -> ClassicError:
        """Return the error for a gold label that the network was not initialized with."""
        return ClassicError(
            f"Cannot update {self.name}: it has no label {label!r}. Train it from nothing, on "
            "examples that have all the labels. If they are streamed, give the labels to "
            f"add_label, or as `labels` in [initialize.components.{self.name}]."
        )

    def run_network(
        self, batch: Batch, sentences: Sentences, n_words: int = RUN_WORDS
    ) -> Iterator[tuple[Any, Sentences, slice]]:
        """Yield its output for each run of sentences, with the run and its place."""
        for run, place in self.runs(batch, sentences, n_words):
            yield self.model.predict(Words(batch.docs, batch.words[place], run)), run, place

    def runs(
        self, batch: Batch, sentences: Sentences, n_words: int
    ) -> Iterator[tuple[Sentences, slice]]:
        """Return runs of n_words with their places, or one run for a tok2vec, which reads Docs."""
        if self.reads_docs:
            require_tensors(self.model, batch.docs, self.name)
        return sentences.runs(len(batch.words) if self.reads_docs else n_words)

    def saved_settings(self) -> Any:
        return self.model.attrs.get("settings")

    def default_model(self) -> Any:
        """Copy the bundled weights into the network, if they fit it."""
        if bundled := super().default_model():
            self.restore(dict(bundled.state))
        return self._model

    def whole_state(self, model: Any) -> State:
        """A large network is kept as an array, which is not compressed."""
        data = self.model.to_bytes()
        network = np.frombuffer(data, np.uint8) if len(data) > COMPRESSED else data
        return super().whole_state(model) | {"network": network}

    def restore(self, state: State) -> None:
        """Take back a whole state. A model that fails a check does not stay in use."""
        self._model, self.is_streamed = None, False
        if state:
            self._unset_dims()
            self.model.from_bytes(memoryview(state.pop("network")))
            self.migrate_network()
            self._placement.place(self.model, learns=False)
        try:
            super().restore(state)
            if self._model:
                self.check_network(self._model)
                self._try_network(self._model)
        except BaseException:
            self._model = None
            raise

    def migrate_network(self) -> None:
        """Bring a network that an earlier release saved to today's shape."""

    def check_network(self, model: Any) -> None:
        """Raise a ValueError for what running the network on a few words would not show."""
        for node in self.model.walk():
            for name in filter(node.has_param, node.param_names):
                weights = self.model.ops.to_numpy(node.get_param(name))
                check_part(name, weights, ndarray, Array(np.float32, *weights.shape))
        check_embeddings(self.model)

    def _try_network(self, model: Any) -> None:
        """Layers that do not fit each other fail now, as damage.

        A tok2vec and pretrained vectors need the pipeline's own Docs, so those go untried.
        """
        if not (self.reads_docs or uses_static_vectors(self.model)):
            with suppress(ClassicError):  # it may want other annotation
                self.annotate([Doc(Vocab(), **_TRIAL)], model)
