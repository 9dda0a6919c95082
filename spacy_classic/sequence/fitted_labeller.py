"""The base of the labellers whose model is linear in named features, and so can give reasons."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Token

from ..core.batch import Batch
from ..core.component import Component, S
from ..core.training import TrainingData
from ..core.words import is_word
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.storage import State
from ..linear.reasons import Explanation
from .chain import STRONGEST, LinearChain
from .explanation import END, START, explain_word
from .labeller import Labeller, sentence_around
from .user_features import feature_columns


class FittedLabeller(Labeller[Any], Component[S, Any]):
    """A labeller with an HMM, a MEMM or a CRF, which is fitted all at once."""

    def sentences(self, batch: Batch, model: Any, starts: ndarray) -> Sentences:
        sentences = batch.sentences(starts)
        if model.feature_functions:
            return sentences.with_columns(**feature_columns([batch], model.feature_functions))
        return sentences

    def tuning_sentences(
        self, data: TrainingData, model: LinearChain, gold: Sentences
    ) -> Sentences:
        """Return the gold sentences with the columns that a fitted model reads."""
        if not (model.columns or model.feature_functions):
            return gold
        batch = self.batch(data.tuning_inputs(model.columns), model)
        starts = np.isin(np.arange(len(gold.words)), gold.offsets)
        return self.sentences(batch, model, starts)

    def whole_state(self, model: Any) -> State:
        return model.whole_state()

    def explain(self, token: Token, *, against: str | None = None) -> Explanation:
        """Say why a token has its label, or the best one if it has none, and not the next best."""
        if not isinstance(token, Token):
            raise ClassicError("explain takes a Token. For an entity, pass its first: span[0].")
        if not is_word(token):
            raise ClassicError("Whitespace is hidden from the model, so there is no reason for it.")
        scheme, model = self.label_scheme, self.get_model()
        if label := scheme.label_on(token, model):
            self._labels_named(
                label
            )  # a ruler may have set a label that the model knows nothing of
        sent = sentence_around(token.doc[token.i : token.i + 1])
        batch, sentence = self.sentence(sent, model)
        places = (batch.words + sent.start).tolist()
        t = places.index(token.i)
        preset = scheme.preset(batch, sentence, model)
        return explain_word(
            model,
            sentence,
            t,
            names=[names[0] for names in scheme.label_names(model)],
            places=places,
            allowed=preset.allowed[preset.rows[t]],
            rivals=self._labels_named(against),
        )

    def strongest_features(self, label: str, n: int = 20) -> list[tuple[str, float]]:
        """Return the n features that speak most for a label, with their weights."""
        if not 0 <= n <= STRONGEST:
            raise ClassicError(f"n is {n}, but a model names {STRONGEST} features for each label.")
        labels = np.flatnonzero(self._labels_named(label))
        return _largest((pair for y in labels for pair in self.get_model().strongest(y)), n)

    def strongest_transitions(
        self, label: str | None = None, n: int = 20
    ) -> list[tuple[tuple[str, str], float]]:
        """Return the n pairs of neighbouring labels that weigh most, of those with `label`."""
        model, chosen = self.get_model(), np.append(self._labels_named(label), False)
        names = [names[0] for names in self.label_scheme.label_names(model)]
        before, after = [*names, START], [*names, END]
        table = model.lattice.transitions[: len(before)]
        pairs = np.argwhere((chosen[:, None] | chosen) & np.isfinite(table)).tolist()
        return _largest((((before[q], after[y]), float(table[q, y])) for q, y in pairs), n)

    def _labels_named(self, name: str | None) -> ndarray:
        """Return a mask of the labels that go by this name, or of all labels for None."""
        labels = self.label_scheme.label_names(self.get_model())
        mask = np.array([name is None or name in names for names in labels])
        if not mask.any():
            known = ", ".join(dict.fromkeys(names[0] for names in labels))
            raise ClassicError(f"{self.name} has no label {name!r}. It has {known}.")
        return mask


def _largest(weighted: Iterable[tuple[Any, float]], n: int) -> list[tuple[Any, float]]:
    """What occurs twice counts by its larger weight."""
    best = dict(sorted(weighted, key=lambda pair: pair[1]))
    return sorted(best.items(), key=lambda pair: -pair[1])[:n]
