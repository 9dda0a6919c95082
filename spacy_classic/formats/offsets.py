"""Spans given by character offsets, to and from the tokens of a Doc."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..errors import ClassicError, line_error
from ..io.files import source_name
from ..io.json_values import read_values
from ..spans import Layer, Segment, get_segments, has_layer, set_segments
from .offset_records import OffsetRecord, OnRecord, Stretch, to_record


class Misaligned(StrEnum):
    """What to do with a span that starts or ends inside a token."""

    error = "error"
    expand = "expand"  # the span, to whole tokens
    split = "split"  # type: ignore[assignment]  # the token


def read_offsets(
    path: Path,
    tokenize: Callable[[str], Doc],
    encoding: str = "utf-8",
    *,
    layer: Layer | None = None,
    misaligned: Misaligned = Misaligned.error,
    report: Callable[[str], None] = lambda message: print(message, file=sys.stderr),
    on_record: OnRecord = None,
) -> Iterator[Doc]:
    """Yield a Doc for each text. Whatever is changed or left out goes to `report`."""
    name, layer, skipped = source_name(path), layer or Layer.entities, 0
    types: dict[str, str] = {}
    for number, value in read_values(path, encoding):
        notes: list[str] = []
        try:
            record = to_record(value, layer.value)
            if record:  # as in columns, types that differ in case are one, and O is none
                spans = (s for s in record.spans if s.label != "O")
                kept = [s._replace(label=types.setdefault(s.label.upper(), s.label)) for s in spans]
                record = record._replace(spans=kept)
            doc = record and record_doc(record, tokenize, layer, misaligned, notes)
        except ClassicError as error:
            raise line_error(name, number, str(error)) from None
        for note in notes:
            report(str(line_error(name, number, note)))
        if on_record:
            on_record(value)
        if doc is None:
            skipped += 1
        else:
            yield doc
    if skipped:
        report(f"{name}: left out {skipped:,} texts that were rejected, skipped or not annotated.")
    if not types:
        report(f"{name}: no record has a span.")


def to_offsets(doc: Doc) -> dict[str, Any]:
    """Return the record of a Doc's entities, or of its chunks if it has only those."""
    layer = next((layer for layer in Layer if has_layer(doc, layer)), None)
    if layer is None and len(doc):
        raise ClassicError("There are no entities or chunks to write as offsets.")
    layer = layer or Layer.entities
    spans = [
        {"start": doc[start].idx, "end": doc[start:end].end_char, "label": label}
        for start, end, label, *_ in get_segments(doc, layer)[0]
    ]
    return {"text": doc.text, "spans": spans} | unlabelled(doc, layer)


def unlabelled(doc: Doc, layer: Layer = Layer.entities) -> dict[str, list[list[int]]]:
    """Return the field that keeps a partly labelled Doc's gaps, or none if it has no gaps."""
    unknown = get_segments(doc, layer)[1] if has_layer(doc, layer) else []
    runs = ([i for _, i in run] for _, run in groupby(enumerate(unknown), lambda p: p[1] - p[0]))
    stretches = [[doc[run[0]].idx, doc[run[0] : run[-1] + 1].end_char] for run in runs]
    return {"unknown": stretches} if stretches else {}


def record_doc(
    record: OffsetRecord,
    tokenize: Callable[[str], Doc],
    layer: Layer,
    misaligned: Misaligned,
    notes: list[str],
) -> Doc:
    """Return a record's Doc with its spans on tokens. What was changed is added to `notes`."""
    text, doc = record.text, tokenize(record.text)
    spans = sorted({_trimmed(span, text) for span in record.spans})
    _refuse_overlaps(spans, text, "overlap. A word can be in one span only")
    tokens = [(token.idx, token.idx + len(token)) for token in doc]
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    # The annotator saw the tool's tokens, so a span that ends with one of those is no slip.
    tool_edges = {offset for token in record.tokens for offset in token[:2]}
    cuts, aligned = set(), []
    for span in spans:
        whole = _whole_tokens(span, tokens)
        if ({span.start} - starts | {span.end} - ends) - tool_edges:
            fault = (
                f"the {span.label} span {text[span.start : span.end]!r} at {span.start}-{span.end} "
                f"cuts through a token of {text[whole.start : whole.end]!r}."
            )
            # The full stop of "Ltd." is the tokenizer's doing, and no slip of the annotator's.
            left_out = text[whole.start : span.start] + text[span.end : whole.end]
            if misaligned == Misaligned.error and left_out != ".":
                raise ClassicError(
                    f"{fault} Correct it, or set `misaligned` to expand such spans or to split "
                    "their tokens."
                )
            splits = misaligned == Misaligned.split
            notes.append(f"{fault} {'The token was split' if splits else 'It was expanded'}.")
            span = span if splits else whole
        aligned.append(span)
        cuts |= {span.start, span.end}
    _refuse_overlaps(aligned, text, "share a token, so cannot both be expanded")
    if cuts - starts - ends:
        tokens = [
            piece
            for start, end in tokens
            for piece in pairwise([start, *(i for i in range(start + 1, end) if i in cuts), end])
        ]
        following = [*(start for start, _ in tokens[1:]), len(text)]
        spaces = [end < after for (_, end), after in zip(tokens, following, strict=True)]
        doc = Doc(doc.vocab, [text[start:end] for start, end in tokens], spaces)
    segments = [Segment(*_covering(span, tokens), span.label) for span in aligned]
    labelled = {i for start, end, *_ in segments for i in range(start, end)}
    unknown = {i for stretch in record.unknown for i in range(*_covering(stretch, tokens))}
    set_segments(doc, layer, segments, sorted(unknown - labelled))
    return doc


def _trimmed(span: Stretch, text: str) -> Stretch:
    """A selection with the mouse often takes a space along."""
    selected = text[span.start : span.end]
    if selected.isspace():
        raise ClassicError(f"the {span.label} span at {span.start}-{span.end} is only whitespace.")
    return Stretch(
        span.end - len(selected.lstrip()), span.start + len(selected.rstrip()), span.label
    )


def _refuse_overlaps(spans: list[Stretch], text: str, cause: str) -> None:
    for pair in pairwise(spans):
        if pair[1].start < pair[0].end:
            first, second = (f"{s.label} {text[s.start : s.end]!r} at {s.start}" for s in pair)
            raise ClassicError(f"the spans {first} and {second} {cause}.")


def _covering(span: Stretch, tokens: list[tuple[int, int]]) -> tuple[int, int]:
    first = bisect_right(tokens, span.start, key=lambda token: token[1])
    return first, bisect_left(tokens, span.end, key=lambda token: token[0])


def _whole_tokens(span: Stretch, tokens: list[tuple[int, int]]) -> Stretch:
    first, last = _covering(span, tokens)
    return Stretch(tokens[first][0], tokens[last - 1][1], span.label)
