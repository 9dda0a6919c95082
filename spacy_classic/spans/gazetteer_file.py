"""A gazetteer's file: one name on each line."""

import csv
import re
from pathlib import Path

from ..errors import ClassicError, line_error
from ..io.files import suffix
from ..io.tables import SUFFIXES, list_lines
from .gazetteer import normal_form

MAX_LINE = 1000

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_HEADER = re.compile(r'"?((name|term|word|phrase)s?|entity|entities)"?', re.IGNORECASE)


def read_gazetteer(path: Path, encoding: str, lang: str) -> list[str]:
    """Return the names in their normal form, without a table's header, quotes and empty cells."""
    lines = [line.strip(" \t\n,;") for line in list_lines(path, encoding, limit=MAX_LINE)]
    rows = [(number, line) for number, line in enumerate(lines, 1) if line]
    if rows and suffix(path) in SUFFIXES and _HEADER.fullmatch(rows[0][1]):
        del rows[0]
    for separator in "\t,;" if suffix(path) == ".csv" else "\t":
        for number, line in rows:
            if len(next(csv.reader([line], delimiter=separator))) > 1:
                cause = "this row has several columns. A gazetteer has one name on each line."
                raise line_error(path, number, cause)
    names = (
        m[1].replace('""', '"') if (m := _QUOTED.fullmatch(line)) else line for _, line in rows
    )
    if not (forms := sorted({normal_form(name, lang) for name in names} - {""})):
        raise ClassicError(f"The gazetteer {path} has no names.")
    return forms
