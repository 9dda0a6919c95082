"""Reading a span group whose Doc may have been retokenized."""

import numpy as np
import srsly
from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup

# A span as SpanGroup.to_bytes has it
_SAVED_SPAN = np.dtype(
    [(name, ">u8") for name in ("id", "kb_id", "label")]
    + [(name, ">i4") for name in ("start", "end", "start_char", "end_char")]
)


def saved_spans(group: SpanGroup) -> ndarray:
    saved = srsly.msgpack_loads(group.to_bytes())["spans"]
    return np.frombuffer(b"".join(saved), _SAVED_SPAN).astype(_SAVED_SPAN.newbyteorder("="))


def stored_spans(doc: Doc, name: str) -> ndarray:
    """A group's spans as records, in order, on the tokens that the Doc has now.

    After a merge only their characters are right, and spaCy may refuse to make Spans of them.
    """
    spans = saved_spans(doc.spans[name])
    offsets = doc.to_array("IDX").astype(np.int64)
    for edge in ("start", "end"):
        spans[edge] = offsets.searchsorted(spans[f"{edge}_char"])
    spans = spans[spans["start"] < spans["end"]]
    return spans[np.argsort(spans["start"], kind="stable")]


def realigned(doc: Doc, name: str) -> list[Span]:
    fields = stored_spans(doc, name)[["start", "end", "label", "kb_id", "id"]].tolist()
    return [Span(doc, start, end, y, kb_id=kb, span_id=id) for start, end, y, kb, id in fields]
