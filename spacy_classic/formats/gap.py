"""GAP: a pronoun and two names in each row, of which one or neither is its antecedent."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.tokens import Doc

from ..core.files import source_name
from ..core.tables import read_table
from ..coref import set_mentions
from ..errors import line_error
from .offset_records import is_offset
from .table_corpus import row_doc

PARTS = ("Pronoun", "A", "B")
COLUMNS = ("Text", *PARTS, *(f"{part}-offset" for part in PARTS), "A-coref", "B-coref")


def read_gap(path: Path, tokenize: Callable[[str], Doc], encoding: str = "utf-8") -> Iterator[Doc]:
    """Each Doc is marked as partial, with the characters of its pronoun."""
    for row in read_table(path, COLUMNS, encoding):
        doc, mentions, edges = row_doc(row, "Text", tokenize, path), [], []
        for number, part in enumerate(PARTS):
            words, offset = row.text(part), row.text(f"{part}-offset").strip()
            if not (words and is_offset(offset) and doc.text.startswith(words, int(offset))):
                raise line_error(
                    source_name(path), row.line, f"{words!r} is not at {offset!r} in the text."
                )
            edges.append([int(offset), int(offset) + len(words)])
            span = doc.char_span(edges[-1][0], edges[-1][1], alignment_mode="expand")
            assert span is not None
            is_linked = row.text(f"{part}-coref").strip().lower() in ("true", "1")
            mentions.append((span.start, span.end, "0" if is_linked else str(number)))
        set_mentions(doc, mentions, partial=edges[0])
        yield doc
