"""The base of every component: batching, finding its model, and saving it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..errors import ClassicError, plain_in_spacy_command
from ..io import display, storage
from ..io.storage import MODEL_FILE, MODELS, State
from .batch import Batch, batches
from .model import Model, Settings
from .pipeline import Sentence, Upstream
from .training import NoGoldError, TrainingData
from .updates import find_maker

STRAYS = 2  # so few different unknown tags in a Doc do not show another scheme

_SET_BY = {
    "TAG": "classic_crf_tagger",
    "POS": "classic_crf_tagger",
    "MORPH": "classic_crf_tagger",
    "LEMMA": "classic_lemmatizer",
    "DEP": "classic_dep_parser",
}

M = TypeVar("M", bound=Model)
Scorer = Callable[..., dict[str, Any]]


class BasePipe(Pipe, Generic[M]):
    """A pipe that annotates batches of Docs with a model. It does not know how that is learned.

    A subclass names its factory and its model's class, and defines `annotate` and `train`.
    """

    factory: ClassVar[str]
    learns_from: ClassVar[tuple[str, ...]] = ("ORTH",)  # token attributes, or names of span groups
    takes_silver: ClassVar[bool] = False  # whether it also learns from `corpora.silver`
    model_class: Callable[[Any], M]

    def __init__(
        self, lang: str, name: str, *, overwrite: bool = False, scorer: Scorer | None = None
    ) -> None:
        self.lang = lang
        self.bundle = lang  # the folder of its bundled weights
        self.name = name
        self.overwrite = overwrite
        self.scorer = scorer
        self.upstream = Upstream(find_maker())
        self._model: M | None = None
        self._added_labels: list[str] = []

    def annotate(self, docs: Sequence[Doc], model: M) -> None:
        """Write the model's answers on the Docs."""
        raise NotImplementedError

    def train(self, data: TrainingData) -> None:
        """Replace the model by a new one for these examples."""
        raise NotImplementedError

    def saved_settings(self) -> Any:
        """The settings as a state has them."""
        raise NotImplementedError

    def default_model(self) -> M | None:
        """The model to use until one is trained or loaded: the bundled one, if it fits."""
        bundled = bundled_model(self.factory, self.model_class, self.bundle)
        return bundled if bundled and self.may_use(bundled) else None

    def may_use(self, bundled: M) -> bool:
        """Say whether a bundled model is one that its settings ask for."""
        return bundled.state["settings"] == self.saved_settings()

    def find_model(self) -> M | None:
        """Return the model in use, if there is one."""
        if self._model is None:
            self._model = self.default_model()
        return self._model

    def get_model(self) -> M:
        """Return the model in use, or raise an error that says how to train one."""
        if model := self.find_model():
            return model
        name = self.factory.removeprefix("classic_")
        reason = (
            "the bundled weights go with other `model` settings"
            if bundled_model(self.factory, self.model_class, self.lang)
            else f"no weights are bundled for it in the language {self.lang!r}"
        )
        then = " and `nlp.update`" if self.is_trainable else ""
        raise ClassicError(
            f"{self.name} is not trained, and {reason}. Train it with `spacy train "
            f"configs/{name}.cfg` (`spacy-classic config {name}` prints that file), or with "
            f"`nlp.initialize(lambda: examples)`{then}."
        )

    def as_doc(self, sent: Sentence) -> Doc | Span:
        """Return a string or a list of words as the earlier pipes would hand it on."""
        return sent if isinstance(sent, Doc | Span) else self.upstream.annotate(sent, self)

    def __repr__(self) -> str:
        """It loads no model, so the bundled weights show only once they have been used."""
        name = self.factory if self.name == self.factory else f"{self.factory} {self.name!r}"
        settings = getattr(self, "settings", None)
        changes = settings.changes() if isinstance(settings, Settings) else []
        n_labels = len(self.labels) if self._model else 0
        labels = display.counted(n_labels, "label") if n_labels else ""
        return display.summary(name, f"lang={self.lang!r}", *changes, labels)

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc], self.get_model())
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate a stream of Docs, in batches."""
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
            wanted = self.has_gold if self.takes_silver else None
            data = TrainingData(get_examples, nlp, self.name, is_silver_for_it=wanted)
            if not data.is_empty:
                # `spacy debug model` also initializes a frozen pipe, which may have no gold.
                frozen = data.config.get("training", {}).get("frozen_components", ())
                with suppress(NoGoldError) if self.name in frozen else nullcontext():
                    data.check_tokenizer()
                    self.train(data)

    def has_gold(self, doc: Doc) -> bool:
        """Say whether a gold Doc has any of the annotation that it learns from."""
        return any(
            doc.has_annotation(name) if name.isupper() else name in doc.spans
            for name in self.learns_from
        )

    def add_label(self, label: str) -> int:
        """List a label that examples are yet to teach. Return 1 if it is new, and otherwise 0."""
        is_new = label not in self.labels
        self._added_labels += [label] if is_new else []
        return int(is_new)

    def with_added_labels(self, labels: Iterable[str]) -> tuple[str, ...]:
        """Return a model's labels, and then those that `add_label` has listed."""
        return tuple(dict.fromkeys([*labels, *self._added_labels]))

    def require(self, batch: Batch, attributes: Iterable[str]) -> None:
        """Refuse a Doc none of whose words has an annotation that the model reads."""
        for name in attributes:
            if name in _SET_BY and not batch.has_all(name):
                docs = batch.doc_of_word
                if not np.isin(docs, docs[batch.column(name) != 0]).all():
                    raise ClassicError(
                        f"{self.name} needs {name} on the tokens. Add a pipe that sets it: "
                        f"nlp.add_pipe({_SET_BY[name]!r}, before={self.name!r}). "
                        f"Or leave out {self.name} too."
                        + (" Its `morphology` must be true." if name == "MORPH" else "")
                    )

    def require_scheme(self, batch: Batch, scheme: Sequence[str]) -> None:
        """Refuse a Doc whose fine tags are mostly not from the scheme that the model reads."""
        if not scheme or _tag_ids(tuple(scheme)).issuperset(batch.tokens["TAG"].tolist()):
            return
        tags = batch.column("TAG")
        foreign = ~np.isin(tags, batch.string_ids(["", *scheme]))
        for doc in np.unique(batch.doc_of_word[foreign]):
            words = slice(*batch.doc_of_word.searchsorted([doc, doc + 1]))
            unknown = list(dict.fromkeys(tags[words][foreign[words]].tolist()))
            if foreign[words].mean() > 0.5 and len(unknown) > STRAYS:
                raise ClassicError(
                    f"{self.name} was trained with another scheme of TAG labels, which has no "
                    f"{batch.strings[unknown[0]]!r}. Use the tagger that it was trained with, or "
                    "retrain it."
                )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the model file, with all the weights that are in use."""
        return storage.dumps(self.factory, self.saved_state())

    def saved_state(self) -> State:
        """What goes into its model file."""
        model = self.find_model()
        return self.whole_state(model) if model else {}

    def whole_state(self, model: M) -> State:
        """All that a saved pipeline needs to do the same with any later release."""
        return model.state

    def restore(self, state: State) -> None:
        """Take back a whole state. That of an untrained component is empty."""
        self._model = self.model_class(state) if state else None

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model that `to_bytes` gave."""
        with storage.reading(self.name):
            self.restore(storage.loads(self.factory, data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model file in a folder."""
        storage.save(self.factory, self.saved_state(), Path(path) / MODEL_FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Take the model that `to_disk` saved in a folder."""
        file = Path(path) / MODEL_FILE
        with storage.reading(file):
            self.restore(storage.load(self.factory, file))
        return self


@lru_cache(64)
def _tag_ids(scheme: tuple[str, ...]) -> frozenset[int]:
    return frozenset(map(get_string_id, ("", "_SP", *scheme)))


@cache
def bundled_model(factory: str, model_class: Any, bundle: str) -> Any:
    """Return the model that ships for a factory in a folder, or None. It is shared."""
    file = MODELS / bundle / factory / MODEL_FILE
    with storage.reading(file):
        return model_class(storage.load(factory, file)) if file.exists() else None
