"""How a label for each word lies on a Doc: as tags, as entities or as chunks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from numpy import ndarray
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.training import TrainingData
from ..features.sentences import Sentences
from ..io.storage import State
from .lattice import Constraints


class LabelScheme(ABC):
    """Translates between the annotation of Docs and a model's numbered labels.

    It holds nothing that is learned. The labels themselves are the model's, so it is given that.
    """

    attributes: tuple[str, ...] = ()  # the token attributes that hold the labels

    @abstractmethod
    def labels(self, model: Any) -> Sequence[str]:
        """Return what the component lists as its `labels`."""

    @abstractmethod
    def label_names(self, model: Any) -> list[tuple[str, ...]]:
        """Return, for each label, the name to show and any others that users may call it by."""

    @abstractmethod
    def marginal_names(self, model: Any, attribute: str | None) -> list[str]:
        """Return each label's key in the dicts of `marginals`, and last that of whitespace."""

    @abstractmethod
    def label_on(self, token: Token, model: Any) -> str:
        """Return a name of the label that a token has, or "" if it has none."""

    @abstractmethod
    def has_preset(self, batch: Batch) -> bool:
        """Say whether any token has a label already."""

    @abstractmethod
    def preset(self, batch: Batch, sentences: Sentences, model: Any) -> Constraints:
        """Return the labels that agree with what is on the words."""

    def starts(self, batch: Batch, *, constrained: bool) -> ndarray:
        """Return which words start a sentence, which preset labels may bear on."""
        return batch.starts

    def without_preset(self, batch: Batch, labels: ndarray) -> ndarray:
        """Return the labels of a constrained path, less any that must not be written again."""
        return labels

    @abstractmethod
    def write(
        self, batch: Batch, sentences: Sentences, labels: ndarray, model: Any, *, overwrite: bool
    ) -> None:
        """Put a label for each word on the Docs, beside what they have unless `overwrite`."""

    @abstractmethod
    def analysis(self, sent: Doc | Span, batch: Batch, path: list[int], model: Any) -> Any:
        """Return what `nbest` shows of a label for each word."""

    @abstractmethod
    def has_gold(self, doc: Doc) -> bool:
        """Say whether a gold Doc has any of these labels."""

    @abstractmethod
    def find_labels(self, data: TrainingData) -> tuple[Sentences, State]:
        """Return the gold sentences, and the part of a model's state that says its labels."""

    @abstractmethod
    def gold_labels(self, batch: Batch, model: Any) -> tuple[ndarray, Constraints]:
        """Return which words of some gold Docs start a sentence, and the labels they may have."""

    @abstractmethod
    def known_values(self, model: Any) -> dict[str, Sequence[str]]:
        """Return the values that a model can give to each token attribute."""

    def check(self, model: Any) -> None:  # noqa: B027
        """Raise a ValueError if a loaded model has a label that no Doc could take."""
