"""Tables in and out of the commands."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from spacy.tokens import Doc

from ..errors import ClassicError
from ..formats.text import read_paragraphs
from ..io import json_values, tables
from ..io.files import suffix
from ..io.tables import distinct, read_table, table_text
from ..sentiment import get_sentiment, has_sentiment

Record = dict[str, Any]


class TablePart(NamedTuple):
    """Some rows of the output, from one source."""

    source: str
    records: list[Record]
    is_header: bool = False  # the source has no rows, and only the record's names count


TextColumnOption = Annotated[
    str | None, typer.Option(help='The column of a table that has the text. By default "text".')
]
LabelColumnOption = Annotated[str | None, typer.Option(help="The column that has the labels.")]


def is_table(path: Path) -> bool:
    return suffix(path) in (*tables.SUFFIXES, *json_values.SUFFIXES)


def read_texts(paths: Iterable[Path], column: str | None, encoding: str) -> Iterator[str]:
    """The cells of a table's column, or the paragraphs of plain text."""
    for path in paths:
        if column or is_table(path):
            name = column or "text"
            yield from (row.text(name) for row in read_table(path, [name], encoding))
        else:
            yield from read_paragraphs(path, encoding)


def table_parts(parts: Iterable[TablePart], delimiter: str) -> Iterator[str]:
    """The first rows give the header. With no rows at all, it is that of the empty sources."""
    header: list[str] = []
    of_empty_sources: Record = {}
    for source, records, is_header in parts:
        if is_header:
            of_empty_sources |= records[0]
            continue
        is_first = not header
        names = list(dict.fromkeys(name for record in records for name in record))
        header = header or names
        if new := [name for name in names if name not in header]:
            raise ClassicError(
                f"{source} has the column {new[0]!r}, which the first rows lack. Annotate it by "
                "itself, or write JSONL."
            )
        rows = [[record.get(name) for name in header] for record in records]
        yield table_text([header] * is_first + rows, delimiter)
    if of_empty_sources and not header:
        yield table_text([of_empty_sources], delimiter)


def to_record(doc: Doc, fields: Record) -> Record:
    """A Doc's row with its scores, which are empty if its text is. No column is written over."""
    cells, scores = fields or {"text": doc.text}, dict[str, Any]()
    if has_sentiment(doc):
        sentiment = get_sentiment(doc)
        evidence = (f"{e.span.text} ({e.contribution:+.2f})" for e in sentiment.evidence)
        scores["sentiment_score"] = round(sentiment.score, 4)
        scores["sentiment_label"] = sentiment.label
        scores["sentiment_evidence"] = "; ".join(evidence)
    if "aspects" in doc.spans:
        scores["aspects"] = "; ".join(f"{s.text}: {s.label_}" for s in doc.spans["aspects"])
    if cats := doc.cats:
        is_one = len(cats) > 1 and abs(sum(cats.values()) - 1) < 1e-5
        chosen = (
            [max(cats, key=cats.__getitem__)] if is_one else [c for c in cats if cats[c] >= 0.5]
        )
        scores["category"] = "; ".join(chosen)
        scores |= {f"p_{label}": round(float(p), 4) for label, p in cats.items()}
    if not scores:
        raise ClassicError(
            "The pipeline gives no sentiment, aspects or categories to put in a table."
        )
    values = scores.values() if doc.text.strip() else [None] * len(scores)
    return cells | dict(zip(distinct([*cells, *scores])[len(cells) :], values, strict=True))
