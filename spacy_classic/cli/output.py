"""The writing of Docs, and its options."""

import sys
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import Annotated, NamedTuple

import srsly
import typer
from spacy.tokens import Doc

from ..constituency import bracket_lines
from ..core.files import STDIN, suffix
from ..core.progress import progress
from ..errors import ClassicError
from ..formats import columns, iob, penn
from ..formats.conll2012 import to_conll2012
from ..formats.conllu_writer import ConlluWriter
from ..formats.corefud import CorefudWriter
from ..formats.docbin import docbin_part, join_docbins
from ..formats.offsets import to_offsets, unlabelled
from .streams import opened
from .tables import TableWriter


class Format(StrEnum):
    conllu = "conllu"
    brackets = "brackets"
    iob1 = "iob1"
    iob2 = "iob2"
    biluo = "biluo"
    offsets = "offsets"
    jsonl = "jsonl"
    conll2012 = "conll2012"
    corefud = "corefud"
    docbin = "docbin"
    csv = "csv"
    tsv = "tsv"
    records = "records"


DOCUMENTS = (Format.conll2012, Format.corefud)  # coreference needs each text as one Doc
TABLES = {Format.csv: ",", Format.tsv: "\t", Format.records: None}
SUFFIXES = {".csv": Format.csv, ".tsv": Format.tsv}
SUFFIXES |= {".conllu": Format.conllu, ".jsonl": Format.jsonl, ".spacy": Format.docbin}
SUFFIXES |= dict.fromkeys(penn.SUFFIXES, Format.brackets)
SUFFIXES |= dict.fromkeys(columns.SUFFIXES, Format.iob2) | {".iob1": Format.iob1}
SUFFIXES |= dict.fromkeys([".biluo", ".bilou"], Format.biluo)
del SUFFIXES[".bioes"]  # we read its letters, but write those of BILUO

OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Write here, not to standard output."),
]
FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        "-f",
        case_sensitive=False,
        help="By default the output's suffix decides. Otherwise conllu, and a table stays a table.",
    ),
]


class Chunk(NamedTuple):
    """Some Docs from one source, and whether they are its first."""

    docs: list[Doc]
    source: str
    is_first: bool


def output_format(path: Path | None, format: Format | None, table: Format | None = None) -> Format:
    """`table` is the format of an input that is one. As JSONL, its rows stay records."""
    by_suffix = SUFFIXES.get(suffix(path) if path else "", table or Format.conllu)
    return format or (Format.records if table and by_suffix == Format.jsonl else by_suffix)


def write_docs(chunks: Iterable[Chunk], path: Path | None, format: Format) -> None:
    """Each chunk is done with before the next is asked for."""
    path = None if path == STDIN else path
    if format == Format.docbin and path is None and sys.stdout.isatty():
        raise ClassicError("docbin is not text. Name a file with --output.")
    parts = map(_encoder(format), _counted(chunks))
    with opened(path) as file:
        if format == Format.docbin:
            join_docbins(parts, file)
        else:
            file.writelines(parts)


def _encoder(format: Format) -> Callable[[Chunk], bytes]:
    writer, documents, parts = ConlluWriter(), CorefudWriter(), count()

    def conllu(chunk: Chunk) -> bytes:
        return writer.format(chunk.docs, opens=chunk.source if chunk.is_first else None).encode()

    def brackets(chunk: Chunk) -> bytes:
        return "".join(line for doc in chunk.docs for line in bracket_lines(doc)).encode()

    def jsonl(chunk: Chunk) -> bytes:
        return _lines(d.to_json() | unlabelled(d) | {"source": chunk.source} for d in chunk.docs)

    def offsets(chunk: Chunk) -> bytes:
        return _lines(map(to_offsets, chunk.docs))

    def conll2012(chunk: Chunk) -> bytes:
        name = Path(chunk.source).stem
        return "".join(to_conll2012(doc, name, next(parts)) for doc in chunk.docs).encode()

    def corefud(chunk: Chunk) -> bytes:
        return documents.format(chunk.docs, chunk.source).encode()

    def docbin(chunk: Chunk) -> bytes:
        return docbin_part(chunk.docs)

    if format in TABLES:
        table = TableWriter(TABLES[format])
        return lambda chunk: table.format(chunk.docs, chunk.source).encode()
    if format in list(iob.Encoding):
        column_writer = columns.ColumnWriter(iob.Encoding(format))
        return lambda chunk: column_writer.format(chunk.docs).encode()
    return {f.__name__: f for f in (conllu, brackets, jsonl, offsets, conll2012, corefud, docbin)}[
        format
    ]


def _lines(records: Iterable[dict]) -> bytes:
    return "".join(f"{srsly.json_dumps(record)}\n" for record in records).encode()


def _counted(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    with progress(unit=" tokens", unit_scale=True, disable=None) as bar:
        for chunk in chunks:
            bar.update(sum(map(len, chunk.docs)))
            yield chunk
