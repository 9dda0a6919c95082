"""A gazetteer's file: one name on each line."""

import csv
import re
from pathlib import Path

from ..core.files import whole_lines
from ..errors import ClassicError, line_error
from .gazetteer import normal_form

MAX_LINE = 1000

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_gazetteer(path: Path, encoding: str, lang: str) -> list[str]:
    """The names in their normal form. A spreadsheet's quotes and empty cells are dropped."""
    lines = [line.strip(" \t\n,;") for line in whole_lines(path, encoding, limit=MAX_LINE)]
    rows = [(number, line) for number, line in enumerate(lines, 1) if line]
    for separator in "\t,;" if path.suffix.lower() == ".csv" else "\t":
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
