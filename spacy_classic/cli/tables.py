"""The options of the commands that read tables, and the texts in a table or a plain file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..formats.text import read_paragraphs
from ..io import json_values, tables
from ..io.files import suffix
from ..io.tables import read_table

TextColumnOption = Annotated[
    str | None, typer.Option(help='The column of a table that has the text. By default "text".')
]
LabelColumnOption = Annotated[str | None, typer.Option(help="The column that has the labels.")]


def is_table(path: Path) -> bool:
    """Say whether a file's suffix is that of CSV, TSV, Excel or JSONL."""
    return suffix(path) in (*tables.SUFFIXES, *json_values.SUFFIXES)


def read_texts(paths: Iterable[Path], column: str | None, encoding: str) -> Iterator[str]:
    """Yield the cells of each table's column, and the paragraphs of each plain text."""
    for path in paths:
        if column or is_table(path):
            name = column or "text"
            yield from (row.text(name) for row in read_table(path, [name], encoding))
        else:
            yield from read_paragraphs(path, encoding)
