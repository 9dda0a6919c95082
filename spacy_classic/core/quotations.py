"""Who speaks, on a Doc: the span group "speakers", whose labels are names, or "" if unknown.

Where `classic_speakers` wrote it, attrs["parties"] has a row for each quotation that has a speaker:
the character at which it starts, and then the characters start, end of a mention of the speaker,
and of one of the addressee or else -1, -1.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from .span_groups import ordered_spans

SPEAKERS = "speakers"


class Quoted(NamedTuple):
    """A quotation or a turn, with any mentions of who speaks it and to whom."""

    span: Span
    source: Span | None
    addressee: Span | None


def set_speakers(doc: Doc, turns: Iterable[tuple[int, int, str]]) -> None:
    """Mark who speaks, from each turn's start, end and name. Turns without a name are left out."""
    if spans := [Span(doc, start, end, name) for start, end, name in turns if name]:
        doc.spans[SPEAKERS] = spans


def set_quotations(doc: Doc, rows: Sequence[tuple]) -> None:
    """Write each quotation's start, end, label, and the tokens of its source and its addressee."""

    def characters(tokens: tuple[int, int] | None) -> list[int]:
        return [(span := doc[slice(*tokens)]).start_char, span.end_char] if tokens else [-1, -1]

    parties = [
        [doc[start].idx, *characters(source), *characters(addressee)]
        for start, _, _, source, addressee in rows
        if source
    ]
    spans = [Span(doc, start, end, label) for start, end, label, *_ in rows]
    doc.spans[SPEAKERS] = SpanGroup(doc, name=SPEAKERS, attrs={"parties": parties}, spans=spans)


def are_quotations(doc: Doc) -> bool:
    """Say whether the group holds quotations that were found, and not a dialogue's given turns."""
    return SPEAKERS in doc.spans and "parties" in doc.spans[SPEAKERS].attrs


def get_quoted(doc: Doc) -> list[Quoted]:
    """Return the Doc's quotations or turns in order."""
    if SPEAKERS not in doc.spans:
        return []
    parties = {first: rest for first, *rest in doc.spans[SPEAKERS].attrs.get("parties", ())}

    def mention(start: int, end: int) -> Span | None:
        return doc.char_span(start, end, alignment_mode="expand") if start >= 0 else None

    rows = ((span, parties.get(span.start_char, [-1] * 4)) for span in ordered_spans(doc, SPEAKERS))
    return [Quoted(span, mention(*row[:2]), mention(*row[2:])) for span, row in rows]
