"""Entities, chunks, aspects and senses on a Doc.

Entities are spaCy's own, in ENT_IOB and ENT_TYPE, where a token can also be unlabelled. The others
are span groups, whose attrs["unknown"] lists the character offsets of unlabelled tokens.

Tags in a file can also leave open whether a segment goes on into the unlabelled word beside it.
The attrs of the span group "open_edges" list those edges, by their character offsets.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup

from ..core.batch import Batch
from ..core.span_groups import Retokenization, stored_spans
from ..errors import ClassicError
from ..features.sentences import ranges
from .bilou import BEGIN, INSIDE, OUTSIDE, UNKNOWN, Marks


class Layer(StrEnum):
    """A kind of labelled segment that a Doc can have."""

    entities = "entities"
    chunks = "chunks"
    aspects = "aspects"
    senses = "senses"


CHUNKS = Layer.chunks.value
ENTITY_COLUMNS = ("ENT_IOB", "ENT_TYPE")
OPEN_EDGES = "open_edges"


class Segment(NamedTuple):
    """The tokens start:end, and maybe more beyond an edge that is open."""

    start: int
    end: int
    label: str
    open_start: bool = False
    open_end: bool = False


def has_layer(doc: Doc, layer: Layer) -> bool:
    """Say whether a Doc is annotated with a layer, even if it has no segment in it."""
    return doc.has_annotation("ENT_IOB") if layer == Layer.entities else layer.value in doc.spans


def get_segments(doc: Doc, layer: Layer) -> tuple[list[Segment], list[int]]:
    """Return a Doc's entities or chunks in order, and the tokens that are unlabelled."""
    iob, types = doc_marks(doc, layer)
    starts = np.flatnonzero((iob == BEGIN) & (types != 0))
    stops = np.append(np.flatnonzero(iob != INSIDE), [len(doc)])
    ends = stops[stops.searchsorted(starts, side="right")]
    labels = (doc.vocab.strings[label] for label in types[starts].tolist())
    may_start, may_end = _open_edges(doc, layer)
    edges = (may_start[starts].tolist(), may_end[ends - 1].tolist())
    segments = list(map(Segment, starts.tolist(), ends.tolist(), labels, *edges))
    return segments, np.flatnonzero(iob == UNKNOWN).tolist()


def set_segments(
    doc: Doc, layer: Layer, segments: Sequence[Segment], unknown: Sequence[int] = ()
) -> None:
    """Write a layer. Every token that is neither in a segment nor `unknown` is outside."""
    edges = [[doc[s.start].idx for s in segments if s.open_start]]
    edges += [[doc[s.end - 1].idx for s in segments if s.open_end]]
    if any(edges) or OPEN_EDGES in doc.spans:
        doc.spans.setdefault(OPEN_EDGES, []).attrs[layer.value] = edges
    if layer != Layer.entities:
        spans = [Span(doc, *segment[:3]) for segment in segments]
        attrs = {"unknown": [doc[i].idx for i in unknown]} if unknown else {}
        doc.spans[layer.value] = SpanGroup(doc, name=layer.value, attrs=attrs, spans=spans)
        return
    table = np.zeros((len(doc), 2), np.uint64)
    table[:, 0] = OUTSIDE
    table[list(unknown), 0] = UNKNOWN
    for start, end, label, *_ in segments:
        table[start:end] = INSIDE, doc.vocab.strings.add(label)
        table[start, 0] = BEGIN
    doc.from_array(list(ENTITY_COLUMNS), table)


def doc_marks(doc: Doc, layer: Layer) -> Marks:
    """Return the marks of a Doc's tokens, or refuse segments that overlap."""
    if layer == Layer.entities:
        return Marks(*doc.to_array(list(ENTITY_COLUMNS)).T)
    iob, types = np.zeros((2, len(doc)), np.uint64)
    if layer.value not in doc.spans:
        return Marks(iob, types)
    offsets = doc.to_array("IDX").astype(np.int64)
    iob[:] = np.where(np.isin(offsets, doc.spans[layer.value].attrs.get("unknown", [])), 0, OUTSIDE)
    chunks = stored_spans(doc, layer.value)
    starts, ends = chunks["start"], chunks["end"]
    if (clashes := np.flatnonzero(starts[1:] < ends[:-1])).size:
        text = doc[starts[clashes[0] + 1] : ends[clashes[0] + 1]].text
        raise ClassicError(f'In doc.spans["{layer}"], {text!r} overlaps another {layer[:-1]}.')
    return mark(Marks(iob, types), starts, ends, chunks["label"])


def mark(marks: Marks, starts: ndarray, ends: ndarray, types: ndarray) -> Marks:
    """Write these segments into the marks of tokens."""
    lengths = ends - starts
    inside = ranges(starts, lengths)
    marks.iob[inside], marks.types[inside] = INSIDE, np.repeat(types, lengths)
    marks.iob[starts] = BEGIN
    return marks


def open_edges(batch: Batch, layer: Layer) -> ndarray:
    """Return bool[2, words]: whether a word's segment may begin before it, and end after it."""
    return np.hstack([_open_edges(doc, layer) for doc in batch.docs])[:, batch.words]


def _open_edges(doc: Doc, layer: Layer) -> ndarray:
    if OPEN_EDGES not in doc.spans or layer.value not in doc.spans[OPEN_EDGES].attrs:
        return np.zeros((2, len(doc)), bool)
    offsets = doc.to_array("IDX").astype(np.int64)
    return np.array([np.isin(offsets, side) for side in doc.spans[OPEN_EDGES].attrs[layer.value]])


def token_marks(batch: Batch, layer: Layer) -> Marks:
    """Return the marks of all the tokens. For entities, the batch must have ENTITY_COLUMNS."""
    if layer == Layer.entities:
        return Marks(*(batch.tokens[name] for name in ENTITY_COLUMNS))
    iob, types = np.zeros((2, len(batch.is_space)), np.uint64)
    for part, at in zip(batch.docs, batch.doc_offsets, strict=False):
        if layer.value in part.doc.spans:
            first = part.start if isinstance(part, Span) else 0
            for column, of_doc in zip((iob, types), doc_marks(part.doc, layer), strict=True):
                column[at : at + len(part)] = of_doc[first : first + len(part)]
    return Marks(iob, types)


def word_marks(batch: Batch, layer: Layer) -> Marks:
    """Return the marks of the words. A segment begins at its first word, not at whitespace."""
    iob, types = token_marks(batch, layer)
    segment = np.cumsum(iob != INSIDE)[batch.words]
    begins = (np.diff(segment, prepend=-1) != 0) & (iob[batch.words] == INSIDE)
    return Marks(np.where(begins, np.uint64(BEGIN), iob[batch.words]), types[batch.words])


def chunk_column(batch: Batch) -> ndarray:
    """Return each word's chunk as a string id, such as that of "B-NP", or 0 without chunks."""
    iob, types = word_marks(batch, Layer.chunks)
    pairs = list(zip(iob.tolist(), types.tolist(), strict=True))
    names = {
        (mark, type): ["", "I-", "O", "B-"][mark] + batch.strings[type] for mark, type in pairs
    }
    return batch.string_ids(map(names.__getitem__, pairs))


def follow(change: Retokenization, attrs: dict[str, Any], *spans: ndarray) -> None:
    """After retokenizing, list the tokens that have come from the listed ones."""

    def moved(offsets: list[int]) -> list[int]:
        return change.new.starts[np.isin(change.old.starts[change.sources], offsets)].tolist()

    if "unknown" in attrs:
        attrs["unknown"] = moved(attrs["unknown"])
    for layer in attrs.keys() & set(Layer):
        attrs[layer] = list(map(moved, attrs[layer]))
