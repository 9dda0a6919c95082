"""The visible sheets of an Excel workbook as rows of text, read with openpyxl."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from ..errors import ClassicError, line_error
from .binary_files import refuse_binary
from .cell_formats import general, shown
from .files import source_name

SUFFIXES = (".xlsx", ".xlsm")
MAX_BYTES = 500_000_000  # once unpacked
MAX_ROWS = 1_048_576  # as in Excel

_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})")


class SheetRow(NamedTuple):
    """A row's cells as the sheet shows them, and the same without their number formats."""

    line: int
    shown: list[str]
    unformatted: list[str]


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Iterator[SheetRow]]]:
    """Give the rows of each visible sheet under its title. They are read as they are asked for."""
    if path.suffix.lower() == ".gz":
        raise ClassicError(f"{source_name(path)} is a workbook packed with gzip. Unpack it first.")
    refuse_binary(path, allow_zip=True)
    with ExitStack() as stack:

        @cache
        def book(results: bool) -> Any:
            return stack.enter_context(closing(_load(path, results)))

        with _reading(path):
            titles = [s.title for s in book(False).worksheets if s.sheet_state == "visible"]
        yield {title: stack.enter_context(closing(_rows(book, title, path))) for title in titles}


def several_sheets(path: Path, titles: list[str]) -> ClassicError:
    """Return the error for a workbook in which any of these sheets could be meant."""
    return ClassicError(
        f"{source_name(path)} has more than one sheet that could be meant: "
        f"{', '.join(map(repr, titles[:10]))}. Hide or delete all but one."
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """openpyxl has no error class of its own for a damaged file, and lets any other through."""
    try:
        yield
    except (ClassicError, ImportError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is no Excel workbook"
        raise ClassicError(f"Cannot read {source_name(path)}: {cause}.") from None


def _load(path: Path, results: bool) -> Any:
    """With `results`, a formula's cell has its stored result in place of the formula."""
    from openpyxl import load_workbook  # slow to import, and seldom needed

    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ClassicError(
                f"{source_name(path)} unpacks to over {MAX_BYTES:,} bytes. Save it as CSV."
            )
    with warnings.catch_warnings(action="ignore"):  # of styles that saving it again would lose
        return load_workbook(path, read_only=True, data_only=results, keep_links=False)


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the sheet short
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with warnings.catch_warnings(action="ignore"):  # of extensions, such as drop-down lists
            row = next(rows, None)
        if row is None:
            return
        yield row


def _rows(book: Callable[[bool], Any], title: str, path: Path) -> Generator[SheetRow, None, None]:
    """A cell that is merged over several rows is given in each of them that has other cells."""

    @cache
    def results() -> Iterator[tuple[int, Any]]:
        return _cells(book(True)[title])

    with _reading(path):
        merges = _merges(book(False)[title])
        spanning: dict[int, tuple[int, Any]] = {}  # for a column, the last line and the cell
        for line, row in _cells(book(False)[title]):
            if line > MAX_ROWS:
                raise ClassicError(f"{source_name(path)} has over {MAX_ROWS:,} rows.")
            if formulas := [i for i, cell in enumerate(row) if cell.data_type == "f"]:
                row = next(stored for number, stored in results() if number == line)
                _check_results([row[i] for i in formulas], path)
            cells = {i: cell for i, cell in enumerate(row) if cell.value is not None}
            spanning |= {i: (last, cells[i]) for i, last in merges.get(line, ()) if i in cells}
            if cells:
                spanning = {i: span for i, span in spanning.items() if span[0] >= line}
                cells |= {i: cell for i, (_, cell) in spanning.items()}
            yield _sheet_row(line, cells)


def _check_results(cells: list[Any], path: Path) -> None:
    for cell in cells:
        if cell.value is None and cell.data_type == "n":
            cause = (
                f"{cell.coordinate} is a formula without a stored result. Open the workbook in a "
                "spreadsheet program and save it, or if it is a text that starts with =, use CSV."
            )
            raise line_error(source_name(path), cell.row, cause)


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """Map a line to the merged ranges that start in it, as their first column and last line.

    openpyxl lists these only for a sheet that it holds whole, at many times the file's size.
    """
    from openpyxl.utils import column_index_from_string

    merges = defaultdict(list)
    with sheet._get_source() as source:
        for column, first, last in _MERGED.findall(source.read()):
            merges[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merges


def _sheet_row(line: int, cells: dict[int, Any]) -> SheetRow:
    width = max(cells, default=-1) + 1
    row = SheetRow(line, [""] * width, [""] * width)
    for i, cell in cells.items():
        if isinstance(cell.value, str):
            row.shown[i] = row.unformatted[i] = _text(cell.value)
        else:
            row.shown[i] = shown(cell.value, cell.number_format)
            is_number = isinstance(cell.value, int | float)
            row.unformatted[i] = general(cell.value) if is_number else row.shown[i]
    return row


def _text(stored: str) -> str:
    """Undo the escapes of a workbook, such as _x000D_, and end every line in "\\n"."""
    if "_x" in stored:
        from openpyxl.utils.escape import unescape

        stored = unescape(stored).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return stored.replace("\r\n", "\n").replace("\r", "\n")
