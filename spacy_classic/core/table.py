"""Numbers with named rows and columns, for looking inside a model."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io import display

SHOWN_ROWS, SHOWN_COLUMNS = 40, 20


class Table:
    """A table that prints in a terminal, and is shaded in a notebook.

    `table[row, column]` is a number. Each of the two is a name from `rows` or `columns`, or else a
    position, which is needed for a word that is there twice.
    """

    def __init__(
        self,
        title: str,
        rows: Iterable[Any],
        columns: Iterable[Any],
        values: ndarray | Callable[[int], ndarray],
    ) -> None:
        """A large table gives a function from a row's position to its values."""
        self.title, self.rows, self.columns = title, list(rows), list(columns)
        self.row_at = values.__getitem__ if isinstance(values, ndarray) else values

    @property
    def values(self) -> ndarray:
        """All the numbers, as [rows, columns]."""
        rows = list(map(self.row_at, range(len(self.rows))))
        return np.array(rows, float).reshape(len(self.rows), len(self.columns))

    def __getitem__(self, cell: tuple[Any, Any]) -> float:
        if not (isinstance(cell, tuple) and len(cell) == 2):
            raise ClassicError("Read a table as table[row, column], or use its select method.")
        row, column = _place(cell[0], self.rows, "row"), _place(cell[1], self.columns, "column")
        return float(self.row_at(row)[column])

    def select(
        self, rows: Sequence[Any] | None = None, columns: Sequence[Any] | None = None
    ) -> "Table":
        """Return the table of just these rows and columns."""
        down, across = _places(rows, self.rows, "row"), _places(columns, self.columns, "column")
        names = [self.rows[i] for i in down], [self.columns[j] for j in across]
        return Table(self.title, *names, lambda i: self.row_at(down[i])[across])

    def __repr__(self) -> str:
        rows, values = self.shown()
        lines = [["", *map(str, self.columns[: values.shape[1]])]]
        for i, row in zip(rows, values.tolist(), strict=True):
            lines.append([str(self.rows[i]), *(self.cell(i, j, x) for j, x in enumerate(row))])
        table = display.text_table(lines, [False] + [True] * values.shape[1])
        return f"{display.printable(self.caption(values.shape))}\n{table}"

    def _repr_html_(self) -> str | None:
        def heading(name: Any, *, right: bool) -> str:
            return display.html_cell(display.html_text(str(name)), tag="th", right=right)

        rows, values = self.shown()
        largest = values[np.isfinite(values)].max(initial=0) or 1
        lines = [[heading(name, right=True) for name in ["", *self.columns[: values.shape[1]]]]]
        for i, row in zip(rows, values.tolist(), strict=True):
            lines.append([heading(self.rows[i], right=False)])
            for j, value in enumerate(row):
                style = "opacity: 0.45" if value == 0 else ""
                if value > 0:
                    style = f"background: {display.SHADE.format(0.5 * min(1, value / largest))}"
                text = display.html_text(self.cell(i, j, value))
                lines[-1].append(display.html_cell(text, right=True, style=style))
        return display.html_table(lines, self.caption(values.shape))

    def shown(self) -> tuple[list[int], ndarray]:
        """Return the positions of the rows that are shown, and their first columns."""
        rows = list(range(min(len(self.rows), SHOWN_ROWS)))
        values = [self.row_at(i)[:SHOWN_COLUMNS] for i in rows]
        return rows, np.reshape(values, (len(rows), min(len(self.columns), SHOWN_COLUMNS)))

    def cell(self, row: int, column: int, value: float) -> str:
        """Return the text of a cell."""
        return "" if np.isnan(value) else display.number(value)

    def caption(self, shown: tuple[int, ...]) -> str:
        """Return the title, and what is left out if only so many rows and columns are shown."""
        sizes = zip(shown, (len(self.rows), len(self.columns)), ("rows", "columns"), strict=True)
        cut = [f"{n} of {total:,} {noun}" for n, total, noun in sizes if n < total]
        return f"{self.title} ({', '.join(cut)})" if cut else self.title


def _places(keys: Sequence[Any] | None, names: list[Any], noun: str) -> list[int]:
    if keys is None:
        return list(range(len(names)))
    return [_place(key, names, noun) for key in ([keys] if isinstance(keys, str) else keys)]


def _place(key: Any, names: list[Any], noun: str) -> int:
    if (times := names.count(key)) == 1:
        return names.index(key)
    if times:
        raise ClassicError(f"{key!r} names {times} {noun}s. Give the position of one, from 0.")
    is_position = isinstance(key, Integral) and not any(isinstance(x, Integral) for x in names)
    if is_position and -len(names) <= key < len(names):
        return int(key) % len(names)
    known = ", ".join(map(repr, names[:SHOWN_COLUMNS])) + (", ..." if names[SHOWN_COLUMNS:] else "")
    raise ClassicError(f"The table has no {noun} {key!r}. It has {known}.")
