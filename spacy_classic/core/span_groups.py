"""Span groups as arrays, and where their spans lie once the Doc has been retokenized."""

from functools import cached_property

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup

from ..io.storage import unpack_plain
from .batch import Batch

# A span as SpanGroup.to_bytes has it
_SAVED_SPAN = np.dtype(
    [(name, ">u8") for name in ("id", "kb_id", "label")]
    + [(name, ">i4") for name in ("start", "end", "start_char", "end_char")]
)


class Tokens:
    """The characters at which a Doc's tokens start and end, and their heads."""

    def __init__(self, doc: Doc) -> None:
        batch = Batch([doc], names := ["IDX", "LENGTH", "HEAD"])
        self.starts, lengths, heads = (batch.tokens[name].astype(np.int64) for name in names)
        self.ends, self.heads = self.starts + lengths, np.arange(len(doc)) + heads
        self.is_word = ~batch.is_space


class Retokenization:
    """How a Doc's tokens have changed. A merged token stands for its head word."""

    def __init__(self, old: Tokens, doc: Doc) -> None:
        self.doc, self.old, self.new = doc, old, Tokens(doc)

    @cached_property
    def firsts(self) -> ndarray:
        """For each old token, the new one that it starts in."""
        return self.new.starts.searchsorted(self.old.starts, side="right") - 1

    @cached_property
    def sources(self) -> ndarray:
        """For each new token, the old one that it was split from, or that was its head word.

        That is the last word whose own head lies outside it, or else the last root.
        """
        old, numbers = self.old, np.arange(len(self.old.starts))
        leads_out = self.firsts[old.heads] != self.firsts
        rank = 4 * old.is_word + 2 * leads_out + (old.heads == numbers)
        sources = old.starts.searchsorted(self.new.starts, side="right") - 1
        order = np.lexsort((numbers, rank, self.firsts))
        is_best = np.diff(self.firsts[order], append=-1) != 0
        sources[self.firsts[order][is_best]] = order[is_best]
        return sources

    def headed(self, starts: ndarray, ends: ndarray) -> tuple[ndarray, ndarray]:
        """For stretches of characters, the tokens whose head words they hold. It may be none."""
        anchors = np.maximum(self.old.starts[self.sources], self.new.starts)
        return anchors.searchsorted(starts), anchors.searchsorted(ends)

    def covering(self, starts: ndarray, ends: ndarray) -> tuple[ndarray, ndarray]:
        """For stretches of characters, all the tokens that they touch."""
        return self.new.ends.searchsorted(starts, side="right"), self.new.starts.searchsorted(ends)


def saved_spans(group: SpanGroup) -> ndarray:
    """A group's spans as records. spaCy may refuse to make Spans of them after retokenizing."""
    # `to_bytes` takes a millisecond even for no spans, since srsly looks through the entry points.
    saved = unpack_plain(group.to_bytes())["spans"] if len(group) else []
    return np.frombuffer(b"".join(saved), _SAVED_SPAN).astype(_SAVED_SPAN.newbyteorder("="))


def stored_spans(doc: Doc, name: str) -> ndarray:
    """A group's spans as records, in order.

    Their tokens are found by their characters, which are right even in a Doc that was saved with
    groups that had not followed a merge.
    """
    spans = saved_spans(doc.spans[name])
    offsets = doc.to_array("IDX").astype(np.int64)
    for edge in ("start", "end"):
        spans[edge] = offsets.searchsorted(spans[f"{edge}_char"])
    spans = spans[spans["start"] < spans["end"]]
    return spans[np.argsort(spans["start"], kind="stable")]


def to_spans(doc: Doc, records: ndarray) -> list[Span]:
    """Return the Spans of some records."""
    fields = records[["start", "end", "label", "kb_id", "id"]].tolist()
    return [Span(doc, start, end, y, kb_id=kb, span_id=id) for start, end, y, kb, id in fields]


def ordered_spans(doc: Doc, name: str) -> list[Span]:
    """Return a group's Spans in the order of their first tokens."""
    return to_spans(doc, stored_spans(doc, name))


def with_stored(group: SpanGroup) -> SpanGroup:
    """Return a new group with any spans that its Doc has under the same name, all in order."""
    if group.name not in group.doc.spans:
        return group
    spans = sorted([*group, *ordered_spans(group.doc, group.name)], key=lambda span: span.start)
    return SpanGroup(group.doc, name=group.name, attrs=group.attrs, spans=spans)
