"""The Viterbi trellis of one sentence, as a table and as a picture."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy import ndarray

from ..core.table import Table
from ..errors import ClassicError
from ..io import display, svg
from .explanation import END, START
from .lattice import Lattice

SHOWN_WORDS = 40
MANY_STATES = 12  # of more, only those are shown that are among the best at some word
BEST_STATES = 3
ROW, BOX, TOP = 44, 26, 62  # heights in the picture
LINK = 44  # the room for back pointers between two words
ACCENT = "#3b82d8"


class Trellis(Table):
    """For each state and word, the score of the best path that reaches the state at that word.

    `path` is the labels of the best whole path, and is empty if there is none. `score` is that
    path's, with its step to the end. `back[state, position]` is the state before, on the best way
    into a cell. A state is a label, or in a second-order model the last two.
    """

    def __init__(
        self,
        lattice: Lattice,
        emissions: ndarray,
        words: Sequence[str],
        labels: Sequence[str],
        *,
        log: bool,
    ) -> None:
        """The scores are probabilities, or with `log` their natural logarithms."""
        if not words:
            raise ClassicError("A trellis needs at least one word.")
        scores, back, path = lattice.trellis(emissions)
        n_labels, names = len(labels), [*labels, START]
        names += [f"{names[before]} {names[label]}" for before, label in lattice.pairs.tolist()]
        is_row = (np.arange(len(names)) < n_labels) | np.isfinite(scores).any(axis=0)
        states, best = np.flatnonzero(is_row), lattice.states(path)
        last = lattice.transitions[best[-1], -1] + (scores[-1, best[-1]] if path else -np.inf)
        self._scores, self._back = scores.T[states], back.T[states]
        self._back = np.where(self._back == n_labels, -1, (is_row.cumsum() - 1)[self._back])
        self._best = states.searchsorted(best[1:]).tolist()
        title = "Viterbi trellis, in log scores" if log else "Viterbi trellis"
        values = self._scores if log else np.exp(self._scores)
        super().__init__(title, [names[q] for q in states], words, values)
        self.path = [labels[y] for y in path]
        self.score = float(last if log else np.exp(last))
        self.back = {
            (self.rows[i], t): self.rows[self._back[i, t]] if t else START
            for i, t in np.argwhere(np.isfinite(self._scores)).tolist()
        }

    def shown(self) -> tuple[list[int], ndarray]:
        rows, scores = list(range(len(self.rows))), self._scores[:, :SHOWN_WORDS]
        if len(rows) > MANY_STATES:
            ranked = np.argsort(-scores, axis=0, kind="stable")[:BEST_STATES]
            reached = np.isfinite(np.take_along_axis(scores, ranked, 0))
            rows = sorted({*ranked[reached].tolist(), *self._best[:SHOWN_WORDS]})
        return rows, self.values[rows, :SHOWN_WORDS]

    def cell(self, row: int, column: int, value: float) -> str:
        """A cell has its back pointer, and a star if it is on the best path."""
        if (before := self.back.get((self.rows[row], column))) is None:
            return display.number(value)
        star = "*" if self._best and self._best[column] == row else ""
        return star + display.number(value) + (f" ← {before}" if column else "")

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{display.printable(self._outcome())}"

    def to_svg(self) -> str:
        """Draw a box for each cell, and a line for each back pointer. The best path is bold."""
        rows, values = self.shown()
        texts = [list(map(display.number, column)) for column in values.T.tolist()]
        words = self.columns[: len(texts)]
        left = max(map(svg.room, ["", *(self.rows[i] for i in rows)]))
        sizes = [max(map(svg.room, [w, *cells])) for w, cells in zip(words, texts, strict=True)]
        lefts = list(accumulate((size + LINK for size in sizes), initial=left + svg.GAP))
        ys = {i: TOP + ROW * k for k, i in enumerate(rows)}
        start = 'text-anchor="start"'
        caption, outcome = self.caption(values.shape), self._outcome()
        parts = [svg.text(caption, 2, svg.FONT_SIZE, start)]
        parts += (svg.text(self.rows[i], left, y + 5, 'text-anchor="end"') for i, y in ys.items())
        for t, (word, x, size) in enumerate(zip(words, lefts, sizes, strict=False)):
            parts.append(svg.text(word, x + size / 2, TOP - BOX + 4, 'font-weight="bold"'))
            for (i, y), text in zip(ys.items(), texts[t], strict=True):
                is_reached = (self.rows[i], t) in self.back
                is_best = bool(self._best) and self._best[t] == i
                stroke = f'stroke="{ACCENT}" stroke-width="2.5"' if is_best else 'stroke="gray"'
                if is_reached and t and (before := int(self._back[i, t])) in ys:
                    parts.append(f'<path d="M{x - LINK:.1f} {ys[before]}L{x:.1f} {y}" {stroke}/>')
                fill = f'fill="{ACCENT}" fill-opacity="{0.18 if is_best else 0}"'
                box = f'<rect x="{x:.1f}" y="{y - BOX // 2}" width="{size:.1f}" height="{BOX}"'
                cell = f'{box} rx="5" {stroke} {fill}/>{svg.text(text, x + size / 2, y + 5)}'
                parts.append(f'<g opacity="{1 if is_reached else 0.3}">{cell}</g>')
        bottom = TOP + ROW * len(rows)
        parts.append(svg.text(outcome, 2, bottom - 4, start))
        width = max(lefts[-1] - LINK + 4, svg.room(caption), svg.room(outcome))
        return svg.picture(parts, width, bottom + 6)

    def _repr_html_(self) -> None:
        """A notebook would prefer a table to the picture."""

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _outcome(self) -> str:
        if not self.path:
            return "No path has a probability above 0."
        labels = " ".join([*self.path[:SHOWN_WORDS], "…" if self.path[SHOWN_WORDS:] else END])
        return f"Best path: {labels}, {display.number(self.score)}"


def distinct_names(labels: Sequence[Sequence[str]]) -> list[str]:
    """Return each label's first name, or all its names where others have the same first one."""
    times = Counter(names[0] for names in labels)
    return ["/".join(names) if times[names[0]] > 1 else names[0] for names in labels]
