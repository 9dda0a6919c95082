"""`spacy-classic annotate`: run a pipeline over files."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..classification import set_columns
from ..core import tables
from ..core.batch import set_starts
from ..core.files import STDIN, source_name, suffix
from ..core.tables import Row, read_table
from ..errors import ClassicError
from ..formats.conllu import Sentence, read_conllu
from ..formats.conllu_docs import documents, paragraphs, to_doc
from ..formats.corpus import SUFFIXES, Corpus
from ..formats.offset_records import read_texts
from ..formats.table_corpus import row_doc
from ..formats.text import read_paragraphs
from .output import (
    DOCUMENTS,
    TABLES,
    Chunk,
    Format,
    FormatOption,
    OutputOption,
    output_format,
    write_docs,
)
from .pipelines import LexiconOption, ModelOption, annotated, pipeline, use_lexicons
from .streams import EncodingOption, refuse_to_replace
from .tables import TextColumnOption

# The bundled pipes whose work a format has no place for.
_SPANS, _SYNTAX = ["classic_ner", "classic_chunker"], ["classic_lemmatizer", "classic_dep_parser"]
_TREES, _MEANING = ["classic_pcfg_parser"], ["classic_sentiment", "classic_aspects", "classic_wsd"]
_UNRELATED = [*_MEANING, "classic_coref"]
UNNEEDED = {
    Format.conllu: [*_SPANS, *_TREES, *_UNRELATED],
    Format.brackets: [*_SPANS, *_SYNTAX, *_UNRELATED],
    Format.offsets: [*_SYNTAX, "classic_crf_tagger", "classic_chunker", *_TREES, *_UNRELATED],
    **dict.fromkeys([Format.iob1, Format.iob2, Format.biluo], (*_SYNTAX, *_TREES, *_UNRELATED)),
    **dict.fromkeys(TABLES, (*_SPANS, *_TREES, "classic_wsd", "classic_coref")),
    **dict.fromkeys(DOCUMENTS, ("classic_chunker", *_TREES, *_MEANING)),
}

Paragraph = str | list[Sentence] | Row | Doc


class InputFormat(StrEnum):
    text = "text"
    conllu = "conllu"
    brackets = "brackets"
    columns = "columns"
    jsonl = "jsonl"
    table = "table"
    semeval = "semeval"
    conll2012 = "conll2012"


def annotate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, dir_okay=False, allow_dash=True, help="With none, or -, standard input."
        ),
    ] = None,
    output: OutputOption = None,
    format: FormatOption = None,
    model: ModelOption = None,
    input_format: Annotated[
        InputFormat | None,
        typer.Option(
            case_sensitive=False, help="By default the suffix decides, or else it is text."
        ),
    ] = None,
    text_column: TextColumnOption = None,
    lexicon: LexiconOption = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the input's annotation, and fill its gaps.")
    ] = False,
    code: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="Python that registers the model's functions."
        ),
    ] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Find the sentences, lemmas, tags, entities, syntax, sentiment and aspects of text.

    CoNLL-U, brackets and columns keep their words and sentences, and are annotated afresh. A table
    is written again with its scores in further columns.
    """
    files = files or [STDIN]
    kinds = [
        input_format or _kind(path, text_column, format or output_format(output, None))
        for path in files
    ]
    format = output_format(output, format, _table_format(files[0]) if kinds[0] == "table" else None)
    refuse_to_replace(output, [*files, *(lexicon or [])])
    if code:
        spacy.util.import_file("python_code", code)
    nlp, column = pipeline(model, UNNEEDED.get(format, [])), text_column or "text"
    use_lexicons(nlp, lexicon, encoding)

    def chunks() -> Iterator[Chunk]:
        for path, kind in zip(files, kinds, strict=True):
            items = _read(path, nlp, kind, column, encoding, keep)
            if format in DOCUMENTS and kind in (InputFormat.text, InputFormat.conllu):
                items = _documents(path, kind, encoding, keep, nlp.max_length)
            groups = annotated(nlp, items, _size, partial(_input, nlp, column, path))
            yield from (Chunk(docs, source_name(path), i == 0) for i, docs in enumerate(groups))

    write_docs(chunks(), output, format)


def _kind(path: Path, column: str | None, format: Format) -> str:
    kind = SUFFIXES.get(suffix(path), InputFormat.text)
    is_table = column or suffix(path) in tables.SUFFIXES or (kind == "jsonl" and format in TABLES)
    return InputFormat.table if is_table else kind


def _table_format(path: Path) -> Format:
    if SUFFIXES.get(suffix(path)) == "jsonl":
        return Format.records
    return Format.tsv if tables.SUFFIXES.get(suffix(path)) == "\t" else Format.csv


def _read(
    path: Path, nlp: Language, kind: str, column: str, encoding: str, keep: bool
) -> Iterable[Paragraph]:
    if path.suffix.lower() == ".spacy":
        raise ClassicError(
            f"{path} is not text. Turn it into CoNLL-U with `spacy-classic convert`."
        )
    if kind == InputFormat.table:
        return read_table(path, [column], encoding)
    if kind == InputFormat.text:
        return read_paragraphs(path, encoding)
    if kind == InputFormat.conllu:
        return paragraphs(read_conllu(path, encoding, annotation=keep))
    if kind == InputFormat.jsonl and not keep:
        return read_texts(path, encoding)
    # A file of columns may turn out to be CoNLL-2012.
    docs = Corpus(
        None, encoding, format=None if kind == "columns" and suffix(path) == ".conll" else kind
    ).docs(path, nlp)
    return docs if keep else map(_words_alone, docs)


def _documents(path: Path, kind: str, encoding: str, keep: bool, limit: int) -> Iterator[Paragraph]:
    """A whole text file, or what lies between two `newdoc`."""
    if kind == InputFormat.conllu:
        yield from documents(read_conllu(path, encoding, annotation=keep))
        return
    text = ""
    for paragraph in read_paragraphs(path, encoding):
        if len(text := text + "\n\n" * bool(text) + paragraph) > limit:
            raise ClassicError(f"{source_name(path)} has over {limit:,} characters. Split it.")
    yield from [text] * bool(text)


def _words_alone(doc: Doc) -> Doc:
    return set_starts(Doc(doc.vocab, [token.text for token in doc]), doc.to_array("SENT_START"))


def _input(nlp: Language, column: str, path: Path, paragraph: Paragraph) -> str | Doc:
    if isinstance(paragraph, Row):
        doc = row_doc(paragraph, column, nlp.make_doc, path)
        set_columns(doc, paragraph.cells)
        return doc
    return to_doc(nlp.vocab, paragraph) if isinstance(paragraph, list) else paragraph


def _size(paragraph: Paragraph) -> int:
    if isinstance(paragraph, list):
        return sum(len(row.form) + 1 for sentence in paragraph for row in sentence.rows)
    return len(str(paragraph))
