"""`spacy-classic annotate`: run a pipeline over files."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language

from ..core.files import STDIN, source_name
from ..errors import ClassicError
from ..formats.conllu import Sentence, read_conllu
from ..formats.conllu_docs import paragraphs, to_doc
from ..formats.text import read_paragraphs
from ..loading import load
from .output import Chunk, EncodingOption, FormatOption, OutputOption, write_docs

CHUNK_CHARACTERS = 50_000
KEPT_STRINGS = 60_000  # the vocabulary may grow to this; later words are forgotten after use

Paragraph = str | list[Sentence]


class InputFormat(StrEnum):
    text = "text"
    conllu = "conllu"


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
        typer.Option(case_sensitive=False, help="By default conllu for *.conllu, or else text."),
    ] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep a CoNLL-U input's annotation, and fill its gaps.")
    ] = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Find the sentences, lemmas, tags and dependencies of text.

    CoNLL-U input keeps its words, sentences and comments, and is annotated afresh.
    """
    nlp = _pipeline(model)
    chunks = (
        chunk
        for path in files or [STDIN]
        for chunk in _annotated(nlp, _read(path, input_format, encoding, keep), source_name(path))
    )
    write_docs(chunks, output, format)


def _pipeline(model: str | None) -> Language:
    try:
        return load() if model is None else spacy.load(model)
    except (ValueError, ImportError) as error:
        raise ClassicError(str(error)) from None


def _read(path: Path, format: InputFormat | None, encoding: str, keep: bool) -> Iterable[Paragraph]:
    if path.suffix.lower() == ".spacy":
        raise ClassicError(
            f"{path} is not text. Turn it into CoNLL-U with `spacy-classic convert`."
        )
    if format == InputFormat.text or (format is None and path.suffix.lower() != ".conllu"):
        return read_paragraphs(path, encoding)
    return paragraphs(read_conllu(path, encoding, annotation=keep))


def _annotated(nlp: Language, paragraphs: Iterable[Paragraph], source: str) -> Iterator[Chunk]:
    """The Docs of a chunk are valid only until the next is asked for."""
    for i, group in enumerate(_groups(paragraphs)):
        with nlp.memory_zone() if len(nlp.vocab.strings) > KEPT_STRINGS else nullcontext():
            inputs = [p if isinstance(p, str) else to_doc(nlp.vocab, p) for p in group]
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
    if isinstance(paragraph, str):
        return max(len(paragraph), 50)  # the smallest Doc takes as much memory
    return sum(len(row.form) + 1 for sentence in paragraph for row in sentence.rows)
