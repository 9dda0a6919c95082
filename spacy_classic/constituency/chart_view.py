"""The CKY chart of one sentence, as a table."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io import display
from ._chart import Chart
from .grammar import parses

SHOWN = 6  # symbols of a cell, and ways to make one
MAX_WAYS = 200_000


class Way(NamedTuple):
    """A rule that makes a symbol over some words, and the probability that it gives it.

    If the rule has two children, `split` is the number of words before the second.
    """

    children: tuple[str, ...]
    split: int | None
    probability: float | None


class Entry(NamedTuple):
    """A symbol in a cell. Its ways come likeliest first, so the first is its back pointer."""

    probability: float | None
    ways: list[Way]
    in_best_tree: bool


class CKYChart:
    """The symbols that derive each stretch of a sentence.

    `chart[i, j]` is a dict from each symbol over words[i:j] to its `probability`, its `ways`, and
    whether it is `in_best_tree`. A symbol such as `[A B]` is the start of a longer rule.
    """

    def __init__(
        self, words: Sequence[str], cells: dict[tuple[int, int], dict[str, Entry]], title: str
    ) -> None:
        self.words, self.title, self._cells = list(words), title, cells

    def __getitem__(self, span: tuple[int, int]) -> dict[str, Entry]:
        i, j = span
        if not 0 <= i < j <= len(self.words):
            raise ClassicError(f"A cell is [i, j], for 0 <= i < j <= {len(self.words)}.")
        return self._cells.get((i, j), {})

    def __repr__(self) -> str:
        n = len(self.words)
        rows = [["", *(f"{j} {word}" for j, word in enumerate(self.words, 1))]]
        for i in range(n):
            cells = [self._lines(i, j) if i < j else [] for j in range(1, n + 1)]
            for k in range(max(map(len, cells))):
                rows.append(["" if k else str(i), *(x[k] if k < len(x) else "" for x in cells)])
        table = display.text_table(rows, [False] * (n + 1))
        return f"{self._caption('has stars')}\n{table}"

    def _repr_html_(self) -> str:
        n = len(self.words)
        rows = [[display.html_cell(display.html_text(word), tag="th") for word in self.words]]
        for i in range(n):
            rows.append([self._html(i, j) if i < j else "<td></td>" for j in range(1, n + 1)])
        return display.html_table(rows, self._caption("is shaded"))

    def _caption(self, marking: str) -> str:
        whole = self._cells.get((0, len(self.words)), {})
        has_tree = any(entry.in_best_tree for entry in whole.values())
        return f"{self.title}. " + (
            f"The best tree {marking}." if has_tree else "There is no tree."
        )

    def _lines(self, i: int, j: int) -> list[str]:
        lines = [
            ("*" if entry.in_best_tree else "") + _with_probability(symbol, entry.probability)
            for symbol, entry in self[i, j].items()
        ]
        return [*lines[:SHOWN], *_more(lines)] or ["·"]

    def _html(self, i: int, j: int) -> str:
        small = "font-size: 85%; opacity: 0.7"
        parts, entries = [_line(f"[{i}, {j}]", small)], list(self[i, j].items())
        for symbol, entry in entries[:SHOWN]:
            shade = f"; background: {display.SHADE.format(0.3)}" if entry.in_best_tree else ""
            parts.append(
                _line(_with_probability(symbol, entry.probability), f"font-weight: bold{shade}")
            )
            for children, split, p in entry.ways[:SHOWN]:
                way = f"→ {' '.join(children)}" + ("" if split is None else f" at {split}")
                parts.append(
                    _line(_with_probability(f"{way}:", p) if p and entry.ways[1:] else way, small)
                )
            parts += (_line(text, small) for text in _more(entry.ways))
        parts += (_line(text, small) for text in _more(entries))
        style = "vertical-align: top; white-space: nowrap; border: 1px solid gray"
        return display.html_cell("".join(parts), style=style)


def read_cells(
    chart: Chart,
    best: Chart,
    rules: ndarray,
    names: Mapping[int, str],
    *,
    has_probabilities: bool,
) -> dict[tuple[int, int], dict[str, Entry]]:
    """Return the items of a chart by their words and their symbols' names, the best tree's first.

    `best` is the chart of the same words that holds maxima, where `chart` may hold sums.
    """
    edges = next((edges for edges, _ in parses(best)), np.zeros((0, 4), np.int32))
    in_tree = set(map(tuple, best.describe(np.ascontiguousarray(edges[:, 0])).tolist()))
    items = np.arange(chart.root, dtype=np.int32)
    places, values, n_ways = chart.describe(items).tolist(), chart.item_values().tolist(), 0
    cells: dict[tuple[int, int], dict[str, Entry]] = {}
    order = sorted(range(chart.root), key=lambda k: (tuple(places[k]) not in in_tree, -values[k]))
    for item in order:
        i, j, symbol = places[item]
        edges, losses = chart.edges(item) if i < j else (edges[:0], np.zeros(0))
        if (n_ways := n_ways + len(edges)) > MAX_WAYS:
            raise ClassicError(f"The chart has over {MAX_WAYS:,} edges, too many to look through.")
        ways = []
        for k in np.argsort(losses, kind="stable").tolist():
            _, rule, left, _ = edges[k].tolist()
            children = tuple(names[child] for child in rules[rule, 1:].tolist() if child >= 0)
            split = None if left < 0 else max(i, places[left][1])  # an empty child ends at 0
            p = math.exp(values[item] - losses[k]) if has_probabilities else None
            ways.append(Way(children, split, p))
        if ways:  # a word has none
            p = math.exp(values[item]) if has_probabilities else None
            cells.setdefault((i, j), {})[names[symbol]] = Entry(p, ways, (i, j, symbol) in in_tree)
    return cells


def _with_probability(text: str, probability: float | None) -> str:
    return text if probability is None else f"{text} {display.number(probability)}"


def _more(items: Sequence[object]) -> list[str]:
    return [f"({len(items) - SHOWN:,} more)"] if len(items) > SHOWN else []


def _line(text: str, style: str) -> str:
    return f'<div style="{style}">{display.html_text(text)}</div>'
