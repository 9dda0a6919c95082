"""Column files: a word on each line with its tags, and a blank line after each sentence."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.batch import Batch, set_starts
from ..core.files import source_name, whole_lines
from ..errors import ClassicError, line_error
from ..spans import Layer, Segment, get_segments, has_layer, set_segments
from . import iob
from .column_layout import DOCUMENT, Layout, find_layout, is_document_mark

SUFFIXES = (".iob", ".iob1", ".iob2", ".bio", ".biluo", ".bilou", ".bioes", ".conll", ".ner")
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


def _sentences(lines: Iterator[tuple[int, str]], layout: Layout, name: str) -> Iterator[Rows]:
    """No rows stand for the start of a document."""
    rows: Rows = []
    ids = layout.roles.index("sentence") if "sentence" in layout.roles else None
    for number, line in chain(lines, [(0, "")]):
        cells = layout.split(line)
        if not cells or is_document_mark(cells):
            yield from [rows] if rows else []
            yield from [[]] if cells else []
            rows = []
        elif not layout.is_comment(line):
            if fault := layout.fault(cells):
                raise line_error(name, number, fault)
            if ids is not None and rows and cells[ids] not in ("", rows[0][ids]):
                yield rows
                rows = []
            rows.append(cells)


def _to_doc(vocab: Vocab, sentences: list[Rows], layout: Layout, spellings: dict[str, str]) -> Doc:
    """`spellings` has the first spelling of each type, which stands for those in another case."""
    table = dict(zip(layout.roles, zip(*chain(*sentences), strict=False), strict=False))
    tags, pos = (
        [cell * (cell != "_") for cell in table[role]] if role in table else None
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
            own, gaps = iob.decode(split[at:end])
            segments += [s._replace(start=at + s.start, end=at + s.end) for s in own]
            unknown += [at + i for i in gaps]
        set_segments(doc, layer, segments, unknown)
    return doc


class ColumnWriter:
    """Formats Docs as the word, and the tag, the chunk and the entity if the first has them."""

    def __init__(self, encoding: iob.Encoding) -> None:
        self._encoding = encoding
        self._roles: list[str] = []
        self._marks_documents = False

    def format(self, docs: Sequence[Doc]) -> str:
        return "".join(line for doc in docs for line in self._lines(doc))

    def _lines(self, doc: Doc) -> Iterator[str]:
        batch = Batch([doc])
        if not len(batch.words):
            return
        self._choose_roles(doc)
        words = [doc[i] for i in batch.words.tolist()]
        table = [[" ".join(word.text.split()) for word in words]]
        starts = batch.starts.copy()
        layers = []
        for role in self._roles:
            if role in ("TAG", "POS"):
                table.append([getattr(word, f"{role.lower()}_") or "_" for word in words])
            else:
                layers.append(_on_words(batch, *get_segments(doc, Layer(role))))
                for start, end, *_ in layers[-1][0]:
                    starts[start + 1 : end] = False  # a blank line would cut the segment in two
        table += [iob.encode(len(words), *layer, self._encoding) for layer in layers]
        self._marks_documents |= bool(starts[1:].any())
        if self._marks_documents:
            yield "\t".join([DOCUMENT, *"O" * len(self._roles)]) + "\n\n"
        for row, ends in zip(zip(*table, strict=True), [*starts[1:], True], strict=True):
            yield "\t".join(row) + "\n" * (1 + bool(ends))

    def _choose_roles(self, doc: Doc) -> None:
        roles = [name for name in ("TAG", "POS") if doc.has_annotation(name)][:1]
        roles += [layer.value for layer in reversed(Layer) if has_layer(doc, layer)]
        self._roles = self._roles or roles
        if not self._roles:
            raise ClassicError("There are no tags, chunks or entities to write in columns.")
        if new := [role for role in roles if role not in (*self._roles, "POS")]:
            raise ClassicError(
                f"Some Docs have {new[0]} and the first has not, so they do not fit one file of "
                "columns. Convert them apart."
            )


def _on_words(
    batch: Batch, segments: list[Segment], unknown: list[int]
) -> tuple[list[Segment], list[int]]:
    """Count words instead of tokens."""
    before = [0, *np.cumsum(~batch.is_space).tolist()]
    moved = (s._replace(start=before[s.start], end=before[s.end]) for s in segments)
    return [s for s in moved if s.start < s.end], [
        before[i] for i in unknown if before[i] < before[i + 1]
    ]
