"""Docs as columns: the word, and the tag, the chunk and the entity if the first Doc has them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..core.batch import Batch
from ..errors import ClassicError
from ..spans import Layer, Segment, get_segments, has_layer
from . import iob
from .column_layout import DOCUMENT, UNLABELLED


class Cells(NamedTuple):
    """One Doc's words, its other columns by their roles, and which words end a sentence."""

    words: list[str]
    columns: dict[str, list[str]]
    ends: list[bool]


def to_cells(doc: Doc, encoding: iob.Encoding) -> Cells:
    """Return a Doc's words with their tags, and their span tags in this encoding."""
    batch = Batch([doc], names := [name for name in ("TAG", "POS") if doc.has_annotation(name)])
    words, *tags = (
        list(map(batch.strings.__getitem__, batch.column(name).tolist()))
        for name in ("ORTH", *names)
    )
    columns = {
        name: [tag or "_" for tag in column] for name, column in zip(names, tags, strict=True)
    }
    starts = batch.starts.copy()
    # A reader could not tell a column of aspects or senses from that of the entities.
    layers = [layer for layer in Layer if has_layer(doc, layer)]
    for layer in [layer for layer in (Layer.chunks, Layer.entities) if layer in layers] or layers[
        :1
    ]:
        segments, unknown = _on_words(batch, *get_segments(doc, layer))
        columns[layer.value] = iob.encode(len(words), segments, unknown, encoding)
        for start, end, *_ in segments:
            starts[start + 1 : end] = False  # a blank line would cut the segment in two
    ends = [*starts[1:].tolist(), True]
    return Cells([" ".join(word.split()) for word in words], columns, ends)


def column_text(docs: Iterable[Cells]) -> Iterator[str]:
    """Yield each Doc's text, after a -DOCSTART- once any Doc has had several sentences."""
    roles: list[str] = []
    marks_documents = False
    for words, columns, ends in (cells for cells in docs if cells.words):
        roles = roles or [role for role in columns if role != "POS" or "TAG" not in columns]
        if not roles:
            raise ClassicError("There are no tags, chunks or entities to write in columns.")
        if new := [role for role in columns if role not in (*roles, "POS")]:
            raise ClassicError(
                f"Some Docs have {new[0]} and the first has not, so they do not fit one file of "
                "columns. Convert them apart."
            )
        marks_documents |= any(ends[:-1])
        mark = "\t".join([DOCUMENT, *"O" * len(roles)]) + "\n\n"
        table = [words, *(columns.get(role) or [UNLABELLED[0]] * len(words) for role in roles)]
        rows = zip(zip(*table, strict=True), ends, strict=True)
        lines = ("\t".join(row) + ("\n\n" if end else "\n") for row, end in rows)
        yield (mark if marks_documents else "") + "".join(lines)


def _on_words(
    batch: Batch, segments: list[Segment], unknown: list[int]
) -> tuple[list[Segment], list[int]]:
    """Count words instead of tokens."""
    before = [0, *np.cumsum(~batch.is_space).tolist()]
    moved = (s._replace(start=before[s.start], end=before[s.end]) for s in segments)
    unknown_words = [before[i] for i in unknown if before[i] < before[i + 1]]
    return [s for s in moved if s.start < s.end], unknown_words
