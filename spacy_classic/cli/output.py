"""The formats that Docs are written in.

Writing has two steps. `encode` can run in any process, and `write_parts` adds what runs through the
whole output: the numbers of sentences, the choice of columns, a header.
"""

import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain, count, repeat, starmap
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

import typer
from spacy.tokens import Doc

from ..constituency import bracket_lines
from ..errors import ClassicError
from ..formats import columns, iob, page, penn
from ..formats.column_writer import column_text, to_cells
from ..formats.conll2012 import to_conll2012
from ..formats.conllu import Sentence
from ..formats.conllu_writer import drafts, numbered, to_sentences
from ..formats.corefud import to_corefud
from ..formats.docbin import docbin_part, join_docbins
from ..formats.offsets import to_offsets, unlabelled
from ..io.files import suffix
from ..io.progress import progress
from ..io.tables import is_workbook
from .fields import Fields, in_conllu, in_docbin, in_json
from .tables import TablePart, table_parts, to_record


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
    html = "html"


DOCUMENTS = (Format.conll2012, Format.corefud)  # coreference needs each text as one Doc
COLUMNS = (Format.iob1, Format.iob2, Format.biluo)
TABLES = {Format.csv: ",", Format.tsv: "\t", Format.records: None}
SUFFIXES = {".csv": Format.csv, ".tsv": Format.tsv, ".html": Format.html, ".htm": Format.html}
SUFFIXES |= {".conllu": Format.conllu, ".jsonl": Format.jsonl, ".spacy": Format.docbin}
SUFFIXES |= dict.fromkeys(penn.SUFFIXES, Format.brackets)
SUFFIXES |= dict.fromkeys(columns.SUFFIXES, Format.iob2) | {".iob1": Format.iob1}
SUFFIXES |= dict.fromkeys([".biluo", ".bilou"], Format.biluo)
del SUFFIXES[".bioes"]  # we read its letters, but write those of BILUO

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
    """Some Docs from one source."""

    docs: list[Doc]
    source: str
    number: int  # of the Docs before them in the output
    is_first: bool  # in their source
    fields: list[Fields]  # those that each Doc came with


class Part(NamedTuple):
    """A chunk as plain data, for `write_parts`."""

    n_tokens: int
    content: Any


def output_format(path: Path | None, format: Format | None, table: Format | None = None) -> Format:
    """`table` is the format of an input that is one. As JSONL, its rows stay records."""
    refuse_workbook(path)
    by_suffix = SUFFIXES.get(suffix(path) if path else "", table or Format.conllu)
    return format or (Format.records if table and by_suffix == Format.jsonl else by_suffix)


def refuse_workbook(path: Path | None) -> None:
    if path and is_workbook(path):
        raise ClassicError(f"Cannot write {path}: name it .csv, which Excel opens.")


def suffix_for(format: Format) -> str:
    first = {own: name for name, own in reversed(SUFFIXES.items())}
    others = {Format.iob2: ".iob2", Format.conll2012: ".conll", Format.corefud: ".conllu"}
    return (first | others).get(format, ".jsonl")


def encode(chunk: Chunk, format: Format) -> Part:
    """Do all of the writing that does not depend on other chunks."""
    return Part(sum(map(len, chunk.docs)), _content(chunk, format))


def encode_header(doc: Doc, fields: Fields, source: str) -> Part:
    """Stand in for a source without rows, by the columns that an empty row of it would have."""
    return Part(0, TablePart(source, [to_record(doc, fields)], is_header=True))


def write_parts(
    parts: Iterable[Part], file: BinaryIO, format: Format, *, quiet: bool = False
) -> None:
    if format != Format.docbin:
        texts = _texts(_contents(parts, quiet), format)
        # Half of a surrogate pair in a record's field is written as JSON spells it.
        file.writelines(text.encode(errors="backslashreplace") for text in texts)
    elif file.isatty():
        raise ClassicError("docbin is not text. Name a file with --output.")
    else:
        join_docbins(_contents(parts, quiet), file)


def _content(chunk: Chunk, format: Format) -> Any:
    docs, source, fields = chunk.docs, chunk.source, chunk.fields
    pairs = list(zip(docs, fields, strict=True))
    numbers, title = list(enumerate(docs, chunk.number)), source if chunk.is_first else None
    match format:
        case Format.conllu if any(fields):
            return drafts(_sentences(pairs, title))
        case Format.conllu:
            return drafts(to_sentences(docs, opens=title))
        case Format.corefud:
            return drafts(
                sentence
                for (n, doc), given in zip(numbers, fields, strict=True)
                for sentence in in_conllu(list(to_corefud(doc, source, n + 1)), doc, given)
            )
        case Format.conll2012:
            return "".join(to_conll2012(doc, Path(source).stem, n) for n, doc in numbers)
        case Format.brackets:
            return "".join(line for doc in docs for line in bracket_lines(doc))
        case Format.iob1 | Format.iob2 | Format.biluo:
            return [to_cells(doc, iob.Encoding(format)) for doc in docs]
        case Format.offsets:
            return _lines(in_json(to_offsets(doc), given) for doc, given in pairs)
        case Format.jsonl:
            return _lines(_doc_json(doc, given, source) for doc, given in pairs)
        case Format.records:
            records = starmap(to_record, pairs)
            return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
        case Format.csv | Format.tsv:
            return TablePart(source, list(starmap(to_record, pairs)))
        case Format.html:
            return "".join(page.section(doc, None if i else title) for i, doc in enumerate(docs))
        case Format.docbin:
            return docbin_part(starmap(in_docbin, pairs))


def _sentences(pairs: list[tuple[Doc, Fields]], title: str | None) -> list[Sentence]:
    sentences: list[Sentence] = []
    for doc, fields in pairs:
        sentences += in_conllu(to_sentences([doc], opens=None if sentences else title), doc, fields)
    return sentences


def _doc_json(doc: Doc, fields: Fields, source: str) -> Fields:
    record = in_json(doc.to_json() | unlabelled(doc), fields)
    return record | {"source": record.get("source", source)}


def _texts(contents: Iterable[Any], format: Format) -> Iterable[str]:
    if format in (Format.conllu, Format.corefud):
        return map(numbered, contents, repeat(count(1)))
    if format in COLUMNS:
        return column_text(chain.from_iterable(contents))
    if delimiter := TABLES.get(format):
        return table_parts(contents, delimiter)
    if format == Format.html:
        return chain([page.opening()], contents, [page.closing()])
    return contents


def _lines(records: Iterable[dict]) -> str:
    encoder = json.JSONEncoder(separators=(",", ":"), default=float)  # scores may be numpy's
    return "".join(f"{encoder.encode(record)}\n" for record in records)


def _contents(parts: Iterable[Part], quiet: bool) -> Iterator[Any]:
    with progress(unit=" tokens", unit_scale=True, disable=quiet or None) as bar:
        for part in parts:
            bar.update(part.n_tokens)
            yield part.content
