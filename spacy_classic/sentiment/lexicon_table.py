"""A lexicon's lines as a table: its delimiter, its header if it has one, and its rows.

No line that may be an entry is skipped. Where it cannot be told from a title, that is an error.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import line_error
from ..io.delimited import Record, split_line
from ..io.tables import DELIMITERS, TITLE_LINES
from . import lexicon_columns as columns
from .lexicon_columns import column_name

Line = tuple[int, str]

SAMPLE = 300  # lines that show a file's delimiter
MAX_COLUMNS = 200  # that are looked at. The General Inquirer has 186
NUMBER = re.compile(r"[-+−]?(\d++[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
CATEGORIES = {*columns.POLARITIES, *columns.EMOTIONS, *columns.OTHER_LISTS}

_YEAR = re.compile(r"(19|20)\d\d")
_ENDS_IN_NUMBER = re.compile(r"(\S.*?) ([-+−]?\d{1,3}([.,]\d+)?)")


@dataclass
class LexiconTable:
    """The cells of a file, in rows of one width. `names` is empty where there is no header."""

    path: Path
    delimiter: str
    names: list[str]
    rows: list[Record]

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.rows[0][1])

    def column(self, index: int) -> list[str]:
        """Return the cells of one column."""
        return [cells[index] for _, cells in self.rows]

    def find(self, names: Sequence[str]) -> int | None:
        """Return the column that has the earliest of these names."""
        return next((self.names.index(name) for name in names if name in self.names), None)


def to_table(lines: list[Line], path: Path, *, is_list: bool) -> LexiconTable:
    """Part numbered lines into a header and rows, and leave out the titles and comments.

    With `is_list`, the file may be just terms, so that a line without a value is no title.
    """
    delimiter = _delimiter([line for _, line in lines[:SAMPLE]], is_list)
    split = ((number, _cells(line, delimiter)) for number, line in lines)
    rows = [(number, cells) for number, cells in split if cells and not _is_comment(cells)]
    margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    rows = [(number, cells[margin:]) for number, cells in rows]
    if (at := _header(rows, path)) is not None:
        header = rows[at][1]
        names, rows = list(map(column_name, header)), [r for r in rows[at:] if r[1] != header]
    else:
        n_entries = sum(_is_entry(cells) for _, cells in rows[:SAMPLE])
        has_titles = n_entries and not (is_list and 2 * n_entries < len(rows[:SAMPLE]))
        names, rows = [], _without_titles(rows, path) if has_titles else rows
    width = len(names) or max((len(cells) for _, cells in rows[:SAMPLE]), default=1)
    for number, cells in rows:
        if names and len(cells) > width:
            cause = f"this row has more cells than the header, which has {width}."
            raise line_error(path, number, f"{cause} Is a cell with {delimiter!r} not in quotes?")
    width = min(width, MAX_COLUMNS)
    return LexiconTable(path, delimiter, names[:width], [(n, _fitted(c, width)) for n, c in rows])


def _fitted(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _cells(line: str, delimiter: str) -> list[str]:
    """Split a line, and leave out the empty cells at its end."""
    if delimiter == " ":
        cells = line.rsplit(None, 1)
    else:
        cells = [cell.strip() for cell in split_line(line, delimiter)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _delimiter(sample: list[str], is_list: bool) -> str:
    """A comma may be a decimal mark, so an earlier delimiter wins if it fits half as many lines."""
    fits = {mark: sum(_is_entry(_cells(line, mark)) for line in sample) for mark in DELIMITERS}
    if 2 * max(fits.values()) < len(sample):
        if 2 * sum(bool(_ENDS_IN_NUMBER.fullmatch(line.strip())) for line in sample) > len(sample):
            return " "
        if is_list or not any(fits.values()):
            fits = {mark: sum(mark in line for line in sample) for mark in DELIMITERS}
    return next(mark for mark in DELIMITERS if 2 * fits[mark] >= max(fits.values()))


def _is_entry(cells: list[str]) -> bool:
    has_number = len(cells) > 1 and any(map(NUMBER.fullmatch, cells))
    return has_number or any(cell.lower() in CATEGORIES for cell in cells[1:])


def _is_comment(cells: list[str]) -> bool:
    """A lone hashtag is a term."""
    is_tag = re.fullmatch(r"#\w+", cells[0])
    return cells[0].startswith("#") and not is_tag and not _is_entry(cells) and _n_names(cells) < 2


def _n_names(cells: list[str]) -> int:
    """Count the known kinds of heading in a row: for terms, for values, and for both polarities."""
    if any(map(NUMBER.fullmatch, cells)):
        return 0
    names = set(map(column_name, cells))
    is_wide = not (names.isdisjoint(columns.POSITIVE) or names.isdisjoint(columns.NEGATIVE))
    has_terms = not names.isdisjoint(columns.TERMS)
    if _is_entry(cells) and not is_wide and not (has_terms and len(cells) > 2):
        return 0  # "word,positive" is an entry
    has_values = not names.isdisjoint(columns.VALUES | columns.ASSOCIATION)
    return has_terms + has_values + 2 * is_wide


def _header(rows: list[Record], path: Path) -> int | None:
    """Return the index of the header, which has a known heading and no entries above it."""
    top = [cells for _, cells in rows[: 2 * TITLE_LINES]]
    first = next((i for i, cells in enumerate(top) if _is_data(cells)), len(top))
    if first == len(top) and sum(len(cells) == 1 for cells in top) > len(top) / 2:
        return 0 if _n_names(top[0]) else None  # of a plain list
    above = [i for i in range(first) if len(top[i]) > 1 and _n_names(top[i])]
    if above:
        return max(above, key=lambda i: (_n_names(top[i]) > 1, i))
    unnumbered = [i for i in range(first, len(top)) if not NUMBER.fullmatch(top[i][-1])]
    if unnumbered == [first] != [len(top) - 1] and column_name(top[first][0]) in columns.TERMS:
        return first  # "word,negative", above nothing but numbers
    for number, cells in rows[first : len(top)]:
        if _n_names(cells) > 1:
            cause = (
                f"this is like an entry, but the header is on line {number}. Move the header up, "
                "or if this is a title, start it with # and a space."
            )
            raise line_error(path, rows[first][0], cause)
    return None


def _is_data(cells: list[str]) -> bool:
    return _is_entry(cells) and not _n_names(cells) and not _is_dated_title(cells)


def _is_dated_title(cells: list[str]) -> bool:
    """Such is "Words, 2024"."""
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    return len(numbers) == 1 and bool(_YEAR.fullmatch(numbers[0])) and not cells[0].islower()


def _without_titles(rows: list[Record], path: Path) -> list[Record]:
    """Above the first entry, a title has several words and a capital, or an empty line below it."""
    first = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells)), 0)
    for i, (number, cells) in enumerate(rows[:first]):
        is_apart = rows[first][0] - number > first - i
        is_prose = " " in cells[0] and not cells[0].islower()
        if len(cells) > 1:
            is_title = _is_dated_title(cells) or (is_prose and is_apart)
        else:
            is_title = is_apart or (is_prose and not _ENDS_IN_NUMBER.fullmatch(cells[0]))
        if not is_title:
            cause = (
                f"{','.join(cells)[:60]!r} is not a term and then its value. If it is a header, "
                "name the columns term and value. If it is a title, start it with # and a space."
            )
            raise line_error(path, number, cause)
    return rows[first:]
