"""`spacy-classic annotate`: run a pipeline over files."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..core.batch import set_starts
from ..core.files import STDIN, source_name, suffix
from ..errors import ClassicError
from ..formats.conllu import Sentence, read_conllu
from ..formats.conllu_docs import paragraphs, to_doc
from ..formats.corpus import SUFFIXES, Corpus
from ..formats.offset_records import read_texts
from ..formats.text import read_paragraphs
from ..loading import load
from .output import (
    Chunk,
    Format,
    FormatOption,
    OutputOption,
    output_format,
    write_docs,
)
from .streams import EncodingOption, refuse_to_replace

CHUNK_CHARACTERS = 50_000
KEPT_STRINGS = 60_000  # the vocabulary may grow to this; later words are forgotten after use

# The bundled pipes whose work a format has no place for.
_SPANS, _SYNTAX = ["classic_ner", "classic_chunker"], ["classic_lemmatizer", "classic_dep_parser"]
UNNEEDED = {
    Format.conllu: [*_SPANS, "classic_pcfg_parser"],
    Format.brackets: [*_SPANS, *_SYNTAX],
    Format.offsets: [*_SYNTAX, "classic_crf_tagger", "classic_chunker", "classic_pcfg_parser"],
    **dict.fromkeys([Format.iob1, Format.iob2, Format.biluo], (*_SYNTAX, "classic_pcfg_parser")),
}

Paragraph = str | list[Sentence] | Doc


class InputFormat(StrEnum):
    text = "text"
    conllu = "conllu"
    brackets = "brackets"
    columns = "columns"
    jsonl = "jsonl"


def annotate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, dir_okay=False, allow_dash=True, help="With none, or -, standard input."
        ),
    ] = None,
    output: OutputOption = None,
    format: FormatOption = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", help="Any spaCy pipeline, by name or path. By default, our English."
        ),
    ] = None,
    input_format: Annotated[
        InputFormat | None,
        typer.Option(
            case_sensitive=False, help="By default the suffix decides, or else it is text."
        ),
    ] = None,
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
    """Find the sentences, lemmas, tags, entities, chunks, dependencies and constituents of text.

    CoNLL-U, brackets and columns keep their words and sentences, and are annotated afresh.
    """
    format = output_format(output, format)
    refuse_to_replace(output, files or [])
    if code:
        spacy.util.import_file("python_code", code)
    nlp = _pipeline(model, format)
    chunks = (
        chunk
        for path in files or [STDIN]
        for chunk in _annotated(
            nlp, _read(path, nlp, input_format, encoding, keep), source_name(path)
        )
    )
    write_docs(chunks, output, format)


def _pipeline(model: str | None, format: Format) -> Language:
    try:
        return load(exclude=UNNEEDED.get(format, [])) if model is None else spacy.load(model)
    except (ValueError, ImportError) as error:
        raise ClassicError(str(error)) from None


def _read(
    path: Path, nlp: Language, format: InputFormat | None, encoding: str, keep: bool
) -> Iterable[Paragraph]:
    if path.suffix.lower() == ".spacy":
        raise ClassicError(
            f"{path} is not text. Turn it into CoNLL-U with `spacy-classic convert`."
        )
    kind = format or SUFFIXES.get(suffix(path), InputFormat.text)
    if kind == InputFormat.text:
        return read_paragraphs(path, encoding)
    if kind == InputFormat.conllu:
        return paragraphs(read_conllu(path, encoding, annotation=keep))
    if kind == InputFormat.jsonl and not keep:
        return read_texts(path, encoding)
    docs = Corpus(None, encoding, format=kind).docs(path, nlp)
    return docs if keep else map(_words_alone, docs)


def _words_alone(doc: Doc) -> Doc:
    return set_starts(Doc(doc.vocab, [token.text for token in doc]), doc.to_array("SENT_START"))


def _annotated(nlp: Language, paragraphs: Iterable[Paragraph], source: str) -> Iterator[Chunk]:
    """The Docs of a chunk are valid only until the next is asked for."""
    for i, group in enumerate(_groups(paragraphs)):
        with nlp.memory_zone() if len(nlp.vocab.strings) > KEPT_STRINGS else nullcontext():
            inputs = [to_doc(nlp.vocab, p) if isinstance(p, list) else p for p in group]
            yield Chunk(list(nlp.pipe(inputs)), source, i == 0)


def _groups(paragraphs: Iterable[Paragraph]) -> Iterator[list[Paragraph]]:
    group, size = [], 0
    for paragraph in paragraphs:
        group.append(paragraph)
        size += _size(paragraph)
        if size >= CHUNK_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _size(paragraph: Paragraph) -> int:
    if isinstance(paragraph, list):
        return sum(len(row.form) + 1 for sentence in paragraph for row in sentence.rows)
    return max(len(str(paragraph)), 50)  # the smallest Doc takes as much memory
