"""Questions to a knowledge base, with their answers or their logical forms."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import ClassicError, line_error
from ..io.files import source_name
from ..io.tables import cell_text, read_table
from ..kb.view import set_answers, set_form
from .gold_corpus import GoldCorpus
from .table_corpus import row_doc


@dataclass(frozen=True)
class FactQuestionCorpus(GoldCorpus):
    """Examples from JSONL or another table, with `question`, and `answers`, `form` or both.

    The answers are a list, or in one cell they have `|` between them.
    """

    holds = "question with answers or a form"

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        for row in read_table(path, ["question"], self.encoding):
            doc, cell = row_doc(row, "question", nlp.make_doc, path), row.get("answers")
            if isinstance(cell, list) or cell_text(cell).strip():
                answers = (
                    map(cell_text, cell) if isinstance(cell, list) else cell_text(cell).split("|")
                )
                set_answers(doc, filter(None, map(str.strip, answers)))
            try:
                if form := row.text("form").strip():
                    set_form(doc, form)
            except ClassicError as error:
                raise line_error(source_name(path), row.line, str(error)) from None
            if doc.spans:
                yield doc
