"""The base of every component: batching, training, bundled weights and saving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from spacy import util
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import ClassicError, plain_in_spacy_command
from ..io import storage
from ..io.progress import progress
from ..io.storage import MODEL_FILE, MODELS, State
from .batch import Batch, batches
from .model import Model, Settings
from .training import TrainingData, fingerprint
from .tuning import Tuner
from .updates import find_caller

TUNING_EPOCHS = 10  # when `spacy train` fine-tunes in one step
STRAYS = 2  # so few different unknown tags in a Doc do not show another scheme

_SET_BY = {
    "TAG": "classic_crf_tagger",
    "POS": "classic_crf_tagger",
    "MORPH": "classic_crf_tagger",
    "LEMMA": "classic_lemmatizer",
    "DEP": "classic_dep_parser",
}

S = TypeVar("S", bound=Settings)
M = TypeVar("M", bound=Model)
Scorer = Callable[..., dict[str, Any]]


class Component(Pipe, Generic[S, M]):
    """A pipe whose model is fitted all at once, in `initialize`.

    A subclass names its factory and its model's class, and defines `fit` and `annotate`. One that
    can be fine-tuned also has a `tuner_class`, and defines `tune`.
    """

    factory: ClassVar[str]
    learns_from: ClassVar[tuple[str, ...]] = ("ORTH",)  # token attributes, or names of span groups
    tuner_class: ClassVar[type[Tuner] | None] = None
    model_class: Callable[[State], M]

    def __init__(
        self,
        lang: str,
        name: str,
        settings: S,
        *,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        self.lang = lang
        self.name = name
        self.settings = settings
        self.overwrite = overwrite
        self.scorer = scorer
        self._model: M | None = None
        self._tuner: Any = None
        self._is_just_fitted = False
        self._fitted: set[int] = set()  # the examples that a network beside it will be given again
        self._added_labels: list[str] = []

    def fit(self, data: TrainingData) -> State:
        """Return the state of a new model."""
        raise NotImplementedError

    def annotate(self, docs: Sequence[Doc], model: M) -> None:
        raise NotImplementedError

    def tune(self, data: TrainingData, tuner: Any) -> float:
        """Teach the tuner these examples, and return their loss."""
        raise NotImplementedError

    def has_gold(self, doc: Doc) -> bool:
        return any(
            doc.has_annotation(name) if name.isupper() else name in doc.spans
            for name in self.learns_from
        )

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc], self.get_model())
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches(stream, batch_size):
            try:
                self.annotate(docs, self.get_model())
            except Exception as error:
                yield from self._without_faulty(docs, error)
            else:
                yield from docs

    def _without_faulty(self, docs: list[Doc], error: Exception) -> Iterator[Doc]:
        """Try a failed batch one Doc at a time, so that an error handler loses only those at fault.

        If none is at fault, the batching is, and the handler gets that error.
        """
        handle, is_explained = self.get_error_handler(), False
        done = []
        for doc in docs:
            try:
                done.append(self(doc))
            except Exception as its_error:
                yield from done
                done, is_explained = [], True
                handle(self.name, self, [doc], its_error)
        if not is_explained:
            handle(self.name, self, docs, error)
        yield from done

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Train from nothing. With no examples, leave everything as it is."""
        with plain_in_spacy_command():
            data = TrainingData(get_examples, nlp, self.name)
            if not data.is_empty:
                data.check_tokenizer()
                self._tuner, self._added_labels = None, []
                self.train(data)
                self.note_fitted(get_examples, nlp)

    def note_fitted(
        self, get_examples: Callable[[], Iterable[Example]], nlp: Language | None
    ) -> None:
        """A training loop will now bring these examples to `update`, where they are no news."""
        self._is_just_fitted = True
        pipes = [pipe for _, pipe in nlp.pipeline] if nlp and not self.is_trainable else []
        has_network = any(getattr(pipe, "is_trainable", False) for pipe in pipes)
        self._fitted = set(map(fingerprint, get_examples())) if has_network else set()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Any = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Fine-tune on the examples that have its gold. It has its own step size and dropout."""
        losses = {} if losses is None else losses
        nlp, is_training_loop = find_caller()
        if is_training_loop and self._is_just_fitted:
            return losses
        with plain_in_spacy_command():
            if nlp and is_training_loop and nlp.config.interpolate()["training"]["max_steps"] == 1:
                loss = self._tune_on_corpus(nlp)
            else:
                fitted = self._fitted
                new = [eg for eg in examples if not (fitted and fingerprint(eg) in fitted)]
                loss = self._tune_on(new, nlp)
        if self.tuner_class:
            losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def add_label(self, label: str) -> int:
        """List a label that examples are yet to teach. Return 1 if it is new, and otherwise 0."""
        is_new = label not in self.labels
        self._added_labels += [label] if is_new else []
        return int(is_new)

    def with_added_labels(self, labels: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*labels, *self._added_labels]))

    def _tune_on(self, examples: list[Example], nlp: Language | None) -> float:
        examples = [eg for eg in examples if self.has_gold(eg.reference) and eg.text.strip()]
        if not examples:
            return 0.0
        if not self.tuner_class:
            raise ClassicError(
                f"Cannot update {self.name}: its model is fitted all at once, and cannot learn "
                "further. To fit it again, on the old examples and the new, call nlp.initialize, "
                "or give it a `factory` in the config and no `source`. To keep it as it is, "
                f"disable it with nlp.select_pipes, or list it in frozen_components."
            )
        self._tuner = self._tuner or self.tuner_class(self.get_model())
        data = TrainingData(lambda: examples, nlp, self.name, is_update=True)
        return self.tune(data, self._tuner)

    def _tune_on_corpus(self, nlp: Language) -> float:
        """A config for models that are fitted at once has one step, which must do it all."""
        config = nlp.config.interpolate()
        (corpus,) = util.resolve_dot_names(config, [config["training"]["train_corpus"]])
        examples, random, loss = list(corpus(nlp)), Random(config["training"]["seed"]), 0.0
        for _ in progress(range(TUNING_EPOCHS), desc=self.name, unit="epoch"):
            random.shuffle(examples)
            loss = sum(self._tune_on(batch, nlp) for batch in util.minibatch(examples, 100))
        self._is_just_fitted = True
        return loss

    def train(self, data: TrainingData) -> None:
        self._model = self.model_class(self.fit(data) | {"settings": self.settings.to_state()})

    def find_model(self) -> M | None:
        """The model that was trained or loaded, or else the bundled one if its settings match."""
        if self._tuner:
            return self._tuner.model
        if self._model is None:
            bundled = bundled_model(self.factory, self.model_class, self.lang)
            if bundled and bundled.state["settings"] == self.settings.to_state():
                self._model = bundled
        return self._model

    def get_model(self) -> M:
        if model := self.find_model():
            return model
        name = self.factory.removeprefix("classic_")
        reason = (
            "the bundled weights were trained with other `model` settings"
            if bundled_model(self.factory, self.model_class, self.lang)
            else f"no weights are bundled for it in the language {self.lang!r}"
        )
        raise ClassicError(
            f"{self.name} is not trained, and {reason}. Train it with `spacy train "
            f"configs/{name}.cfg` (`spacy-classic config {name}` prints that file), or with "
            f"`nlp.initialize(lambda: examples)`{' and `nlp.update`' * self.is_trainable}."
        )

    def require(self, batch: Batch, attributes: Iterable[str]) -> None:
        """Refuse a Doc none of whose words has an annotation that the model reads."""
        for name in attributes:
            if name in _SET_BY and not (present := batch.column(name) != 0).all():
                docs = batch.doc_of_word
                if not np.isin(docs, docs[present]).all():
                    raise ClassicError(
                        f"{self.name} needs {name} on the tokens. Add a pipe that sets it: "
                        f"nlp.add_pipe({_SET_BY[name]!r}, before={self.name!r}). "
                        f"Or leave out {self.name} too."
                        + " Its `morphology` must be true."
                        * (name == "MORPH")
                    )

    def require_scheme(self, batch: Batch, scheme: Sequence[str]) -> None:
        """Refuse a Doc whose fine tags are mostly not from the scheme that the model reads."""
        if not scheme:
            return
        tags = batch.column("TAG")
        foreign = ~np.isin(tags, batch.string_ids(["", *scheme]))
        for doc in np.unique(batch.doc_of_word[foreign]):
            own = slice(*batch.doc_of_word.searchsorted([doc, doc + 1]))
            unknown = list(dict.fromkeys(tags[own][foreign[own]].tolist()))
            if foreign[own].mean() > 0.5 and len(unknown) > STRAYS:
                raise ClassicError(
                    f"{self.name} was trained with another scheme of TAG labels, which has no "
                    f"{batch.strings[unknown[0]]!r}. Use the tagger that it was trained with, or "
                    "retrain it."
                )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return storage.dumps(self.factory, self.saved_state())

    def saved_state(self) -> State:
        model = self.find_model()
        return self.whole_state(model) if model else {}

    def whole_state(self, model: M) -> State:
        """All that a saved pipeline needs to do the same with any later release."""
        return model.state

    def restore(self, state: State) -> None:
        """Take back a whole state. That of an untrained component is empty."""
        self._model = self.model_class(state) if state else None
        self._tuner, self._is_just_fitted, self._fitted = None, False, set()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with storage.reading(self.name):
            self.restore(storage.loads(self.factory, data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.save(self.factory, self.saved_state(), Path(path) / MODEL_FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path) / MODEL_FILE
        with storage.reading(file):
            self.restore(storage.load(self.factory, file))
        return self


@cache
def bundled_model(factory: str, model_class: Any, lang: str) -> Any:
    file = MODELS / lang / factory / MODEL_FILE
    with storage.reading(file):
        return model_class(storage.load(factory, file)) if file.exists() else None
