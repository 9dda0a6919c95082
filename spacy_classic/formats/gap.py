"""GAP: a pronoun and two names in each row, of which one or neither is its antecedent."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.tokens import Doc

from ..coref import set_mentions
from ..errors import line_error
from ..io.files import source_name
from ..io.tables import Row, read_table
from .offset_records import is_quotation, to_offset
from .table_corpus import row_doc

PARTS = ("Pronoun", "A", "B")
COLUMNS = ("Text", *PARTS, *(f"{part}-offset" for part in PARTS), "A-coref", "B-coref")
_TRUTHS = {"true": True, "false": False}


def read_gap(path: Path, tokenize: Callable[[str], Doc], encoding: str = "utf-8") -> Iterator[Doc]:
    """Yield a Doc for each row, marked as partial with the characters of its pronoun."""
    for row in read_table(path, COLUMNS, encoding):
        doc, mentions = row_doc(row, "Text", tokenize, path), []
        edges = [_edges(row, part, path) for part in PARTS]
        for number, (part, (start, end)) in enumerate(zip(PARTS, edges, strict=True)):
            span = doc.char_span(start, end, alignment_mode="expand")
            assert span is not None
            is_linked = part == "Pronoun" or _is_antecedent(row, part, path)
            mentions.append((span.start, span.end, "0" if is_linked else str(number)))
        set_mentions(doc, mentions, partial=edges[0])
        yield doc


def _edges(row: Row, part: str, path: Path) -> list[int]:
    words, offset = row.text(part).strip(), row.text(f"{part}-offset").strip()
    start = to_offset(offset)
    if words and start is not None and start >= 0:
        found = row.text("Text")[start : start + len(words)]
        if len(found) == len(words) and is_quotation(words, found):
            return [start, start + len(words)]
    raise line_error(source_name(path), row.line, f"{words!r} is not at {offset!r} in the text.")


def _is_antecedent(row: Row, part: str, path: Path) -> bool:
    cell = row.text(f"{part}-coref").strip()
    if (truth := _TRUTHS.get(cell.lower(), to_offset(cell))) not in (0, 1):
        cause = f"{part}-coref is {cell[:60]!r}, but must be TRUE or FALSE, or 1 or 0."
        raise line_error(source_name(path), row.line, cause)
    return bool(truth)
