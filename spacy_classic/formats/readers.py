"""What the readers of catalogue.py are given, and those that take more than a line."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..spans import Layer
from ..text import Pretokenized
from .columns import read_columns
from .conllu import read_conllu
from .conllu_docs import paragraphs, to_doc
from .docbin import read_docbin
from .offset_records import OnRecord
from .offsets import Misaligned, read_offsets
from .penn import read_penn
from .semeval import read_semeval
from .text import read_paragraphs


class Request(NamedTuple):
    """A file to read, with the settings of `Corpus`. Each reader takes those that it needs."""

    path: Path
    nlp: Language
    encoding: str
    layer: Layer | None
    columns: str | None
    misaligned: Misaligned
    report: Callable[[str], None]
    on_record: OnRecord


Reader = Callable[[Request], Iterator[Doc]]


def of_words(read: Callable[[Path, Vocab, str], Iterator[Doc]]) -> Reader:
    """Return the reader of a format that has no settings, and whose files give the tokens."""
    return lambda request: read(request.path, request.nlp.vocab, request.encoding)


def of_texts(read: Callable[[Path, Callable[[str], Doc], str], Iterator[Doc]]) -> Reader:
    """Return the reader of a format that has no settings, and texts for the pipeline to cut."""
    return lambda request: read(request.path, request.nlp.make_doc, request.encoding)


def conllu(request: Request) -> Iterator[Doc]:
    """Yield a Doc for each paragraph of CoNLL-U."""
    groups = paragraphs(read_conllu(request.path, request.encoding))
    spelled_out = isinstance(request.nlp.tokenizer, Pretokenized)
    return (to_doc(request.nlp.vocab, group, spelled_out=spelled_out) for group in groups)


def brackets(request: Request) -> Iterator[Doc]:
    """Yield a Doc for each tree, with its chunks if those are asked for."""
    chunks = request.layer == Layer.chunks
    return read_penn(request.path, request.nlp.vocab, request.encoding, chunks=chunks)


def columns(request: Request) -> Iterator[Doc]:
    """Yield a Doc for each document or sentence of a column file."""
    path, nlp, encoding, layer, roles, *_ = request
    return read_columns(path, nlp.vocab, encoding, columns=roles, layer=layer)


def offsets(request: Request) -> Iterator[Doc]:
    """Yield a Doc for each JSON record of a text and its spans."""
    return read_offsets(
        request.path,
        request.nlp.tokenizer,
        request.encoding,
        layer=request.layer,
        misaligned=request.misaligned,
        report=request.report,
        on_record=request.on_record,
    )


def semeval(request: Request) -> Iterator[Doc]:
    """Yield a Doc for each sentence of SemEval's XML."""
    return read_semeval(request.path, request.nlp.tokenizer, request.encoding)


def docbin(request: Request) -> Iterator[Doc]:
    """Yield the Docs of a .spacy file."""
    return read_docbin(request.path, request.nlp.vocab)


def text(request: Request) -> Iterator[Doc]:
    """Yield a Doc for each paragraph of plain text."""
    return map(request.nlp.make_doc, read_paragraphs(request.path, request.encoding))
