"""`spacy-classic convert`: rewrite a corpus in another format."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from ..classification import get_columns
from ..formats.catalogue import READERS, WRITERS, corpus_files
from ..formats.corefud import has_mentions
from ..formats.corpus import Corpus
from ..formats.fields import Fields, with_fields
from ..formats.offset_records import OnRecord
from ..formats.offsets import Misaligned
from ..formats.table_corpus import TableCorpus
from ..formats.writers import COREFERENCE, DocGroup
from ..io import tables
from ..io.files import source_name, suffix
from ..io.tables import OnHeader
from ..spans import Layer
from .inputs import with_key_files
from .output import (
    FormatOption,
    Part,
    encode,
    format_option,
    header_part,
    output_format,
    write_parts,
)
from .pipelines import LangOption, blank, groups
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace
from .tables import LabelColumnOption, TextColumnOption

CHARACTERS_PER_TOKEN = 5  # roughly


def convert(
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True, allow_dash=True, help="Corpus files, folders of them, or - for the input."
        ),
    ],
    output: OutputOption = None,
    format: FormatOption = None,
    input_format: Annotated[
        str | None,
        format_option(
            READERS,
            help="By default a file's suffix or first lines decide, and standard input is conllu.",
        ),
    ] = None,
    spans: Annotated[
        Layer | None,
        typer.Option(
            case_sensitive=False,
            help="What one column of spans, or offsets, hold. Trees give chunks.",
        ),
    ] = None,
    columns: Annotated[
        str | None, typer.Option(help="What each column holds, such as word,tag,_,entities.")
    ] = None,
    misaligned: Annotated[
        Misaligned, typer.Option(case_sensitive=False, help="For offsets inside a token.")
    ] = Misaligned.error,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A type of span to read as outside. May be repeated.")
    ] = None,
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    separator: Annotated[str | None, typer.Option(help="What parts a cell's labels.")] = None,
    lang: LangOption = "en",
    encoding: EncodingOption = "utf-8",
) -> None:
    """Check a corpus, and write it as CoNLL-U, brackets, columns, JSONL or a .spacy file."""
    nlp, paths = blank(lang), [file for path in files for file in corpus_files(path)]
    refuse_to_replace(output, with_key_files(paths))
    format = output_format(output, format)
    corpus = Corpus(
        None,
        encoding,
        format=input_format,
        spans=spans,
        columns=columns,
        misaligned=misaligned,
        ignore=ignore or (),
        coref=WRITERS[format].pipes == COREFERENCE,
    )
    table = TableCorpus(None, text_column or "text", label_column or "label", separator, encoding)

    def read(file: Path, on_header: OnHeader, on_record: OnRecord) -> Iterator[Doc]:
        is_table = text_column or label_column or suffix(file) in tables.SUFFIXES
        if is_table and not (input_format or columns):
            # A Doc holds its row already, without the labels, which no feature may see.
            return table.docs(file, nlp, None if format == "docbin" else on_record, on_header)
        is_drawn = format == "html" and has_mentions(file, encoding)
        return (replace(corpus, coref=True) if is_drawn else corpus).read(file, nlp, on_record)

    def parts() -> Iterator[Part]:
        number = 0
        for file in paths:
            name, start, header = source_name(file), number, list[str]()
            records = with_fields(partial(read, file, header.extend))
            for pairs in groups(records, lambda pair: CHARACTERS_PER_TOKEN * len(pair[0])):
                docs = [doc for doc, _ in pairs]
                fields = [given or _stored_fields(doc) for doc, given in pairs]
                title = name if number == start else None
                yield encode(DocGroup(docs, fields, name, number, title), format)
                number += len(docs)
            if number == start and WRITERS[format].has_header:
                yield header_part(name, dict.fromkeys(header or ["text"]))

    with opened(output) as written:
        write_parts(parts(), written, format)


def _stored_fields(doc: Doc) -> Fields:
    """A Doc's columns may lack the text, which a table must not lose."""
    if not (columns := get_columns(doc)) or (text := doc.text) in columns.values():
        return columns
    return {"text": text} | columns
