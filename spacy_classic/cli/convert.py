"""`spacy-classic convert`: rewrite a corpus in another format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from ..classification import get_columns
from ..core import tables
from ..core.batch import batches
from ..core.files import source_name, suffix
from ..formats.corefud import has_mentions
from ..formats.corpus import Corpus, CorpusFormat, corpus_files
from ..formats.offsets import Misaligned
from ..formats.table_corpus import TableCorpus
from ..spans import Layer
from .fields import Fields
from .inputs import with_key_files
from .output import DOCUMENTS, Chunk, Format, FormatOption, Part, encode, output_format, write_parts
from .pipelines import LangOption, blank
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace
from .tables import LabelColumnOption, TextColumnOption

CHUNK_DOCS = 200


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
        CorpusFormat | None,
        typer.Option(
            case_sensitive=False,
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
        coref=format in DOCUMENTS,
    )
    table = TableCorpus(None, text_column or "text", label_column or "label", separator, encoding)

    def read(file: Path) -> Iterator[Doc]:
        is_table = text_column or label_column or suffix(file) in tables.SUFFIXES
        if is_table and not (input_format or columns):
            return table.docs(file, nlp)
        is_drawn = format == Format.html and has_mentions(file, encoding)
        return (replace(corpus, coref=True) if is_drawn else corpus).docs(file, nlp)

    def parts() -> Iterator[Part]:
        number = 0
        for file in paths:
            for i, docs in enumerate(batches(read(file), CHUNK_DOCS)):
                fields = [_stored_fields(doc) for doc in docs]
                yield encode(Chunk(docs, source_name(file), number, i == 0, fields), format)
                number += len(docs)

    with opened(output) as written:
        write_parts(parts(), written, format)


def _stored_fields(doc: Doc) -> Fields:
    """A Doc's columns may lack the text, which a table must not lose."""
    columns, text = get_columns(doc), doc.text
    return columns if not columns or text in columns.values() else {"text": text} | columns
