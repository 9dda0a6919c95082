"""Column files: a word on each line with its tags, and a blank line after each sentence."""

from collections.abc import Iterator
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.batch import set_starts
from ..errors import ClassicError, line_error
from ..io.files import source_name, whole_lines
from ..spans import Layer, set_segments
from . import iob
from .column_layout import ColumnLayout, find_layout, is_document_mark

SAMPLE_LINES = 5000  # these show the layout
MAX_LINE = 1_000_000
MAX_SENTENCES = 1000  # in one Doc

Rows = list[list[str]]


def read_columns(
    path: Path,
    vocab: Vocab,
    encoding: str = "utf-8",
    *,
    columns: str | None = None,
    layer: Layer | None = None,
) -> Iterator[Doc]:
    """Yield a Doc for each document after a -DOCSTART-, and otherwise for each sentence."""
    name, lines = source_name(path), whole_lines(path, encoding, limit=MAX_LINE)
    sample = list(islice(lines, SAMPLE_LINES))
    if not any(map(str.strip, sample)):
        return
    try:
        found = find_layout(sample, columns, layer)
    except ClassicError as error:
        raise ClassicError(f"{name}: {error}") from None
    if found is None:
        raise ClassicError(
            f"{name} is not CoNLL-U, brackets, JSONL, or columns of words and their tags. For "
            "plain text, set the format to text."
        )
    layout, skipped = found
    spellings: dict[str, str] = {}
    document: list[Rows] = []
    in_document = False
    numbered = islice(enumerate(chain(sample, lines), 1), skipped, None)
    for sentence in _sentences(numbered, layout, name):
        if document and (not sentence or not in_document or len(document) == MAX_SENTENCES):
            yield _to_doc(vocab, document, layout, spellings)
            document = []
        in_document |= not sentence
        document += [sentence] if sentence else []
    if document:
        yield _to_doc(vocab, document, layout, spellings)


def _sentences(lines: Iterator[tuple[int, str]], layout: ColumnLayout, name: str) -> Iterator[Rows]:
    """No rows stand for the start of a document."""
    rows: Rows = []
    ids = layout.roles.index("sentence") if "sentence" in layout.roles else None
    for number, line in chain(lines, [(0, "")]):
        cells = layout.split(line)
        if not cells or is_document_mark(cells):
            if rows:
                yield rows
            if cells:
                yield []
            rows = []
        elif not layout.is_comment(line) and layout.is_word(cells):
            if fault := layout.fault(cells):
                raise line_error(name, number, fault)
            if ids is not None and rows and cells[ids] not in ("", rows[0][ids]):
                yield rows
                rows = []
            rows.append(cells)


def _to_doc(
    vocab: Vocab, sentences: list[Rows], layout: ColumnLayout, spellings: dict[str, str]
) -> Doc:
    """`spellings` has the first spelling of each type, which stands for those in another case."""
    table = dict(zip(layout.roles, zip(*chain(*sentences), strict=False), strict=False))
    tags, pos = (
        ["" if cell == "_" else cell for cell in table[role]] if role in table else None
        for role in ("tag", "pos")
    )
    doc = Doc(vocab, list(table["word"]), tags=tags, pos=pos and [cell.upper() for cell in pos])
    offsets = list(accumulate(map(len, sentences), initial=0))
    starts = np.full(len(doc), -1)
    starts[offsets[:-1]] = 1
    set_starts(doc, starts)
    for layer in filter(table.__contains__, Layer):
        split = [tag for tag in map(iob.split_tag, table[layer]) if tag]
        split = [(prefix, spellings.setdefault(type.upper(), type)) for prefix, type in split]
        segments, unknown = [], []
        for at, end in pairwise(offsets):
            decoded, gaps = iob.decode(split[at:end])
            segments += [s._replace(start=at + s.start, end=at + s.end) for s in decoded]
            unknown += [at + i for i in gaps]
        set_segments(doc, layer, segments, unknown)
    return doc
