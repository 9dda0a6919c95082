"""Clusters on a Doc: the span group "coref", whose labels are the clusters' numbers.

attrs["antecedents"] may have a row for each span: its characters' start and end, and then the
start, end and probability of each of its likeliest antecedents, with -1 for the new entity. In gold
data where only one pronoun and some names are marked, attrs["partial"] has that pronoun's
characters.

A span's id marks the text that it was made for, so that the clusters of Docs stay apart when
`Doc.from_docs` joins them.
"""

from collections.abc import Iterable
from typing import Any
from zlib import crc32

from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup

from ..core.span_groups import Retokenization, stored_spans

GROUP = "coref"
MARK = 0xC0EF  # the high half of such an id

Mention = tuple[int, int, str]  # the tokens start:end, and the cluster


def get_mentions(doc: Doc) -> list[Mention]:
    """Return the mentions on the tokens that the Doc has now, by start and then longest first."""
    rows = stored_spans(doc, GROUP)[["start", "end", "label", "id"]].tolist()
    rows.sort(key=lambda row: (row[0], -row[1]))
    texts = dict.fromkeys(id for *_, id in rows if id >> 32 == MARK)
    prefixes = {id: f"{n}." for n, id in enumerate(texts) if n}
    return [(a, b, prefixes.get(id, "") + doc.vocab.strings[label]) for a, b, label, id in rows]


def set_mentions(doc: Doc, mentions: Iterable[Mention], **attrs: Any) -> None:
    """Replace the Doc's span group by one with these mentions and attrs."""
    ordered = sorted(mentions, key=lambda row: (row[0], -row[1]))
    mark = MARK << 32 | crc32(doc.to_array("ORTH").astype("<u8").tobytes())
    spans = [Span(doc, start, end, label, span_id=mark) for start, end, label in ordered]
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs, spans=spans)


def follow(change: Retokenization, attrs: dict[str, Any], before: ndarray, after: ndarray) -> None:
    """Change the attrs after retokenizing, so that they are of the mentions that are left."""
    starts, ends = change.new.starts[after["start"]], change.new.ends[after["end"] - 1]
    edges = zip(starts.tolist(), ends.tolist(), strict=True)
    moved = dict(zip(after[["start_char", "end_char"]].tolist(), edges, strict=True))
    gone = set(before[["start_char", "end_char"]].tolist()) - moved.keys()

    def followed(rows: Iterable[list]) -> list[list]:
        kept = (((start, end), rest) for start, end, *rest in rows if (start, end) not in gone)
        return [[*moved.get(old, old), *rest] for old, rest in kept]

    if "antecedents" in attrs:
        rows = ([*row[:2], *followed(row[2:])] for row in followed(attrs["antecedents"]))
        attrs["antecedents"] = sorted(rows, key=lambda row: (row[0], -row[1]))
