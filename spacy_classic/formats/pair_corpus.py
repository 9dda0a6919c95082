"""Two texts with a label or a score, from the named columns of a table."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from spacy.language import Language
from spacy.tokens import Doc

from ..alignment.view import set_target, stored
from ..errors import ClassicError, line_error
from ..io.files import source_name
from ..io.tables import read_table, to_number
from ..pairs import MATCH
from .gold_corpus import GoldCorpus
from .table_corpus import row_doc

_TRUTHS = dict.fromkeys(["true", "yes", "1", "1.0"], 1.0) | dict.fromkeys(
    ["false", "no", "0", "0.0"], 0.0
)


@dataclass(frozen=True)
class PairCorpus(GoldCorpus):
    """Examples with `doc._.target` and `cats`.

    Yes and no, and ratings with fractions, are the one label "match", from 0 to 1. Other labels are
    classes. If the table has only two columns, or `label_column` is None, every pair matches.
    """

    holds = "pair of texts with a label"
    text_column: str = "text"
    target_column: str = "target"
    label_column: str | None = "label"

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        rows = list(read_table(path, [self.text_column, self.target_column], self.encoding))
        labels = ["1"] * len(rows)
        if self.label_column and any(row.get(self.label_column) is not None for row in rows):
            labels = [normalize("NFC", " ".join(r.text(self.label_column).split())) for r in rows]
        elif self.label_column and any(len(row.cells) > 2 for row in rows):
            raise ClassicError(
                f"{path} has no column {self.label_column!r}. Name it by label_column, or set that "
                "to null if every pair matches."
            )
        numbers = {label: _number(label) for label in set(labels) - {""}}
        if any(number and not number.is_integer() for number in numbers.values()):
            for row, label in zip(rows, labels, strict=True):
                if label and numbers[label] is None:
                    cause = (
                        f"{label!r} is not a rating, as others are. Correct it or leave it empty."
                    )
                    raise line_error(source_name(path), row.line, cause)
        cats = _cats(set(numbers))
        for row, label in zip(rows, labels, strict=True):
            if label and row.text(self.target_column).strip():
                doc = row_doc(row, self.text_column, nlp.make_doc, path)
                set_target(doc, row.text(self.target_column))
                doc.cats = dict(cats[label])
                yield doc

    def give(self, doc: Doc, gold: Doc) -> None:
        if "words" in (attrs := stored(gold)):
            set_target(doc, attrs["words"])
            stored(doc)["spaces"] = attrs["spaces"]


def _number(label: str) -> float | None:
    with suppress(ValueError):
        return to_number(label)
    return None


def _cats(labels: set[str]) -> dict[str, dict[str, float]]:
    """Letter case does not count. A scale starts at 0 or 1, and ends at 1, 5, 10 or 100."""
    if all(label.lower() in _TRUTHS for label in labels):
        return {label: {MATCH: _TRUTHS[label.lower()]} for label in labels}
    with suppress(ValueError):
        numbers = {label: to_number(label) for label in labels}
        if not all(number.is_integer() for number in numbers.values()):
            low, high = min(numbers.values()), max(numbers.values())
            low, high = (
                min(low, float(low >= 1)),
                next((n for n in (1, 5, 10, 100) if n >= high), high),
            )
            return {label: {MATCH: (x - low) / (high - low)} for label, x in numbers.items()}
    names = {label.lower(): label for label in sorted(labels)}
    return {a: {name: float(key == a.lower()) for key, name in names.items()} for a in labels}
