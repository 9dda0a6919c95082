"""Tables with named columns: CSV, TSV and JSONL, as people and spreadsheets save them.

The header is the first row that has the columns that are asked for, in any letter case, under any
of the DELIMITERS. What is above it is a title, and a row whose cells are all empty is no row,
except for "" in a table of one column.
"""

import csv
import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice, takewhile
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ClassicError, line_error
from . import json_values
from .files import source_name, suffix, whole_lines

DELIMITERS = ("\t", ";", ",", "|")
SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
MAX_ROW = 10_000_000  # characters
TITLE_LINES = 50

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    """`cells` has the file's columns, in order. A cell of JSONL may be any value."""

    line: int
    cells: dict[str, Any]

    def get(self, column: str) -> Any:
        if column in self.cells:
            return self.cells[column]
        return next((cell for name, cell in self.cells.items() if _same(name, column)), None)

    def text(self, column: str) -> str:
        cell = self.get(column)
        return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell)


def read_table(path: Path, columns: Sequence[str], encoding: str = "utf-8") -> Iterator[Row]:
    """Yield the rows of a file that has these columns."""
    if suffix(path) in json_values.SUFFIXES:
        yield from _json_rows(path, columns, encoding)
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    name, lines = source_name(path), enumerate(whole_lines(path, encoding, limit=MAX_ROW), 1)
    top = list(islice(lines, TITLE_LINES))
    at, delimiter = _find_header(top, columns, name, SUFFIXES.get(suffix(path), ","))
    records = _records(chain(top[at:], lines), delimiter, name)
    header = _names(next(records)[1])
    if twice := [c for c in columns if sum(_same(c, own) for own in header.values()) > 1]:
        raise line_error(name, at + 1, f"there are two columns named {twice[0]!r}.")
    names = dict(zip(header, distinct(header.values()), strict=True))
    for line, cells in records:
        if not any(map(str.strip, cells)) and (cells != [""] or len(names) > 1):
            continue
        if any(cell.strip() for cell in cells[max(names) + 1 :]):
            raise line_error(
                name,
                line,
                f"this row has more cells than the header, which has {max(names) + 1}. A text "
                f"with {delimiter!r} in it must be in quotes.",
            )
        cells += [""] * (max(names) + 1 - len(cells))
        yield Row(line, {own: cells[i] for i, own in names.items()})


def split_line(line: str, delimiter: str) -> list[str]:
    """Quotes count only if they are well formed."""
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    return line.rstrip("\n").split(delimiter)


def to_number(text: str) -> float:
    """With a decimal point or comma. Raises ValueError, also where a comma may mark thousands."""
    text = text.strip().replace("−", "-")
    is_number = _NUMBER.fullmatch(text) and not _THOUSANDS.fullmatch(text)
    if not (is_number and isfinite(number := float(text.replace(",", ".")))):
        raise ValueError(f"{text!r} is not a number")
    return number


def distinct(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    result: dict[str, str] = {}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for name in names:
        own = name
        while own.casefold() in result:
            own = f"{name}_{next(numbers[name.casefold()])}"
        result[own.casefold()] = own
    return list(result.values())


def table_text(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def safe(cell: Any) -> Any:
        if isinstance(cell, list | dict | bool):
            cell = json.dumps(cell, ensure_ascii=False)
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell.strip()) else cell

    def quoted(cell: Any) -> str:  # whichever delimiter a spreadsheet splits at
        text = "" if cell is None else str(cell)
        return '"{}"'.format(text.replace('"', '""')) if re.search('[\t;,"\r\n]', text) else text

    return "".join(delimiter.join(map(quoted, map(safe, row))) + "\n" for row in rows)


def _same(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()


def _missing(source: str, columns: Sequence[str], names: Iterable[str]) -> ClassicError:
    names = [name.strip() for name in names if name.strip()]
    column = next(c for c in columns if not any(_same(c, name) for name in names))
    found = ", ".join(repr(name[:40]) for name in names[:30])
    return ClassicError(f"{source} has no column {column!r}. It has: {found or 'none'}.")


def _find_header(
    top: list[tuple[int, str]], columns: Sequence[str], source: str, usual: str
) -> tuple[int, str]:
    """Of the rows that have the columns, the one that best fits the rows around it."""
    lines, found, headings = [line for _, line in top], [], []
    for delimiter in dict.fromkeys([usual, *DELIMITERS]):
        rows = list(_loose_rows(lines, delimiter))
        filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
        for i, (at, cells) in enumerate(rows):
            if not filled[i] or (len(cells) == 1 and delimiter != usual):
                continue
            below = [
                len(own) for (_, own), n in zip(rows[i + 1 :], filled[i + 1 :], strict=True) if n
            ]
            fits = 2 * below.count(len(cells)) >= len(below)
            rank = (fits, filled[i] > 1, filled[i + 1 : i + 2] != [0], -at)
            above = len(list(takewhile(max(filled[i], 2).__le__, reversed(filled[:i]))))
            if above > 1 or (above and any(_NUMBER.fullmatch(cell.strip()) for cell in cells)):
                continue  # a row of data, under a header of its own
            n_named = sum(any(_same(column, cell) for cell in cells) for column in columns)
            headings.append(((n_named, *rank), cells))
            found += [(rank, at, delimiter)] * (n_named == len(columns))
    if not found:
        raise _missing(source, columns, max(headings, default=((), []))[1])
    return max(found, key=lambda own: own[0])[1:]


def _loose_rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the index of its first line. A title's stray quote spoils no other row."""
    at = 0
    while at < len(lines):
        reader = csv.reader(lines[at:], delimiter=delimiter, strict=True)
        try:
            cells, n = next(reader), reader.line_num
        except csv.Error:
            cells, n = lines[at].rstrip("\n").split(delimiter), 1
        yield at, cells
        at += n


def _names(cells: list[str]) -> dict[int, str]:
    """Columns without a name are kept, up to the last that has one."""
    last = max(i for i, cell in enumerate(cells) if cell.strip())
    return {i: cell.strip() for i, cell in enumerate(cells[: last + 1])}


def _records(
    lines: Iterator[tuple[int, str]], delimiter: str, source: str
) -> Iterator[tuple[int, list[str]]]:
    """Many TSV files quote nothing, so there a quote that would swallow a row is just text."""
    waiting: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    width = 0

    def more() -> Iterator[str]:
        size = len(taken[0][1])
        while pair := waiting.popleft() if waiting else next(lines, None):
            taken.append(pair)
            if (size := size + len(pair[1])) > MAX_ROW:
                return
            yield pair[1]

    def is_whole_row(line: str) -> bool:
        return line.count("\t") == width - 1 and (width > 1 or len(taken) == 1)

    while pair := waiting.popleft() if waiting else next(lines, None):
        number, line = pair
        taken[:] = [pair]
        try:
            cells = next(csv.reader(chain([line], more()), delimiter=delimiter, strict=True))
            is_text = (
                len(taken) > 1 and is_whole_row(line) and any(is_whole_row(t) for _, t in taken[1:])
            )
        except csv.Error as error:
            is_text = True
            if delimiter != "\t" and sum(len(own) for _, own in taken) > MAX_ROW:
                cause = f"a row may have up to {MAX_ROW:,} characters. Is a quote never closed?"
                raise line_error(source, number, cause) from None
            if delimiter != "\t":
                cause = (
                    "is never closed"
                    if "expected after" not in str(error)
                    else "ends inside a cell"
                )
                raise line_error(
                    source, number, f'a quote {cause}. Inside a quoted text, write it twice: "".'
                ) from None
        if is_text and delimiter == "\t":
            waiting.extendleft(reversed(taken[1:]))
            cells = line.rstrip("\n").split("\t")
        width = width or len(cells)
        yield number, cells


def _json_rows(path: Path, columns: Sequence[str], encoding: str) -> Iterator[Row]:
    """A record may lack a column, as an empty cell, if another of the first few has it."""

    def rows() -> Iterator[Row]:
        for line, value in json_values.read_values(path, encoding):
            if not isinstance(value, dict):
                raise line_error(source_name(path), line, "a record must be a JSON object.")
            if json_values.has_surrogate(value):
                raise line_error(source_name(path), line, "a text has half of a surrogate pair.")
            yield Row(line, value)

    top = list(islice(rest := rows(), 1000))
    names = list(dict.fromkeys(name for row in top for name in row.cells))
    if top and not all(any(_same(column, name) for name in names) for column in columns):
        raise _missing(source_name(path), columns, names)
    for line, cells in chain(top, rest):
        yield Row(line, dict.fromkeys(names) | cells)
