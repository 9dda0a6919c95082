"""The linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

    p(y | x) = exp(score(x, y)) / Z(x)
    score(x, y) = sum over t of  w . f(x, t, y_t)  +  transitions[y_t-1, y_t]

The gradient of -log p(y | x) is the expected count of each feature minus its count in y. Where
y is only partly known, the second term is an expectation too, over the labellings that agree.
A forbidden transition scores minus infinity, in training and in use.
"""

from typing import Annotated

import numpy as np
from numpy import ndarray

from ..io.schema import Array
from ..io.storage import State
from ..lexical import WordKnowledge
from ..linear._learner import Learner
from ..linear._weights import Weights
from ..linear.learners import LinearSettings
from ..linear.steps import Gradients
from ..linear.weights import pack_cells, unpack, unpack_cells
from .chain import RUN_WORDS
from .lattice import Constraints, Lattice, Posteriors
from .window_model import (
    Problem,
    WindowModel,
    WindowState,
    state_keys,
    state_weights,
)
from .window_training import WindowTraining

# Training ignores a label whose emission is this far below the word's best.
SGD_MARGIN = 10.0
EXACT_MARGIN = 25.0  # what is left out is lost in rounding


def _n_states(state: WindowState) -> int:
    return state["parts"].shape[1] + 1


class CRFState(WindowState):
    """A CRF also says which transitions are forbidden, if any are."""

    forbidden: Annotated[ndarray | None, Array(bool, _n_states, _n_states)]


class CRF(WindowModel):
    """A first-order chain that is normalised over whole labellings."""

    state: CRFState

    def __init__(self, state: CRFState, knowledge: WordKnowledge | None = None) -> None:
        super().__init__(state, knowledge)
        self.forbidden = state["forbidden"]
        self.transition_parts = _transition_parts(state["parts"])
        transitions = unpack(state["transitions"], self.transition_parts)
        self.lattice = _lattice(transitions, self.forbidden)

    def training(self, problem: Problem, settings: LinearSettings, seed: int) -> "CRFTraining":
        return CRFTraining(problem, settings, seed)

    def widened(self, parts: ndarray) -> State:
        """Renumber the start and the end, which come after the labels."""
        keys, outputs, values = unpack_cells(self.state["transitions"])
        old, new = self.lattice.n_labels, parts.shape[1]
        keys = np.where(keys == old + 1, np.uint32(new + 1), keys)
        outputs = np.where(outputs == old, np.uint16(new), outputs)
        return {"transitions": pack_cells(keys, outputs, values)}


def fit_crf(problem: Problem, settings: LinearSettings, *, seed: int, title: str) -> CRFState:
    """Fit a CRF and return its state. A perceptron's scores are calibrated on held-out data."""

    def fit(problem: Problem) -> CRFState:
        return {**CRFTraining(problem, settings, seed).fit(title), "forbidden": problem.forbidden}

    state = fit(problem)
    if settings.algorithm == "perceptron" and len(problem.sentences) > 1:
        *_, last_tenth = problem.sentences.folds(10)
        rest, held_out = map(problem.select, last_tenth)
        temperature = _fit_temperature(CRF(fit(rest), problem.knowledge), held_out)
        for name in ("emissions", "transitions"):
            state[name] = {**state[name], "unit": state[name]["unit"] / temperature}
    return state


class CRFTraining(WindowTraining):
    """The training of a CRF, whose gradient comes from forward-backward."""

    def __init__(self, problem: Problem, settings: LinearSettings, seed: int) -> None:
        super().__init__(problem, settings, seed)
        self.transitions = Learner(_transition_parts(problem.parts))

    def gradients(
        self, keys: ndarray, words: ndarray, offsets: ndarray, *, exact: bool
    ) -> Gradients:
        lattice = _lattice(self.transitions, self.problem.forbidden)
        scores = self.emissions.scores(keys)
        both = (scores, self.problem.gold.select(words).apply(scores))
        if self.settings.algorithm == "perceptron":
            model, gold = (_best_path(lattice, e, offsets) for e in both)
        else:
            margins = [EXACT_MARGIN if exact else SGD_MARGIN] * 2
            if (
                forbidden := self.problem.forbidden
            ) is not None:  # an unlikely label may be the only way on
                margins = [np.inf if exact else self._margin(scores, forbidden), np.inf]
            model, gold = (
                lattice.posteriors(emissions, offsets, margin=margin)
                for emissions, margin in zip(both, margins, strict=True)
            )
        by_state = (model.transitions - gold.transitions).astype(np.float32)
        return float((model.log_z - gold.log_z).sum()), [
            self.emissions.gradient(keys, model.marginals - gold.marginals),
            self.transitions.gradient(state_keys(len(by_state)), by_state),
        ]

    def _margin(self, scores: ndarray, forbidden: ndarray) -> float:
        """In a large corpus, keep label 0 within the margin, if it makes a path by itself."""
        if not self.is_large or forbidden[[0, -1, 0], [0, 0, -1]].any():
            return np.inf
        np.maximum(scores[:, 0], scores.max(axis=1) - SGD_MARGIN + 0.1, out=scores[:, 0])
        return SGD_MARGIN


def _best_path(lattice: Lattice, emissions: ndarray, offsets: ndarray) -> Posteriors:
    """The counts of a distribution that has all its mass on the Viterbi path."""
    labels = lattice.viterbi(emissions, offsets, reused=False)
    only = Constraints(labels, np.eye(lattice.n_labels, dtype=bool))
    return lattice.posteriors(only.apply(emissions), offsets)


def _fit_temperature(crf: CRF, held_out: Problem) -> float:
    """The divisor of all scores that makes held-out labels likeliest."""
    from scipy.optimize import minimize_scalar  # slow to import, and rarely needed

    def loss(log_temperature: float) -> float:
        scale = np.float32(np.exp(-log_temperature))
        lattice = Lattice(crf.lattice.transitions * scale)
        total = 0.0
        for run, place in held_out.sentences.runs(RUN_WORDS):
            scores = crf.emissions(run) * scale
            gold_scores = held_out.gold.select(place).apply(scores)
            total += lattice.posteriors(scores, run.offsets).log_z.sum()
            total -= lattice.posteriors(gold_scores, run.offsets).log_z.sum()
        return total

    return float(np.exp(minimize_scalar(loss, bounds=(0, 5), options={"xatol": 0.01}).x))


def _lattice(transitions: Weights, forbidden: ndarray | None) -> Lattice:
    table = state_weights(transitions, transitions.n_labels)
    if forbidden is not None:
        table[forbidden] = -np.inf
    return Lattice(table)


def _transition_parts(parts: ndarray) -> ndarray:
    return np.arange(parts.shape[1] + 1, dtype=np.int32)[None]
