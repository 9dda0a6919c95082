"""The base of the components whose model is fitted all at once, and may then be fine-tuned."""

from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from spacy import util
from spacy.language import Language
from spacy.training import Example

from ..errors import ClassicError, plain_in_spacy_command
from ..io.progress import progress
from ..io.storage import State
from .model import Settings
from .pipe import BasePipe, M, Scorer
from .training import TrainingData, fingerprint
from .tuning import Tuner
from .updates import find_caller

TUNING_EPOCHS = 10  # when `spacy train` fine-tunes in one step

S = TypeVar("S", bound=Settings)


class Component(BasePipe[M], Generic[S, M]):
    """A pipe whose model is fitted all at once, in `initialize`.

    A subclass names its factory and its model's class, and defines `fit` and `annotate`. One that
    can be fine-tuned also has a `tuner_class`, and defines `tune`.
    """

    tuner_class: ClassVar[type[Tuner] | None] = None
    _tuner: Any
    _is_just_fitted: bool
    _fitted: set[int]  # the examples that a network beside it will be given again

    def __init__(
        self,
        lang: str,
        name: str,
        settings: S,
        *,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, overwrite=overwrite, scorer=scorer)
        self.settings = settings
        self._forget_training()

    def fit(self, data: TrainingData) -> Mapping[str, Any]:
        """Return the state of a new model."""
        raise NotImplementedError

    def tune(self, data: TrainingData, tuner: Any) -> float:
        """Teach the tuner these examples, and return their loss."""
        raise NotImplementedError

    def saved_settings(self) -> State:
        return self.settings.to_state()

    def may_use(self, bundled: M) -> bool:
        """The default settings ask for the bundled weights, however those were trained."""
        return self.saved_settings() == type(self.settings)().to_state()

    def find_model(self) -> M | None:
        return self._tuner.model if self._tuner else super().find_model()

    def restore(self, state: State) -> None:
        super().restore(state)
        self._forget_training()

    def train(self, data: TrainingData) -> None:
        self._model = self.model_class({**self.fit(data), "settings": self.saved_settings()})
        self.note_fitted(data)

    def note_fitted(self, data: TrainingData) -> None:
        """A training loop will now bring these examples to `update`, where they are no news."""
        self._forget_training()
        self._is_just_fitted = True
        if data.has_network:
            self._fitted = set(map(fingerprint, data.examples()))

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

    def _forget_training(self) -> None:
        self._tuner, self._is_just_fitted, self._fitted = None, False, set()
