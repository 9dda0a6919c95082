"""The linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

    p(y | x) = exp(score(x, y)) / Z(x)
    score(x, y) = sum over t of  w . f(x, t, y_t)  +  transitions[y_t-1, y_t]

The gradient of -log p(y | x) is the expected count of each feature minus its count in y. Where
y is only partly known, the second term is an expectation too, over the labellings that agree.

Templates may read lexicons that are learned from the labels, such as the tags that a word can
have. In training, each tenth of the data sees the lexicons of the other nine, so that the
weights learn how far to trust them on new text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy import ndarray

from . import learners
from ._features import window_keys
from ._weights import Learner, Weights
from .chain import RUN_WORDS, ChainModel
from .lattice import Constraints, Lattice, Posteriors
from .learners import LinearSettings
from .sentences import Sentences
from .storage import State
from .templates import (
    TOKEN_ATTRIBUTES,
    Attributes,
    Lexicons,
    Template,
    attribute_names,
    compile_templates,
)
from .weights import unpack
from .window import WindowScorer, parse_window_templates

LEXICON_FOLDS = 10
BATCH_WORDS = 200  # words between two looks at the weights, in online learning
MIN_BATCHES = 50  # in an epoch, so that a small corpus takes enough steps
# Training ignores a label whose emission is this far below the word's best.
SGD_MARGIN = 10.0
EXACT_MARGIN = 25.0  # what is left out is lost in rounding

LexiconLearner = Callable[[Sentences, Constraints], Lexicons]


@dataclass(frozen=True)
class CRFSettings(LinearSettings):
    """templates: the features, such as "lower[-1] suffix3[0]"."""

    templates: Sequence[str] = ()
    lexicon_names: ClassVar[tuple[str, ...]] = ()

    def check(self) -> None:
        super().check()
        self.parsed()

    def parsed(self) -> list[Template]:
        return parse_window_templates(self.templates, self.lexicon_names)

    @property
    def columns(self) -> tuple[str, ...]:
        return _columns(self.parsed())


class CRF(ChainModel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        parts, lexicons = state["parts"], state["lexicons"]
        if parts.min() < 0 or parts.max() >= parts.size:
            raise ValueError("its labels do not fit its weights")
        templates = parse_window_templates(state["templates"], list(lexicons))
        self.columns = _columns(templates)
        weights = unpack(state["emissions"], parts)
        self._scorer = WindowScorer(templates, weights, state["lang"], lexicons)
        self.lattice = _lattice(unpack(state["transitions"], _transition_parts(parts)))

    def emissions(self, sentences: Sentences) -> ndarray:
        return self._scorer.scores(sentences)


def fit_crf(
    sentences: Sentences,
    gold: Constraints,
    settings: CRFSettings,
    *,
    parts: ndarray,
    learn_lexicons: LexiconLearner,
    lang: str,
    seed: int,
    title: str,
) -> State:
    """Return the state of a CRF whose labels have these parts (see `label_parts`)."""

    def fit(sentences: Sentences, gold: Constraints) -> State:
        training = CRFTraining(sentences, gold, settings, parts, learn_lexicons, lang, seed)
        learners.fit([training.emissions, training.transitions], training.sweep, settings, title)
        return {
            "templates": list(settings.templates),
            "lang": lang,
            "parts": parts,
            "lexicons": training.lexicons,
            "emissions": learners.finish(training.emissions, settings),
            "transitions": learners.finish(training.transitions, settings, dropped_out=False),
        }

    state = fit(sentences, gold)
    if settings.algorithm == "perceptron" and len(sentences) > 1:
        *_, last_tenth = sentences.folds(10)
        (rest, in_rest), (held_out, in_held_out) = map(sentences.select, last_tenth)
        trial = CRF(fit(rest, gold.select(in_rest)))
        temperature = _fit_temperature(trial, held_out, gold.select(in_held_out))
        for weights in (state["emissions"], state["transitions"]):
            weights["unit"] /= temperature
    return state


class CRFTraining:
    """The data and the weights of a CRF while it learns."""

    def __init__(
        self,
        sentences: Sentences,
        gold: Constraints,
        settings: CRFSettings,
        parts: ndarray,
        learn_lexicons: LexiconLearner,
        lang: str,
        seed: int,
    ) -> None:
        self.emissions = Learner(parts)
        self.transitions = Learner(_transition_parts(parts))
        templates = settings.parsed()
        used = attribute_names(templates)
        self.lexicons = {k: v for k, v in learn_lexicons(sentences, gold).items() if k in used}
        self._sentences, self._gold, self._settings = sentences, gold, settings
        self._random = np.random.default_rng(seed)
        attributes = Attributes(used, lang, self.lexicons)
        self._templates = compile_templates(templates, attributes.names, int)
        self._values = attributes.values(sentences)
        if self.lexicons:
            columns = [attributes.names.index(name) for name in self.lexicons]
            for indices in sentences.folds(LEXICON_FOLDS):
                (rest, in_rest), (fold, in_fold) = map(sentences.select, indices)
                lexicons = learn_lexicons(rest, gold.select(in_rest))
                unseen = Attributes(list(self.lexicons), lang, lexicons)
                self._values[in_fold[:, None], columns] = unseen.values(fold)

    def sweep(self, epoch: int | None) -> float:
        order, size = np.arange(len(self._sentences)), RUN_WORDS
        if epoch is not None:
            self._random.shuffle(order)
            size = min(BATCH_WORDS, len(self._values) // MIN_BATCHES + 1)
        shuffled, positions = self._sentences.select(order)
        return sum(
            self._step(positions[place], batch.offsets, exact=epoch is None)
            for batch, place in shuffled.runs(size)
        )

    def _step(self, words: ndarray, offsets: ndarray, *, exact: bool) -> float:
        keys = window_keys(self._values[words], offsets, *self._templates)
        if not exact and self._settings.algorithm != "lbfgs":
            keys *= self._random.random(keys.shape, np.float32) >= self._settings.dropout
        lattice = _lattice(self.transitions)
        scores = self.emissions.scores(keys)
        gold_scores = self._gold.select(words).apply(scores)
        if self._settings.algorithm == "perceptron":
            model, gold = (_best_path(lattice, e, offsets) for e in (scores, gold_scores))
        else:
            margin = EXACT_MARGIN if exact else SGD_MARGIN
            model, gold = (
                lattice.posteriors(e, offsets, margin=margin) for e in (scores, gold_scores)
            )
        self.emissions.update(keys, model.marginals - gold.marginals)
        slopes = (model.transitions - gold.transitions).astype(np.float32)
        self.transitions.update(_transition_keys(len(slopes)), slopes)
        return float((model.log_z - gold.log_z).sum())


def _best_path(lattice: Lattice, emissions: ndarray, offsets: ndarray) -> Posteriors:
    """The counts of a distribution that has all its mass on the Viterbi path."""
    labels = lattice.viterbi(emissions, offsets, reused=False)
    only = Constraints(labels, np.eye(lattice.n_labels, dtype=bool))
    return lattice.posteriors(only.apply(emissions), offsets)


def _fit_temperature(crf: CRF, sentences: Sentences, gold: Constraints) -> float:
    """The divisor of all scores that makes held-out labels likeliest."""
    from scipy.optimize import minimize_scalar  # slow to import, and rarely needed

    def loss(log_temperature: float) -> float:
        scale = np.float32(np.exp(-log_temperature))
        lattice = Lattice(crf.lattice.transitions * scale)
        total = 0.0
        for run, place in sentences.runs(RUN_WORDS):
            scores = crf.emissions(run) * scale
            total += lattice.posteriors(scores, run.offsets).log_z.sum()
            total -= lattice.posteriors(gold.select(place).apply(scores), run.offsets).log_z.sum()
        return total

    return float(np.exp(minimize_scalar(loss, bounds=(0, 5), options={"xatol": 0.01}).x))


def _lattice(transitions: Weights) -> Lattice:
    return Lattice(transitions.scores(_transition_keys(transitions.n_labels)))


def _transition_keys(n_states: int) -> ndarray:
    """Transitions are weights too: the one feature is the label before, or the start."""
    return np.arange(1, n_states + 1, dtype=np.uint32)[:, None]


def _transition_parts(parts: ndarray) -> ndarray:
    return np.arange(parts.shape[1] + 1, dtype=np.int32)[None]


def _columns(templates: list[Template]) -> tuple[str, ...]:
    return tuple(name for name in attribute_names(templates) if name in TOKEN_ATTRIBUTES)
