"""A weighted grammar in normal form, where no rule has more than two children, and its parses.

A rule is (parent, left, right), with -1 for a missing child: an only child is the right one, and
an empty rule has neither. Terminals are symbols without rules. The last symbol is the root, whose
unary rules lead to the start symbols.

CKY needs every child to cover a word. So each symbol's weight e(A) of deriving nothing is worked
out once, and a rule A -> B C also acts as A -> B with the weight p e(C), and as A -> C with
p e(B). Derivations are read from the chart in the original rules, empty nodes included.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ._chart import Chart, Table
from .derivations import derivations
from .fixed_points import best_weights, endless_cycle, total_weights
from .masks import Masks

MAX_BITS = 100_000  # of a number of derivations
MAX_CYCLE = 0.9999  # sums around a likelier unary cycle would take too long, or never end


class UnaryWeights(NamedTuple):
    """The unary steps and the weights of deriving nothing, in one semiring: max or sum."""

    unary: Table
    empty: ndarray


class Grammar:
    """Weighted rules in normal form, indexed for CKY."""

    def __init__(self, rules: ndarray, log_probs: ndarray, n_symbols: int) -> None:
        """The rules must be sorted. An edge's `rule` is an index into them."""
        parents, left, right = rules.T
        valid = (np.diff(parents) >= 0).all() and parents[0] >= 0 and parents[-1] < n_symbols
        valid = valid and rules.min() >= -1 and rules[:, 1:].max() < n_symbols - 1
        valid = valid and (right >= 0)[(left >= 0) | (parents == n_symbols - 1)].all()
        if not valid or log_probs.shape != parents.shape or not (log_probs <= 0).all():
            raise ValueError("its rules do not fit its symbols")
        self.rules, self.log_probs, self.n_symbols = rules, log_probs, n_symbols
        self._by_parent = Table(rules, log_probs, n_symbols)
        keyed = np.column_stack([2 * left + ~self._can_be_long()[right], right, parents])
        self._by_left = Table(keyed[left >= 0], log_probs[left >= 0], 2 * n_symbols)

    def chart(
        self, tags: ndarray, emissions: ndarray, masks: Masks, *, total: bool = False
    ) -> Chart:
        """Run CKY: find each item's best log weight or, with `total`, its inside score.

        Word i can be each of the terminals tags[i], with the log weights emissions[i].
        """
        cells, allowed = masks
        fits = tags.shape == emissions.shape and allowed.shape[1] == self.n_symbols
        if not fits or ((tags < 0) | (tags >= self.n_symbols - 1)).any():
            raise ValueError("the words do not match the symbols")
        unary, empty = self._total if total else self._best
        words = np.ascontiguousarray(tags, np.int32), np.ascontiguousarray(emissions, float)
        return Chart(self._by_parent, self._by_left, unary, total, empty, *words, cells, allowed)

    def endless_cycle(self) -> int | None:
        """Return a symbol that recurs so surely that `total` must not be asked for, or None."""
        steps, weights = self._unary_steps(self._total.empty)
        return endless_cycle(steps, np.exp(weights) / MAX_CYCLE, self.n_symbols)

    @cached_property
    def _best(self) -> UnaryWeights:
        empty = best_weights(self.rules, self.log_probs, np.full(self.n_symbols, -np.inf))
        return UnaryWeights(Table(*self._unary_steps(empty), self.n_symbols), empty)

    @cached_property
    def _total(self) -> UnaryWeights:
        with np.errstate(divide="ignore"):
            empty = np.log(total_weights(self.rules, self.log_probs, np.zeros(self.n_symbols)))
        return UnaryWeights(Table(*self._unary_steps(empty), self.n_symbols), empty)

    def _can_be_long(self) -> ndarray:
        """Which symbols lead to a rule with two children."""
        parents, left, right = self.rules.T
        seeds = np.where(np.isin(np.arange(self.n_symbols), parents[left >= 0]), 0.0, -np.inf)
        unary = self.rules[(left < 0) & (right >= 0)]
        return best_weights(unary, np.zeros(len(unary)), seeds) == 0

    def _unary_steps(self, empty: ndarray) -> tuple[ndarray, ndarray]:
        """Return (child, parent) pairs with their weights."""
        parents, left, right = self.rules.T
        nothing = np.append(empty, [0.0])
        steps = np.concatenate([np.column_stack([child, parents]) for child in (right, left)])
        weights = np.concatenate([self.log_probs + nothing[other] for other in (left, right)])
        real = (steps[:, 0] >= 0) & (steps[:, 1] < self.n_symbols - 1) & (weights > -np.inf)
        return steps[real], weights[real]


def parses(chart: Chart) -> Iterator[tuple[ndarray, float]]:
    """Yield the edges of each derivation, in pre-order, with its log weight. Best first."""
    if chart.value > -np.inf:
        for edges, loss in derivations(chart.root, chart.edges):
            yield edges, chart.value - loss


def count_parses(chart: Chart) -> int | float:
    """Return the number of derivations, or infinity if an item of one is part of itself."""
    if chart.value == -np.inf:
        return 0
    counts = np.zeros(chart.root + 2, object)
    counted = np.zeros(len(counts), bool)
    counts[-1], counted[-1] = 1, True  # a missing child
    opened: dict[int, ndarray] = {}  # the items on the way down to the present one
    waiting = [chart.root]
    while waiting:
        item = waiting[-1]
        if counted[item]:
            waiting.pop()
        elif item in opened:
            children = opened.pop(item)
            counts[item] = counts[children[:, 0]].dot(counts[children[:, 1]]) or 1
            if counts[item].bit_length() > MAX_BITS:  # empty rules can square it with each rule
                raise ClassicError(f"The grammar gives over 2**{MAX_BITS} trees.")
            counted[item] = True
        else:
            children = opened[item] = chart.edges(item)[0][:, 2:]
            uncounted = set(children[~counted[children]].tolist())
            if not opened.keys().isdisjoint(uncounted):
                return math.inf
            waiting += uncounted
    return counts[chart.root]


def expected_items(chart: Chart) -> tuple[ndarray, ndarray]:
    """Return the items' starts, ends and symbols, and how often each is in a parse on average."""
    counts = chart.expectations()
    used = np.flatnonzero(counts * (chart.value > -np.inf)).astype(np.int32)
    return chart.describe(used), counts[used]
