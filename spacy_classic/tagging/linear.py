"""What the linear taggers, the entity recogniser and the chunker add to the core's window models:
word knowledge, and the user's own feature functions.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import spacy
from numpy import ndarray

from ..core.batch import Batch
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io import checks
from ..io.storage import State
from ..lexical import restore_knowledge
from ..sequence.labeller import Explainable
from ..sequence.window import BAG
from .settings import LabellerSettings

S = TypeVar("S", bound=LabellerSettings)


class LinearLabeller(Explainable[S]):
    def sentences(self, batch: Batch, model: Any, starts: ndarray) -> Sentences:
        sentences = super().sentences(batch, model, starts)
        if functions := model.state["settings"]["features"]:
            return sentences.with_columns(**{BAG: _bags(batch, functions)})
        return sentences

    def training_bags(self, data: TrainingData) -> dict[str, ndarray]:
        """The column of the user's features for the gold words, if there are any."""
        if not self.settings.features:
            return {}
        batches = data.input_batches([], before=self.name)
        return {BAG: np.concatenate([_bags(batch, self.settings.features) for batch in batches])}

    def tuning_sentences(self, data: TrainingData, model: Any, gold: Sentences) -> Sentences:
        """The gold sentences, with the columns that a fitted model reads."""
        if not (model.columns or model.state["settings"]["features"]):
            return gold
        batch = self.batch(data.tuning_inputs(model.columns), model)
        starts = np.isin(np.arange(len(gold.words)), gold.offsets)
        return self.sentences(batch, model, starts)

    def restore(self, state: State) -> None:
        if state:
            checks.types(state["settings"], features=list[str])
        super().restore(state)

    def whole_state(self, model: Any) -> State:
        knowledge = restore_knowledge(model.state["knowledge"], model.state["lang"])
        kept = knowledge and knowledge.for_attributes(model.attribute_names)
        return super().whole_state(model) | {"knowledge": kept}


def _bags(batch: Batch, names: Sequence[str]) -> ndarray:
    functions = list(map(_registered, names))
    words = (token for part in batch.docs for token in part if not token.text.isspace())
    bags = (
        tuple(dict.fromkeys(text for name, f in functions for text in _texts(name, f(word))))
        for word in words
    )
    return np.fromiter(bags, object, len(batch.words))


def _registered(name: str) -> tuple[str, Callable]:
    if name not in spacy.registry.misc:
        raise ClassicError(
            f"The feature function {name!r} is not in spacy.registry.misc. Import the code that "
            "registers it, or name its file with --code."
        )
    return name, spacy.registry.misc.get(name)


def _texts(function: str, features: Any) -> Iterable[str]:
    """From a dict, "name=value" for a string or a whole number, and "name" for True."""
    if isinstance(features, Mapping):
        features = [
            name
            if isinstance(value, bool)
            else f"{name}={value}"
            if isinstance(value, str | int)
            else value
            for name, value in (
                (k, v.item() if isinstance(v, np.generic) else v) for k, v in features.items()
            )
            if value is not None and value is not False
        ]
    for text in (
        [features] if isinstance(features, str) or not isinstance(features, Iterable) else features
    ):
        if not isinstance(text, str):
            raise ClassicError(
                f"The feature function {function!r} gave {text!r}. It must give strings, or a dict "
                "of strings, whole numbers and booleans. Round a real number into a few classes."
            )
        yield text
