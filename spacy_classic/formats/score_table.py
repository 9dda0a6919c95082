"""Docs as the rows of a table: the cells that each came with, and then its scores."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import ClassicError
from ..io.tables import distinct, table_text
from ..sentiment import get_sentiment, has_sentiment
from ..topics.view import named_shares
from ..vectors.view import get_keywords
from .fields import Fields
from .results import lacks_input, result_cells


class TablePart(NamedTuple):
    """Some rows of the output, from one source."""

    source: str
    records: list[Fields]
    is_header: bool = False  # the source has no rows, and only the record's names count


def join_tables(parts: Iterable[TablePart], delimiter: str) -> Iterator[str]:
    """Yield a table's text, whose header is that of the first rows or else of empty sources."""
    header: list[str] = []
    of_empty_sources: Fields = {}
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
        yield table_text([header, *rows] if is_first else rows, delimiter)
    if of_empty_sources and not header:
        yield table_text([of_empty_sources], delimiter)


def scored_row(doc: Doc, fields: Fields) -> Fields:
    """Return a Doc's cells and then its scores, which are empty if its text is."""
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
    if (keywords := get_keywords(doc)) is not None:
        scores["keywords"] = "; ".join(keywords)
    scores |= named_shares(doc) | result_cells(doc)
    if not scores:
        raise ClassicError(
            "The pipeline gives no sentiment, aspects, categories or other result for a table. "
            "A reader needs the column 'question', and a model of pairs the column 'target'."
        )
    values = [None] * len(scores) if lacks_input(doc) else scores.values()
    return cells | dict(zip(distinct([*cells, *scores])[len(cells) :], values, strict=True))
