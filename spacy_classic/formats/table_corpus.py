"""Texts with their labels, from the named columns of a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unicodedata import normalize

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..classification import get_columns, set_columns
from ..errors import ClassicError, line_error, plain_in_spacy_command
from ..io.files import source_name, suffix
from ..io.tables import OnHeader, Row, cell_text, read_table, to_number
from .docbin import read_docbin
from .inputs import input_doc
from .offset_records import OnRecord

_TRUTHS = dict.fromkeys(["true", "yes", "y", "x"], 1.0)
_TRUTHS |= dict.fromkeys(["false", "no", "n", ""], 0.0)


@dataclass(frozen=True)
class TableCorpus:
    """Examples with `cats` from a CSV, TSV, JSONL, Excel or .spacy file.

    label_column: one with the labels, or a list of those that each say yes or no to their name.
    separator: what parts several labels in one cell.
    """

    path: str | Path | None
    text_column: str = "text"
    label_column: str | Sequence[str] = "label"
    separator: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        with plain_in_spacy_command():  # now, since the dev set is first read after training
            if self.path is not None and not Path(self.path).is_file():
                raise ClassicError(f"Cannot read {self.path}: there is no such file.")
            if self.path is not None and suffix(Path(self.path)) != ".spacy":
                next(self._rows(Path(self.path)), None)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        with plain_in_spacy_command():
            if self.path is None:
                raise ClassicError("No corpus was given. Pass --paths.train and --paths.dev.")
            empty = True
            for gold in self.docs(Path(self.path), nlp):
                if gold.cats and len(gold):
                    empty, doc = False, input_doc(nlp, gold, self.path)
                    if columns := get_columns(gold):
                        set_columns(doc, columns)
                    yield Example(doc, gold)
            if empty:
                raise ClassicError(f"{self.path} holds no text with a label.")

    def docs(
        self, path: Path, nlp: Language, on_record: OnRecord = None, on_header: OnHeader = None
    ) -> Iterator[Doc]:
        """Yield each row's Doc, with all the file's labels as `cats`, or none for an empty cell.

        Labels that differ only in case are one: in lower case, if the file has that spelling.
        """
        if suffix(path) == ".spacy":
            yield from read_docbin(path, nlp.vocab)
            return
        rows = None if path.is_file() else list(self._rows(path, on_header))  # a pipe is read once
        names: dict[str, str] = {}
        for name in (
            name
            for row in (self._rows(path) if rows is None else rows)
            for name in self._cats(row, path)
        ):
            names[name.lower()] = max(name, names.get(name.lower(), ""))
        absent = dict.fromkeys(sorted(names.values()), 0.0)
        used = {name.casefold() for name in self._columns}
        for row in self._rows(path, on_header) if rows is None else rows:
            if on_record:
                on_record(row.cells)
            doc = row_doc(row, self.text_column, nlp.make_doc, path)
            set_columns(doc, {k: v for k, v in row.cells.items() if k.casefold() not in used})
            cats = {names[name.lower()]: p for name, p in self._cats(row, path).items()}
            cell = row.get(self._columns[1])
            is_known = cats or cell == [] or (self.separator and cell is not None)
            doc.cats = (cats if isinstance(cell, dict) else absent | cats) if is_known else {}
            yield doc

    @property
    def _columns(self) -> list[str]:
        labels = [self.label_column] if isinstance(self.label_column, str) else self.label_column
        return [self.text_column, *labels]

    def _rows(self, path: Path, on_header: OnHeader = None) -> Iterator[Row]:
        return read_table(path, self._columns, self.encoding, on_header=on_header)

    def _cats(self, row: Row, path: Path) -> dict[str, float]:
        if not isinstance(self.label_column, str):
            return {name: _truth(row.get(name), name, row, path) for name in self.label_column}
        cell = row.get(self.label_column)
        if isinstance(cell, dict):
            if len(set(map(str.lower, cell))) < len(cell):
                cause = "two of its labels differ only in letter case. Rename one."
                raise line_error(source_name(path), row.line, cause)
            return {name: _truth(value, name, row, path) for name, value in cell.items()}
        if isinstance(cell, list):
            items = cell
        else:
            items = (
                cell.split(self.separator) if self.separator and isinstance(cell, str) else [cell]
            )
        return dict.fromkeys(filter(None, map(_label, items)), 1.0)


def row_doc(row: Row, column: str, make_doc: Callable[[str], Doc], path: Path) -> Doc:
    """Return the Doc of a row's text, or raise an error with its line if that is too long."""
    try:
        return make_doc(row.text(column))
    except ValueError:
        cause = f"the text has {len(row.text(column)):,} characters, which is over nlp.max_length."
        raise line_error(source_name(path), row.line, cause) from None


def _label(item: Any) -> str:
    """A label stays as it is written, since 250.0 and 250.00 may be two codes."""
    return normalize("NFC", " ".join(cell_text(getattr(item, "spelling", item)).split()))


def _truth(cell: Any, name: str, row: Row, path: Path) -> float:
    if (text := cell_text(cell).strip().lower()) in _TRUTHS:
        return _TRUTHS[text]
    with suppress(ValueError):
        if 0 <= (share := to_number(text)) <= 1:
            return share
    raise line_error(source_name(path), row.line, f"{name} is {cell!r}, but must be 1 or 0.")
