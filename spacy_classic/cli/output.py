"""Choosing a format, and writing Docs in it from parts that any process may have encoded."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

import typer

from ..errors import ClassicError
from ..formats.catalogue import BY_NAME, WRITERS, WRITTEN_AS
from ..formats.fields import Fields
from ..formats.score_table import TablePart
from ..formats.writers import DocGroup
from ..io.files import suffix
from ..io.progress import progress
from ..io.tables import is_workbook


def format_option(names: Collection[str], *flags: str, help: str) -> Any:
    """Return an option that takes one of these names, in any letter case."""

    def parse(text: str) -> str:
        if text.lower() not in names:
            raise typer.BadParameter(f"{text!r} is not one of {', '.join(names)}.")
        return text.lower()

    help = f"One of {', '.join(names)}. {help}"
    return typer.Option(*flags, parser=parse, metavar="FORMAT", help=help)


FormatOption = Annotated[
    str | None,
    format_option(
        WRITERS,
        "--format",
        "-f",
        help="By default the output's suffix decides. Otherwise conllu, and a table stays a table.",
    ),
]


class Part(NamedTuple):
    """A group of Docs as plain data, for `write_parts`."""

    n_tokens: int
    content: Any


def output_format(path: Path | None, format: str | None, table: str | None = None) -> str:
    """Name the format to write. `table` is that of an input that is one, whose JSONL is records."""
    refuse_workbook(path)
    by_suffix = WRITTEN_AS.get(suffix(path) if path else "", table or "conllu")
    return format or ("records" if table and by_suffix == "jsonl" else by_suffix)


def refuse_workbook(path: Path | None) -> None:
    """Raise an error if an output is named as an Excel workbook."""
    if path and is_workbook(path):
        raise ClassicError(f"Cannot write {path}: name it .csv, which Excel opens.")


def encode(group: DocGroup, format: str) -> Part:
    """Do all of the writing that does not depend on other groups."""
    return Part(sum(map(len, group.docs)), WRITERS[format].encode(group))


def header_part(source: str, row: Fields) -> Part:
    """Return what stands for a source without rows: the columns that its rows would have."""
    return Part(0, TablePart(source, [row], is_header=True))


def write_parts(parts: Iterable[Part], file: BinaryIO, format: str, *, quiet: bool = False) -> None:
    """Join encoded parts into one file, with a progress bar unless it is to be `quiet`."""
    if BY_NAME[format].is_binary and file.isatty():
        raise ClassicError(f"{format} is not text. Name a file with --output.")
    for data in WRITERS[format].join(_contents(parts, quiet)):
        # Half of a surrogate pair in a record's field is written as JSON spells it.
        file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)


def _contents(parts: Iterable[Part], quiet: bool) -> Iterator[Any]:
    with progress(unit=" tokens", unit_scale=True, disable=quiet or None) as bar:
        for part in parts:
            bar.update(part.n_tokens)
            yield part.content
