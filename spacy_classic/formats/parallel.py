"""Parallel text: `source ||| target` lines, two columns of a TSV, two files, or a table.

Only a line feed ends a line, and only spaces and tabs separate words, so that line numbers and
positions are those of other aligners.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path

from ..errors import ClassicError, line_error
from ..io import tables
from ..io.files import read_lines, source_name, suffix

MAX_LINE = 10_000_000  # characters
HEADERS = (("source", "target"), ("text", "target"), ("text", "summary"), ("text", "title"))

_BARS = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")
_STOPS, _MARKS = tuple(".,。，、।،"), tuple("?!？！؟")


def read_sides(
    path: Path, target: Path | None = None, encoding: str = "utf-8"
) -> Iterator[tuple[str, str]]:
    """Yield the two texts of every line. Both sides of a blank line are empty."""
    if target is None:
        for _, fields in read_fields(path, encoding, most=2):
            yield fields[0], fields[1]
        return
    lines = zip_longest(_lines(path, encoding), _lines(target, encoding))
    for number, (left, right) in enumerate(lines, 1):
        if left is None or right is None:
            longer, shorter = map(source_name, (target, path) if left is None else (path, target))
            cause = f"{shorter} has only {number - 1:,} lines. The files must be of one length."
            raise line_error(longer, number, cause)
        yield left, right


def read_fields(path: Path, encoding: str, *, most: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number and from 2 to `most` fields. The first line says what parts them."""
    has_bars = None
    for number, line in enumerate(_lines(path, encoding), 1):
        if not line.strip(" \t"):
            yield number, ["", ""]
            continue
        if has_bars is None:
            has_bars = "\t" not in line or bool(_BARS.search(line))
        fields = _split_at_bars(line) if has_bars else line.split("\t")
        while not has_bars and len(fields) > 2 and not fields[-1].strip(" "):  # empty columns
            fields.pop()
        if not 2 <= len(fields) <= most:
            raise line_error(source_name(path), number, _fault(len(fields) - 1, has_bars))
        yield number, fields


def read_rows(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]] | None:
    """Return the line and the two texts of each row, or None for a file without such a header."""
    is_text = suffix(path) in tables.SUFFIXES and not tables.is_workbook(path)
    if not (path.is_file() and tables.is_table(path)):
        return None
    for columns in HEADERS:
        rows = tables.read_table(path, columns, encoding)
        with suppress(ClassicError):
            rows = chain(list(islice(rows, 1)), rows)
            return ((r.line, [" ".join(r.text(c).split()) for c in columns]) for r in rows)
    if is_text and any("\t" in x or _BARS.search(x) for x in islice(_lines(path, encoding), 50)):
        return None
    list(tables.read_table(path, HEADERS[0], encoding))  # which says what the table lacks
    return None


def split_words(text: str) -> list[str]:
    """Return the words between spaces and tabs."""
    return list(filter(None, text.replace("\t", " ").split(" ")))


def looks_tokenized(texts: Iterable[str]) -> bool:
    """Say whether punctuation stands apart from the words at least as often as it ends one.

    Full stops and commas decide if they can, since raw French has a space before other marks.
    """
    words = [word for text in texts for word in text.split()]
    for marks in (_STOPS, _MARKS):
        attached = [any(map(str.isalnum, word)) for word in words if word.endswith(marks)]
        if 2 * sum(attached) != len(attached):
            return 2 * sum(attached) < len(attached)
    return True


def _split_at_bars(line: str) -> list[str]:
    fields = line.split(" ||| ")  # the usual case, and much the faster
    return fields if len(fields) == line.count("|||") + 1 else _BARS.split(line)


def _fault(n_separators: int, has_bars: bool) -> str:
    separator = "||| between spaces" if has_bars else "tab"
    if n_separators == 0:
        return f"there is no separator ({separator}) between the source and the target."
    return f"there are {n_separators} separators ({separator}), so the target's extent is unclear."


def _lines(path: Path, encoding: str) -> Iterator[str]:
    for number, line in enumerate(read_lines(path, encoding, limit=MAX_LINE, exact=True), 1):
        if len(line) >= MAX_LINE - 1:
            cause = f"a line may have under {MAX_LINE:,} characters. Only a line feed ends one."
            raise line_error(source_name(path), number, cause)
        yield line.removesuffix("\n").removesuffix("\r")
