"""A grammar that someone wrote, with or without probabilities.

A long rule A -> B C D becomes A -> [B C] D and [B C] -> B C, and rules that start alike share
those prefixes. Every tree of the user's rules then has exactly one derivation, so counts and
probabilities carry over, and dropping the prefixes gives the tree back.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import line_error
from ._chart import Chart
from .analysis import Phrase
from .chart_view import CKYChart, read_cells
from .fixed_points import best_weights
from .grammar import MAX_CYCLE, Grammar, count_parses, expected_items, parses
from .grammar_text import read_grammar
from .masks import close_crossing, open_masks
from .model import sum_phrases
from .sampling import Sampler
from .steps import CLOSE, Open, Step

Rules = dict[tuple[int, tuple[int, ...]], float]  # the probability of each (parent, children)


class WrittenGrammarState(TypedDict):
    """A written grammar is saved as its text."""

    text: str


class WrittenGrammar(Model):
    """A grammar's text in normal form. Its symbols are numbered first, then the prefixes."""

    state: WrittenGrammarState

    def __init__(self, state: WrittenGrammarState, source: str = "The grammar") -> None:
        super().__init__(state)
        start, written = read_grammar(state["text"].split("\n"), source)
        self.start = start.name
        self.has_probabilities = written[0].probability is not None
        symbols = dict.fromkeys(s for rule in written for s in (rule.parent, *rule.children))
        ids = {symbol: i for i, symbol in enumerate(symbols)}
        self._words = {symbol.name: i for symbol, i in ids.items() if symbol.is_word}
        self.labels = {ids[rule.parent]: rule.parent.name for rule in written}
        self.undefined = {s.name for s, i in ids.items() if not s.is_word and i not in self.labels}
        rules: Rules = defaultdict(float)
        for parent, children, probability, _ in written:
            if probability != 0:
                rules[ids[parent], tuple(ids[child] for child in children)] += probability or 0

        table, p = _normal_form(rules, [ids[start]], len(ids))
        self._is_word = np.isin(np.arange(table[-1, 0] + 1), list(self._words.values()))
        # Without probabilities every node costs the same, so that the smallest tree is the best.
        costs = np.log(np.minimum(p, 1)) if self.has_probabilities else -1.0 * (p == 0)
        best = np.append(best_weights(table, costs, np.where(self._is_word, 0, -np.inf)), [0])
        useful = best[table[:, 1]] + best[table[:, 2]] > -np.inf
        useful[-1] = True
        self._grammar = Grammar(table[useful], costs[useful], len(self._is_word))
        if self.has_probabilities and (looping := self._grammar.endless_cycle()) is not None:
            rule = next(rule for rule in written if ids[rule.parent] == looping)
            cause = f"{rule.parent.name} leads back to itself with a probability above {MAX_CYCLE}."
            raise line_error(source, rule.line, cause)
        self._all_rules = table, p
        self._written, self._ids = written, ids

    @cached_property
    def sampler(self) -> Sampler:
        """The source of its random sentences."""
        table, p = self._all_rules
        if not self.has_probabilities:
            table, p = self._grammar.rules, np.ones(len(self._grammar.rules))
        return Sampler(table, p, {i: word for word, i in self._words.items()})

    def unknown(self, words: Sequence[str]) -> list[str]:
        """Return those of the words that no rule has, each once."""
        return [word for word in dict.fromkeys(words) if word not in self._words]

    def parses(
        self, words: Sequence[object], uncrossed: Sequence[Phrase] = ()
    ) -> Iterator[tuple[list[Step], float]]:
        """Yield the trees over these leaves, best first, with their log probabilities."""
        if chart := self._chart(list(map(str, words)), uncrossed):
            for edges, score in parses(chart):
                yield self._steps(edges, words), score

    def covering_symbols(self, words: Sequence[str]) -> list[str]:
        """Return the symbols that derive just these words, also by rules with a probability of 0.

        The words must be known. Symbols that no rule has on its right side come first.
        """
        grammar = self._unrooted
        tags = np.array([self._words[word] for word in words], np.int32).reshape(-1, 1)
        chart = grammar.chart(tags, np.zeros(tags.shape), open_masks(len(words), grammar.n_symbols))
        if chart.value == -np.inf:
            return []
        symbols = set(grammar.rules[chart.edges(chart.root)[0][:, 1], 2].tolist())
        children = {self._ids[child] for rule in self._written for child in rule.children}
        return [self.labels[i] for i in sorted(symbols, key=lambda i: (i in children, i))]

    @cached_property
    def _unrooted(self) -> Grammar:
        """The same rules without their probabilities, where any symbol may be the start."""
        ids = self._ids
        rules = {(ids[r.parent], tuple(ids[c] for c in r.children)): 1.0 for r in self._written}
        table, _ = _normal_form(rules, sorted(self.labels), len(ids))
        return Grammar(table, np.full(len(table), -1.0), table[-1, 0] + 1)

    def count(self, words: Sequence[str]) -> int | float:
        """Return the number of trees over these words, which may be infinite."""
        return count_parses(chart) if (chart := self._chart(words)) else 0

    def log_prob(self, words: Sequence[str]) -> float:
        """Return the log of the sum of the probabilities of the words' trees."""
        return chart.value if (chart := self._chart(words, total=True)) else -np.inf

    def marginals(self, words: Sequence[str]) -> dict[Phrase, float]:
        """Return how often each node is in a parse of these words, on average."""
        if not (chart := self._chart(words, total=True)):
            return {}
        items, counts = expected_items(chart)
        pairs = zip(items.tolist(), counts.tolist(), strict=True)
        return sum_phrases(
            (i, j, [self.labels[a]], n) for (i, j, a), n in pairs if a in self.labels
        )

    def chart(self, words: Sequence[str], *, inside: bool = False) -> CKYChart:
        """Return the chart of best probabilities, or of inside ones. Unknown words have none."""
        tags = np.array([self._words.get(word, 0) for word in words], np.int32).reshape(-1, 1)
        scores = np.array([0 if word in self._words else -np.inf for word in words]).reshape(-1, 1)
        grammar, masks = self._grammar, open_masks(len(words), self._grammar.n_symbols)
        best = grammar.chart(tags, scores, masks)
        chart = grammar.chart(tags, scores, masks, total=True) if inside else best
        cells = read_cells(
            chart, best, grammar.rules, self._names(), has_probabilities=self.has_probabilities
        )
        return CKYChart(words, cells, "Inside probabilities" if inside else "CKY chart")

    def _names(self) -> dict[int, str]:
        """A word is in quotes, and a prefix is its symbols in brackets."""
        names = {i: repr(s.name) if s.is_word else s.name for s, i in self._ids.items()}
        for prefix, left, right in self._all_rules[0][:-1].tolist():
            if prefix not in names:
                first = names[left] if left < len(self._ids) else names[left][1:-1]
                names[prefix] = f"[{first} {names[right]}]"
        return names

    def _chart(
        self, words: Sequence[str], uncrossed: Sequence[Phrase] = (), *, total: bool = False
    ) -> Chart | None:
        if self.unknown(words):
            return None
        tags = np.array([self._words[word] for word in words], np.int32).reshape(-1, 1)
        masks = open_masks(len(words), self._grammar.n_symbols)
        close_crossing(masks.cells, uncrossed, len(words))
        return self._grammar.chart(tags, np.zeros(tags.shape), masks, total=total)

    def _steps(self, edges: ndarray, words: Sequence[object]) -> list[Step]:
        steps: list[Step] = []
        leaves, rules = iter(words), iter(self._grammar.rules[edges[:, 1]].tolist())
        waiting: list[int | None] = [self._grammar.n_symbols - 1]
        while waiting:
            if (symbol := waiting.pop()) is CLOSE:
                steps.append(CLOSE)
            elif self._is_word[symbol]:
                steps.append(next(leaves))
            else:
                if symbol in self.labels:
                    steps.append(Open(self.labels[symbol]))
                    waiting.append(CLOSE)
                waiting += [child for child in next(rules)[:0:-1] if child >= 0]
        return steps


def _normal_form(rules: Rules, starts: list[int], n_symbols: int) -> tuple[ndarray, ndarray]:
    """Return the sorted rules of grammar.py with their probabilities. A prefix's rule has 1."""
    prefixes: dict[tuple[int, int], int] = {}
    rows = []
    for (parent, children), p in rules.items():
        left, right = -1, -1
        for child in children:
            if left >= 0:
                right = prefixes.setdefault((left, right), n_symbols + len(prefixes))
            left, right = right, child
        rows.append((parent, left, right, p))
    rows += [(prefix, left, right, 1) for (left, right), prefix in prefixes.items()]
    rows += [(n_symbols + len(prefixes), -1, start, 1) for start in starts]
    table = np.array(sorted(rows), float)
    return table[:, :3].astype(np.int32), table[:, 3]
