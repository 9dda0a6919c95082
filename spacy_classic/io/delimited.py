"""Lines of CSV and TSV as cells. The csv module does the parsing."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ..errors import line_error

MAX_ROW = 10_000_000  # characters

Record = tuple[int, list[str]]  # the number of its first line, and its cells


def split_line(line: str, delimiter: str) -> list[str]:
    """Split one line, in which quotes count only if they are well formed."""
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True), [])
    return line.rstrip("\n").split(delimiter)


def loose_records(lines: list[str], delimiter: str) -> Iterator[Record]:
    """Yield the records at the top of a file, where a title's stray quote spoils no other."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    at = 0
    while at < len(lines):
        reader = csv.reader(lines[at:], delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            cells, n_lines = next(reader), reader.line_num
        except csv.Error:
            cells, n_lines = lines[at].rstrip("\n").split(delimiter), 1
        yield at + 1, cells
        at += n_lines


def records(lines: Iterator[str], delimiter: str, source: str, first: int) -> Iterator[Record]:
    """Yield the header and each record after it. `first` is the number of the header's line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    if delimiter == "\t":
        yield from _tsv_records(enumerate(lines, first))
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


def _tsv_records(lines: Iterator[tuple[int, str]]) -> Iterator[Record]:
    """Spreadsheets quote the cells of TSV, and most corpora do not. No csv dialect reads both.

    So a quote is just text where it is ill formed, or where it would swallow a whole row.
    """
    waiting: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []  # the lines of the present record
    width = 0

    def more() -> Iterator[str]:
        size = len(taken[0][1])
        while pair := waiting.popleft() if waiting else next(lines, None):
            taken.append(pair)
            if (size := size + len(pair[1])) > MAX_ROW:
                return
            yield pair[1]

    while pair := waiting.popleft() if waiting else next(lines, None):
        number, line = pair
        taken[:] = [pair]
        try:
            cells = next(csv.reader(chain([line], more()), delimiter="\t", strict=True))
            is_whole = [width > 1 and text.count("\t") == width - 1 for _, text in taken]
            is_text = is_whole[0] and any(is_whole[1:])
        except csv.Error:
            is_text = True
        if is_text:
            waiting.extendleft(reversed(taken[1:]))
            cells = line.rstrip("\n").split("\t")
        width = width or len(cells)
        yield number, cells
