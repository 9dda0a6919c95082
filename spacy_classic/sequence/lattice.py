"""The chain lattice that every sequence model decodes on.

A labelling y of a sentence scores the sum of emissions[t, y_t] and transitions[q_t, y_t], plus
transitions[q, END] after the last word. The state q_t is what the model remembers of the labels
before t. With L labels, states 0..L-1 remember one label, and state L is the start; column L is
the end. That is a first-order chain.

A second-order chain adds a state for each pair of labels that it has scores for. Any other pair
falls back to the state of its last label, so the table grows with the pairs that were seen, not
with L squared. States whose successors are the same form a group.

A locally normalised chain also subtracts, at each step, the log of the summed exponentiated scores
of all the labels that could come next. Each step is then a probability.
"""

import heapq
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from . import _lattice

MAX_LABELS = 2500  # time and memory grow with the square
MAX_PAIRS = 5000  # of labels, that get a state in a second-order chain that is learned


class Posteriors(NamedTuple):
    """What forward-backward gives for some sentences."""

    log_z: ndarray  # [sentences], the log of the summed exponentiated scores of all labellings
    marginals: ndarray  # [words, labels]
    transitions: ndarray  # [states, labels + 1], expected counts over all the sentences


class Constraints(NamedTuple):
    """Word t may take the labels where allowed[rows[t]] is true."""

    rows: ndarray
    allowed: ndarray

    def select(self, words: ndarray | slice) -> "Constraints":
        """Return the constraints of these words alone."""
        return Constraints(self.rows[words], self.allowed)

    def apply(self, emissions: ndarray) -> ndarray:
        """Rule out the other labels. If that would leave none, the allowed ones tie."""
        return _lattice.constrained(emissions, self.allowed.take(self.rows, axis=0))


class Lattice:
    """A table of transitions, with Viterbi, forward-backward and n-best search over it."""

    def __init__(self, transitions: ndarray, pairs: ndarray | None = None) -> None:
        """transitions is [L + 1 + P, L + 1], in log space. pairs is [P, 2]: the last two labels
        that each further state stands for, of which the earlier may be the start.
        """
        self.transitions = np.ascontiguousarray(transitions, np.float32)
        self.n_labels = n = self.transitions.shape[1] - 1
        pairs = np.zeros((0, 2), np.int32) if pairs is None else pairs
        if len(transitions) != n + 1 + len(pairs) or ((pairs < 0) | (pairs > [n, n - 1])).any():
            raise ValueError("the transitions do not match the states")
        self.pairs, self.first_order = pairs, len(pairs) == 0
        self._successor = np.tile(
            np.arange(n, dtype=np.int32), (1 if self.first_order else n + 1, 1)
        )
        self._successor[pairs[:, 0], pairs[:, 1]] = np.arange(n + 1, len(transitions))
        last_label = np.concatenate([np.arange(n + 1), pairs[:, 1]]).astype(np.int32)
        self._group = np.zeros_like(last_label) if self.first_order else last_label
        self._dense = self.first_order and np.isneginf(self.transitions).any()
        self._local: ndarray | None = None

    def normalised(self, emissions: ndarray) -> "Lattice":
        """Return the locally normalised chain for these emissions, taken before constraints."""
        factors, lattice = self._factors, copy(self)
        lattice._factors, lattice._local = factors, np.exp(emissions).astype(np.float64)
        return lattice

    def states(self, path: Sequence[int]) -> list[int]:
        """Return the state before each label of a path, and after the last."""
        states = [self.n_labels]
        for label in path:
            states.append(int(self._successor[self._group[states[-1]], label]))
        return states

    def log_normalisers(self, t: int, states: int | slice) -> ndarray:
        """Return what is subtracted from a step out of these states to word t."""
        if self._local is None:
            return np.zeros_like(self.transitions[states, 0])
        return np.log(self._factors[states, :-1] @ self._local[t])

    def viterbi(
        self, emissions: ndarray, offsets: ndarray, *, beam: float = np.inf, reused: bool = True
    ) -> ndarray:
        """Return each word's label on the best path, exactly unless there is a beam.

        beam is how far a state's log score may fall behind the best. A lattice that is `reused`
        first spends time L cubed on finding more labels that it can safely skip.
        """
        self._check(emissions, offsets)
        if self._dense and self._local is None:
            labels = _lattice.dense_viterbi(emissions, offsets, *self._rows_and_columns)
        else:
            margins = None
            if self.first_order and self._local is None:
                margins = self._margins if reused else self._loose_margins()
            chain = (self.transitions, self._group, self._successor)
            factors = None if self._local is None else self._factors
            labels = _lattice.viterbi(
                emissions, offsets, *chain, margins, beam, factors, self._local
            )
        if np.count_nonzero(labels < 0):
            raise ClassicError("No sequence of labels meets the constraints.")
        return labels

    def trellis(self, emissions: ndarray) -> tuple[ndarray, ndarray, list[int]]:
        """Run Viterbi on one sentence and skip nothing.

        Return the best score of reaching each state at each word, as [words, states], the state
        before it on that way, and the best path's labels, of which there may be none.
        """
        self._check(emissions, offsets := np.array([0, len(emissions)], np.int64))
        chain = (self.transitions, self._group, self._successor)
        factors = None if self._local is None else self._factors
        nodes: list[tuple[float, int, int]] = []
        path = _lattice.viterbi(
            emissions, offsets, *chain, None, np.inf, factors, self._local, nodes
        )
        scores = np.full((len(emissions), len(self.transitions)), -np.inf)
        back, words = np.zeros(scores.shape, np.int32), [-1]  # the start is before the first word
        for score, state, before in nodes[1:]:
            words.append(t := words[before] + 1)
            if score > -np.inf:
                scores[t, state], back[t, state] = score, nodes[before][1]
        return scores, back, path[path >= 0].tolist()

    def posteriors(
        self, emissions: ndarray, offsets: ndarray, *, margin: float = np.inf
    ) -> Posteriors:
        """Run forward-backward, on the labels within `margin` of each word's best emission."""
        self._check(emissions, offsets)
        chain = (self._factors, self._group, self._successor)
        return Posteriors(
            *_lattice.forward_backward(emissions, offsets, *chain, margin, self._local)
        )

    def nbest(self, emissions: ndarray, k: int) -> list[tuple[list[int], float]]:
        """Return the k best labellings of one sentence with their scores, best first.

        Each is an earlier one up to some word, another label there, and the best way on.
        """
        candidates = [np.flatnonzero(row > -np.inf) for row in emissions]
        n_words = len(emissions)
        ahead = [self.transitions[:, -1].astype(float)] * (n_words + 1)

        def ways_on(t: int, states: int | slice) -> ndarray:
            labels = candidates[t]
            rest = ahead[t + 1][self._successor[:, labels]] + emissions[t, labels]
            steps = self.transitions[states, labels] - self.log_normalisers(t, states)[..., None]
            return steps + rest[self._group[states]]

        for t in reversed(range(n_words)):
            ahead[t] = ways_on(t, slice(None)).max(axis=1, initial=-np.inf)

        results: list[tuple[list[int], float]] = []
        order = count()
        # The negated score, a tie-breaker, and the first labels: a stem, its length, one more.
        agenda: list[tuple[float, int, list[int], int, list[int]]] = [
            (-ahead[0][self.n_labels], next(order), [], 0, [])
        ]
        while agenda and agenda[0][0] < np.inf and len(results) < k:
            cost, _, stem, length, turn = heapq.heappop(agenda)
            path, state = stem[:length] + turn, self.n_labels
            for t in range(n_words):
                if t == len(path):
                    scores = ways_on(t, state)
                    best, *others = np.argsort(-scores, kind="stable")[: k - len(results)]
                    path.append(int(candidates[t][best]))
                    for other in others:
                        loss, label = scores[best] - scores[other], int(candidates[t][other])
                        heapq.heappush(agenda, (cost + loss, next(order), path, t, [label]))
                state = self._successor[self._group[state], path[t]]
            results.append((path, float(-cost)))
        return results

    @cached_property
    def _factors(self) -> ndarray:
        return np.exp(self.transitions, dtype=np.float64)

    @cached_property
    def _rows_and_columns(self) -> tuple[ndarray, ndarray]:
        """The transitions out of each state, padded to whole vectors, and those into each label."""
        rows = np.pad(self.transitions[:, :-1], [(0, 0), (0, -self.n_labels % 8)])
        return rows, self.transitions.T.copy()

    @cached_property
    def _margins(self) -> ndarray:
        """[b, y]: the most that y can win back from b through the transitions into and out of it.

        Where y's emission is further behind than that, b in its place improves any path.
        """
        margins = np.empty((self.n_labels, self.n_labels), np.float32)
        into, out_of = self.transitions[:, :-1], self.transitions[:-1]
        for b in range(self.n_labels):
            gain_in = (into - into[:, b, None]).max(axis=0)
            margins[b] = gain_in + (out_of - out_of[b]).max(axis=1)
        np.fill_diagonal(margins, np.inf)
        return margins

    def _loose_margins(self) -> ndarray:
        """A bound on `_margins`: the best transitions of y against the worst of b."""
        into, out_of = self.transitions[:, :-1], self.transitions[:-1]
        best, worst = (f(into, axis=0) + f(out_of, axis=1) for f in (np.max, np.min))
        margins = best - worst[:, None]
        np.fill_diagonal(margins, np.inf)
        return margins

    def _check(self, emissions: ndarray, offsets: ndarray) -> None:
        in_order = offsets[0] == 0 and not np.count_nonzero(offsets[:-1] > offsets[1:])
        shapes = {array.shape for array in (emissions, self._local) if array is not None}
        if not in_order or shapes != {(offsets[-1], self.n_labels)}:
            raise ValueError("the emissions do not match the sentences and the labels")
