"""Lines of CSV and TSV as cells. The csv module does the parsing."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee

from ..errors import line_error

MAX_ROW = 10_000_000  # characters

Record = tuple[int, list[str]]  # the number of its first line, and its cells


def split_line(line: str, delimiter: str) -> list[str]:
    """Split one line, in which quotes count only if they are well formed."""
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True), [])
    return line.rstrip("\n").split(delimiter)


def loose_records(
    lines: Iterable[str], delimiter: str, first: int = 1, *, is_tsv: bool = False
) -> Iterator[Record]:
    """Yield records in which an ill-formed quote is just text, so that it spoils no other record.

    With `is_tsv`, so is a quote that would swallow a whole row, and spaces before a cell are kept.
    Spreadsheets quote the cells of TSV and most corpora do not, and no csv dialect reads both.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    number, width = first, 0
    while True:
        lines, ahead = tee(lines)
        reader = csv.reader(
            _up_to_limit(ahead), delimiter=delimiter, strict=True, skipinitialspace=not is_tsv
        )
        try:
            cells, n_lines = next(reader), reader.line_num
        except StopIteration:
            return
        except csv.Error:
            n_lines = 0
        if is_tsv and n_lines > 1:
            lines, ahead = tee(lines)
            is_row = [line.count(delimiter) == width - 1 > 0 for line in islice(ahead, n_lines)]
            n_lines = 0 if is_row[0] and any(is_row[1:]) else n_lines
        line, *others = islice(lines, n_lines or 1)
        cells = cells if n_lines else line.rstrip("\n").split(delimiter)
        yield number, cells
        number, width = number + 1 + len(others), width or len(cells)


def _up_to_limit(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        if (size := size + len(line)) > MAX_ROW:
            return
        yield line


def records(lines: Iterator[str], delimiter: str, source: str, first: int) -> Iterator[Record]:
    """Yield the header and each record after it. `first` is the number of the header's line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    if delimiter == "\t":
        yield from loose_records(lines, delimiter, first, is_tsv=True)
        return
    header, line, size = next(lines), first, 0
    too_long = f"a row may have up to {MAX_ROW:,} characters. Is a quote never closed?"

    def limited() -> Iterator[str]:
        nonlocal size
        for text in chain([header], lines):
            if (size := size + len(text)) > MAX_ROW:
                raise line_error(source, line, too_long)
            yield text

    is_spaced = 0 < header.count(f"{delimiter} ") == header.count(delimiter)
    reader = csv.reader(limited(), delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
    try:
        for cells in reader:
            yield line, cells
            line, size = first + reader.line_num, 0
    except csv.Error as error:
        fault = "ends inside a cell" if "expected after" in str(error) else "is never closed"
        cause = f'a quote {fault}. Inside a quoted text, write it twice: "".'
        raise line_error(source, line, cause) from None
