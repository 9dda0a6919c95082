"""Tables with named columns: CSV, TSV, JSONL and Excel, as people and spreadsheets save them.

The header is the first row that has the columns that are asked for, in any letter case, under any
of the DELIMITERS. What is above it is a title, and a row whose cells are all empty is no row,
except for "" in a table of one column.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice, takewhile
from math import isfinite, isnan
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ClassicError, line_error
from . import json_values, workbooks
from .delimited import MAX_ROW, Record, loose_records, records
from .files import source_name, suffix, whole_lines
from .workbooks import SheetRow

DELIMITERS = ("\t", ";", ",", "|")
# Each kind of table has the delimiter that it is first tried with, and is written again with.
SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t"} | dict.fromkeys(workbooks.SUFFIXES, ",")
TITLE_LINES = 50

OnHeader = Callable[[list[str]], None] | None

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_DECIMAL = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    """A row's line, and its cells under the file's column names. JSONL's may be any value."""

    line: int
    cells: dict[str, Any]

    def get(self, column: str) -> Any:
        """Return the cell of a column that is named in any letter case, or None."""
        if column in self.cells:
            return self.cells[column]
        return next((cell for name, cell in self.cells.items() if _same(name, column)), None)

    def text(self, column: str) -> str:
        """Return the cell of a column as text, which is empty if there is none."""
        return cell_text(self.get(column))


class _Header(NamedTuple):
    """A row that may be the header. Of two, the greater is the likelier."""

    n_named: int  # of the columns that are asked for
    rank: tuple[bool, bool, bool, int]
    line: int
    cells: list[str]


def read_table(
    path: Path, columns: Sequence[str], encoding: str = "utf-8", *, on_header: OnHeader = None
) -> Iterator[Row]:
    """Yield the rows of a file that has these columns. `on_header` gets the names in a header."""
    if is_workbook(path):
        yield from _workbook_rows(path, columns, on_header)
    elif suffix(path) in json_values.SUFFIXES:
        yield from _json_rows(path, columns, encoding)
    else:
        yield from _delimited_rows(path, columns, encoding, on_header)


def list_lines(path: Path, encoding: str, *, limit: int) -> Iterator[str]:
    """Yield the lines of a word list, which need have no header, each of up to `limit` characters.

    A workbook's one sheet comes as TSV, with a line for each row and with its numbers unrounded.
    """
    if not is_workbook(path):
        yield from whole_lines(path, encoding, limit=limit)
        return
    with workbooks.open_sheets(path) as sheets:
        tops = {title: _through_first_cell(rows) for title, rows in sheets.items()}
        titles = [title for title, top in tops.items() if top]
        if len(titles) > 1:
            raise workbooks.several_sheets(path, titles)
        for row in chain.from_iterable(chain(tops[title], sheets[title]) for title in titles):
            cells = (" ".join(cell.split()) for cell in _unrounded(row))
            if len(line := "\t".join(map(_quoted, cells))) >= limit:
                cause = f"a row may have up to {limit:,} characters."
                raise line_error(source_name(path), row.line, cause)
            yield f"{line}\n"


def cell_text(cell: Any) -> str:
    """Return a cell of JSONL as text. Null is empty, and so is the NaN that pandas has for it."""
    if cell is None or (isinstance(cell, float) and isnan(cell)):
        return ""
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def is_table(path: Path) -> bool:
    """Say whether a file's suffix is that of CSV, TSV, Excel or JSONL."""
    return suffix(path) in (*SUFFIXES, *json_values.SUFFIXES)


def is_workbook(path: Path) -> bool:
    """Say whether a file is named as an Excel workbook."""
    return suffix(path) in workbooks.SUFFIXES


def to_number(text: str) -> float:
    """Read a number with a decimal point or comma. One such as 1,000 is a ValueError."""
    text = text.strip().replace("−", "-")
    is_number = _NUMBER.fullmatch(text) and not _THOUSANDS.fullmatch(text)
    if not (is_number and isfinite(number := float(text.replace(",", ".")))):
        raise ValueError(f"{text!r} is not a number")
    return number


def distinct(names: Iterable[str]) -> list[str]:
    """Return the names with a number after each that has come before, in any letter case."""
    result: dict[str, str] = {}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for name in names:
        numbered = name
        while numbered.casefold() in result:
            numbered = f"{name}_{next(numbers[name.casefold()])}"
        result[numbered.casefold()] = numbered
    return list(result.values())


def table_text(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    """Return rows as CSV or TSV, with an apostrophe before what would run as a formula."""

    def safe(cell: Any) -> Any:
        if isinstance(cell, list | dict | bool):
            cell = json.dumps(cell, ensure_ascii=False)
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell.strip()) else cell

    return "".join(delimiter.join(map(_quoted, map(safe, row))) + "\n" for row in rows)


def _quoted(cell: Any) -> str:
    """Quote a cell that has any of the delimiters at which a spreadsheet may split it."""
    text = "" if cell is None else str(cell)
    return '"{}"'.format(text.replace('"', '""')) if re.search('[\t;,"\r\n]', text) else text


def _same(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()


def _missing(source: str, columns: Sequence[str], names: Iterable[str]) -> ClassicError:
    names = [name.strip() for name in names if name.strip()]
    column = next(c for c in columns if not any(_same(c, name) for name in names))
    found = ", ".join(repr(name[:40]) for name in names[:30])
    return ClassicError(f"{source} has no column {column!r}. It has: {found or 'none'}.")


def _headers(top: list[Record], columns: Sequence[str]) -> Iterator[_Header]:
    """Yield the rows that are not plainly data, ranked by how they fit the rows around them."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    for i, (line, cells) in enumerate(top):
        above = len(list(takewhile(max(filled[i], 2).__le__, reversed(filled[:i]))))
        has_number = any(_NUMBER.fullmatch(cell.strip()) for cell in cells)
        if not filled[i] or above > 1 or (above and has_number):
            continue
        widths = [len(top[j][1]) for j in range(i + 1, len(top)) if filled[j]]
        fits = 2 * widths.count(len(cells)) >= len(widths)
        rank = (fits, filled[i] > 1, filled[i + 1 : i + 2] != [0], -line)
        n_named = sum(any(_same(column, cell) for cell in cells) for column in columns)
        yield _Header(n_named, rank, line, cells)


def _best_headers(
    headers: list[tuple[str, _Header]], columns: Sequence[str], source: str
) -> dict[str, _Header]:
    """Keep the best header that has the columns for each delimiter or sheet, the best first."""
    headers = sorted(headers, key=lambda pair: (pair[1].n_named, pair[1].rank), reverse=True)
    best: dict[str, _Header] = {}
    for key, header in headers:
        if header.n_named == len(columns):
            best.setdefault(key, header)
    if not best:
        raise _missing(source, columns, headers[0][1].cells if headers else [])
    return best


def _delimited_rows(
    path: Path, columns: Sequence[str], encoding: str, on_header: OnHeader
) -> Iterator[Row]:
    source, lines = source_name(path), whole_lines(path, encoding, limit=MAX_ROW)
    top, usual = list(islice(lines, TITLE_LINES)), SUFFIXES.get(suffix(path), ",")
    headers = [
        (delimiter, header)
        for delimiter in dict.fromkeys([usual, *DELIMITERS])
        for header in _headers(list(loose_records(top, delimiter)), columns)
        if len(header.cells) > 1 or delimiter == usual
    ]
    delimiter, header = next(iter(_best_headers(headers, columns, source).items()))
    rows = records(chain(top[header.line - 1 :], lines), delimiter, source, header.line)
    advice = f"A text with {delimiter!r} in it must be in quotes."
    return _named_rows(next(rows), rows, columns, source, advice, on_header)


def _workbook_rows(path: Path, columns: Sequence[str], on_header: OnHeader) -> Iterator[Row]:
    """The columns that are asked for come as they are shown, and the others lose no digits."""
    source = source_name(path)
    with workbooks.open_sheets(path) as sheets:
        tops = {title: list(islice(rows, TITLE_LINES)) for title, rows in sheets.items()}
        headers = [
            (title, header)
            for title, top in tops.items()
            for header in _headers(_padded(top), columns)
        ]
        best = _best_headers(headers, columns, source)
        if len(best) > 1:
            raise workbooks.several_sheets(path, [title for title in sheets if title in best])
        ((title, header),) = best.items()
        asked = {i for i, name in enumerate(header.cells) if any(_same(name, c) for c in columns)}
        rows = (
            (row.line, [row.shown[i] if i in asked else c for i, c in enumerate(_unrounded(row))])
            for row in chain(tops[title][header.line :], sheets[title])
        )
        advice = "Give each column a name."
        yield from _named_rows(
            (header.line, header.cells), rows, columns, source, advice, on_header
        )


def _padded(rows: list[SheetRow]) -> list[Record]:
    width = max((len(row.shown) for row in rows), default=0)
    return [(row.line, row.shown + [""] * (width - len(row.shown))) for row in rows]


def _through_first_cell(rows: Iterator[SheetRow]) -> list[SheetRow]:
    """Take the rows up to the first that has a cell. A sheet without any gives none."""
    top = []
    for row in rows:
        top.append(row)
        if row.shown:
            return top
    return []


def _unrounded(row: SheetRow) -> list[str]:
    """Keep a number's format only where it reads as the same number, as 007 does."""
    return [
        shown
        if shown == plain or (_DECIMAL.fullmatch(shown) and float(shown) == float(plain))
        else plain
        for shown, plain in zip(row.shown, row.unformatted, strict=True)
    ]


def _named_rows(
    header: Record,
    rows: Iterator[Record],
    columns: Sequence[str],
    source: str,
    advice: str,
    on_header: OnHeader,
) -> Iterator[Row]:
    """Columns without a name are kept, up to the last that has one."""
    line, cells = header
    width = max(i for i, cell in enumerate(cells, 1) if cell.strip())
    headings = [cell.strip() for cell in cells[:width]]
    if twice := [c for c in columns if sum(_same(c, heading) for heading in headings) > 1]:
        raise line_error(source, line, f"there are two columns named {twice[0]!r}.")
    names = distinct(headings)
    if on_header:
        on_header(names)
    for line, cells in rows:
        if not any(map(str.strip, cells)) and (cells != [""] or width > 1):
            continue
        if any(map(str.strip, cells[width:])):
            cause = f"this row has more cells than the header, which has {width}. {advice}"
            raise line_error(source, line, cause)
        cells = cells[:width] + [""] * (width - len(cells))
        if width == 1 or list(map(str.strip, cells)) != headings:  # joined files repeat the header
            yield Row(line, dict(zip(names, cells, strict=True)))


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
