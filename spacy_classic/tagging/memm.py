"""The maximum-entropy Markov model (Ratnaparkhi 1996; McCallum, Freitag and Pereira 2000).

    p(y | x) = product over t of  p(y_t | y_t-2, y_t-1, x)
    p(y_t | y_t-2, y_t-1, x) = softmax of  w . f(x, t, y_t) + u[y_t-1, y_t] + v[y_t-2, y_t-1, y_t]

Each step is normalised by itself, so training is logistic regression on the gold history, and
needs no lattice. The price is label bias: a later word cannot lower the probability of an earlier
tag. Features that look ahead make up for most of that.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.schema import Array, Rule
from ..io.storage import State
from ..lexical import restore_knowledge
from ..linear._learner import Learner
from ..linear.learners import LinearSettings
from ..linear.steps import Gradients
from ..linear.weights import pack_cells, unpack, unpack_cells
from ..sequence.lattice import MAX_PAIRS, Lattice
from ..sequence.window_model import Problem, WindowModel, WindowState, state_keys
from ..sequence.window_training import WindowTraining
from .crf import CRFTaggerSettings, LinearTaggerState, check_tags, tagging_problem
from .morphology import HasMorphology
from .tagset import Tagset, known_labels


@dataclass(frozen=True)
class MEMMSettings(CRFTaggerSettings):
    """The settings of the MEMM tagger."""

    def check(self) -> None:
        super().check()
        if self.algorithm == "perceptron":
            raise ClassicError('A MEMM learns probabilities, by "sgd" or "lbfgs".')


class MEMMState(WindowState, LinearTaggerState):
    """A MEMM also lists the commonest pairs of tags, which have weights as a history."""

    pairs: Annotated[
        ndarray,
        Array(np.uint16, None, 2),
        Rule(lambda state: len(state["pairs"]) <= MAX_PAIRS, "is too long"),
    ]


class MEMM(WindowModel, HasMorphology):
    """A second-order chain of tags that is normalised at each word."""

    state: MEMMState

    def __init__(self, state: MEMMState) -> None:
        super().__init__(state, restore_knowledge(state["knowledge"], state["lang"]))
        self.check_columns()
        check_tags(state)
        self.feature_functions = state["settings"]["features"]
        self.tagset = Tagset(state["labels"])
        n_labels, pairs = len(self.tagset.labels), state["pairs"].astype(np.int32)
        self.transition_parts = state["parts"]
        weights = unpack(state["transitions"], state["parts"])
        table = weights.scores(state_keys(n_labels + 1 + len(pairs)))
        table[n_labels + 1 :] += table[pairs[:, 1]]
        self.lattice = Lattice(np.pad(table, [(0, 0), (0, 1)]), pairs)  # the end is not predicted

    def training(self, problem: Problem, settings: LinearSettings, seed: int) -> "MEMMTraining":
        return MEMMTraining(problem, settings, seed, self.lattice.pairs)

    def widened(self, parts: ndarray) -> State:
        """Renumber the start and the pairs, which come after the labels."""
        keys, outputs, values = unpack_cells(self.state["transitions"])
        old, new, pairs = self.lattice.n_labels, parts.shape[1], self.state["pairs"]
        keys = np.where(keys > old, keys + np.uint32(new - old), keys)
        return {
            "transitions": pack_cells(keys, outputs, values),
            "pairs": np.where(pairs == old, np.uint16(new), pairs),
        }

    def chain(self, sentences: Sentences) -> tuple[Lattice, ndarray]:
        emissions = self.emissions(sentences)
        emissions -= emissions.max(axis=1, keepdims=True)
        return self.lattice.normalised(emissions), emissions


def fit_memm(
    sentences: Sentences,
    tagset: Tagset,
    settings: MEMMSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> MEMMState:
    """Fit a MEMM to the tags of some sentences, and return its state."""
    problem, state = tagging_problem(sentences, tagset, settings, lang)
    training = MEMMTraining(problem, settings, seed)
    return {**state, **training.fit(title), "pairs": training.pairs.astype(np.uint16)}


class MEMMTraining(WindowTraining):
    """A word's history is two keys: the lattice's states for the last tag and for the last two.

    Either is 0 where a tag that it needs is not known.
    """

    def __init__(
        self, problem: Problem, settings: LinearSettings, seed: int, pairs: ndarray | None = None
    ) -> None:
        """`pairs` are those of a model that is fine-tuned, in their order."""
        super().__init__(problem, settings, seed)
        self.transitions = Learner(problem.parts)
        labels, start = known_labels(problem.gold), problem.parts.shape[1]
        last, earlier = np.roll(labels, 1), np.roll(labels, 2)
        firsts = problem.sentences.offsets[:-1]
        earlier[firsts[firsts + 1 < len(labels)] + 1] = start
        last[firsts], earlier[firsts] = start, -1
        codes = np.where((last >= 0) & (earlier >= 0), earlier * start + last, -1)
        if pairs is None:
            seen, counts = np.unique(codes[codes >= 0], return_counts=True)
            seen = np.sort(seen[np.argsort(-counts, kind="stable")[:MAX_PAIRS]])
        else:
            seen = pairs @ [start, 1]
        self.pairs = np.column_stack(np.divmod(seen, start))
        pair_states = np.where(np.isin(codes, seen), start + 1 + seen.searchsorted(codes), -1)
        self._history = np.column_stack([last + 1, pair_states + 1]).astype(np.uint32)

    def gradients(
        self, keys: ndarray, words: ndarray, offsets: ndarray, *, exact: bool
    ) -> Gradients:
        history = self._history[words]
        scores = self.transitions.scores(history, self.emissions.totals(keys))
        model, log_z = _softmax(scores)
        gold, gold_log_z = _softmax(self.problem.gold.select(words).apply(scores))
        return float((log_z - gold_log_z).sum(dtype=np.float64)), [
            self.emissions.gradient(keys, model - gold),
            self.transitions.gradient(history, model - gold),
        ]


def _softmax(scores: ndarray) -> tuple[ndarray, ndarray]:
    top = scores.max(axis=1, keepdims=True)
    weights = np.exp(scores - top)
    totals = weights.sum(axis=1, keepdims=True)
    return weights / totals, top + np.log(totals)
