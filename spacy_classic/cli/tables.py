"""The options of the commands that read tables, and the texts in a table or a plain file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..formats.text import read_paragraphs
from ..io.tables import is_table, read_table

TextColumnOption = Annotated[
    str | None, typer.Option(help='The column of a table that has the text. By default "text".')
]
LabelColumnOption = Annotated[str | None, typer.Option(help="The column that has the labels.")]


def read_texts(paths: Iterable[Path], column: str | None, encoding: str) -> Iterator[str]:
    """Yield the cells of each table's column, and the paragraphs of each plain text."""
    for path in paths:
        if column or is_table(path):
            name = column or "text"
            yield from (row.text(name) for row in read_table(path, [name], encoding))
        else:
            yield from read_paragraphs(path, encoding)
