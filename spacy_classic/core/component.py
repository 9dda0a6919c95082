"""The base of every component: batching, training, bundled weights and saving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import ClassicError, plain_in_spacy_command
from . import storage
from .batch import Batch, batches
from .files import replacing
from .model import Model, Settings
from .storage import MODEL_FILE, MODELS, State
from .training import TrainingData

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

    A subclass names its factory and its model's class, and defines `fit` and `annotate`.
    """

    factory: ClassVar[str]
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

    def fit(self, data: TrainingData) -> State:
        """Return the state of a new model."""
        raise NotImplementedError

    def annotate(self, docs: Sequence[Doc], model: M) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc], self.get_model())
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches(stream, batch_size):
            try:
                self.annotate(docs, self.get_model())
            except Exception:
                failed = True
            else:
                failed = False
            # After a failure go one at a time, so that an error handler loses only those at fault.
            yield from super().pipe(docs) if failed else docs

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Train from nothing. With no examples, leave everything as it is."""
        with plain_in_spacy_command():
            data = TrainingData(get_examples, nlp, self.name)
            if not data.is_empty:
                data.check_tokenizer()
                self.train(data)

    def train(self, data: TrainingData) -> None:
        self._model = self.model_class(self.fit(data) | {"settings": self.settings.to_state()})

    def find_model(self) -> M | None:
        """The model that was trained or loaded, or else the bundled one if its settings match."""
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
        model = self.find_model()
        return storage.dumps(self.factory, self.whole_state(model) if model else {})

    def whole_state(self, model: M) -> State:
        """All that a saved pipeline needs to do the same with any later release."""
        return model.state

    def restore(self, state: State) -> None:
        """Take back a whole state. That of an untrained component is empty."""
        self._model = self.model_class(state) if state else None

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with storage.reading(self.name):
            self.restore(storage.loads(self.factory, data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with replacing(Path(path) / MODEL_FILE) as file:
            file.write(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path) / MODEL_FILE
        with storage.reading(file):
            self.restore(storage.loads(self.factory, file.read_bytes()))
        return self


@cache
def bundled_model(factory: str, model_class: Any, lang: str) -> Any:
    file = MODELS / lang / factory / MODEL_FILE
    with storage.reading(file):
        return model_class(storage.loads(factory, file.read_bytes())) if file.exists() else None
