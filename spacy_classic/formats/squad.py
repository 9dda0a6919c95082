"""Texts with a question and its answers: SQuAD's JSON, or a table with a row for each question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import ClassicError, line_error
from ..io import json_values
from ..io.files import source_name, suffix
from ..io.tables import Row, cell_text, read_table
from ..qa.view import GROUP, get_question, set_question
from .gold_corpus import GoldCorpus
from .table_corpus import row_doc


@dataclass(frozen=True)
class QuestionCorpus(GoldCorpus):
    """Examples with `doc._.question`, and the gold answers in `doc.spans["answers"]`.

    A row has `question`, `context` or `text`, and `answers` or `answer`. An answer is a string, or
    has `text` and `answer_start`. A question without any has none in that text.
    """

    holds = "question"

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        for row in self._rows(path):
            doc = row_doc(
                row, "text" if row.get("context") is None else "context", nlp.make_doc, path
            )
            try:
                if not (len(doc) and row.text("question").strip()):
                    raise ClassicError("a row needs a question, and a context or a text.")
                if not {"answer", "answers"} & set(map(str.lower, row.cells)):
                    raise ClassicError("a row needs answers, which may be none.")
                set_question(doc, " ".join(row.text("question").split()))
                answers = _answers(row.get("answers") or row.get("answer"))
                doc.spans[GROUP] = [_span(doc, *answer) for answer in dict.fromkeys(answers)]
            except (ClassicError, LookupError, TypeError) as error:
                cause = error if isinstance(error, ClassicError) else "its answers cannot be read."
                asked = row.text("question")[:80]
                raise line_error(source_name(path), row.line, f"for {asked!r}, {cause}") from None
            yield doc

    def give(self, doc: Doc, gold: Doc) -> None:
        set_question(doc, get_question(gold))

    def _rows(self, path: Path) -> Iterator[Row]:
        if suffix(path) not in json_values.SUFFIXES:
            yield from read_table(path, ["question"], self.encoding)
            return
        for line, value in json_values.read_values(path, self.encoding):
            if json_values.has_surrogate(value):
                raise line_error(source_name(path), line, "a text has half of a surrogate pair.")
            try:
                if "question" in value:
                    rows = [dict(value)]
                else:
                    paragraphs = chain(*(a["paragraphs"] for a in value.get("data", [value])))
                    rows = [{"context": p["context"]} | q for p in paragraphs for q in p["qas"]]
            except (LookupError, TypeError, AttributeError, ValueError):
                cause = "this is neither in SQuAD's form nor a record with a question."
                raise line_error(source_name(path), line, cause) from None
            yield from (Row(line, cells) for cells in rows)


def _answers(cell: Any) -> list[tuple[str, str]]:
    """Each one's text and its start, which may be empty."""
    if isinstance(cell, dict) and isinstance(cell["text"], list):  # as Hugging Face has them
        pairs = list(zip_longest(cell["text"], cell.get("answer_start") or ()))
    else:
        items = cell if isinstance(cell, list) else [cell]
        pairs = [
            (a["text"], a.get("answer_start")) if isinstance(a, dict) else (a, "") for a in items
        ]
    return [(cell_text(text), cell_text(start)) for text, start in pairs if cell_text(text).strip()]


def _span(doc: Doc, text: str, place: str) -> Span:
    """Without a start that fits, it is the first match: of whole words, if there is one."""
    whole, given = doc.text, re.fullmatch(r"(\d{1,9})(\.0)?", place)
    if not whole.startswith(text, start := int(given[1]) if given else len(whole)):
        letters = r"\s+".join(map(re.escape, text.split()))
        words = rf"(?<!\w){letters}(?!\w)"
        found = (re.search(p, whole, case) for p in (words, letters) for case in (0, re.IGNORECASE))
        start, end = next((match.span() for match in found if match), (0, 0))
    else:
        end = start + len(text)
    span = doc.char_span(start, end, alignment_mode="expand") if end > start else None
    if not span:
        raise ClassicError(f"the answer {text!r} is not in the text.")
    return span
