"""What pipes find about a whole Doc, and the fields of its record that they need for that."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..extensions import get_attribute, set_attribute
from ..io.tables import Row

FIELDS = ("question", "target")  # each is given to a Doc as the `._` attribute of its name
# The span groups that pipes leave, each with the attributes that read it
_ATTRIBUTES = {
    "surprisal": ["perplexity"],
    "translation": ["translation"],
    "kb_qa": ["answers", "logical_form"],
}


def wanted_fields(nlp: Language) -> list[str]:
    """Return those of FIELDS that a pipe of the pipeline reads."""
    required = {name for pipe in nlp.pipe_names for name in nlp.get_pipe_meta(pipe).requires}
    return [name for name in FIELDS if f"doc._.{name}" in required]


def give_fields(nlp: Language, doc: Doc, row: Row, names: list[str]) -> None:
    """Set a Doc's attributes of these names from the cells that its row has."""
    for name in (name for name in names if row.get(name) is not None):
        set_attribute(doc, name, nlp.make_doc(row.text(name).strip()))


def lacks_input(doc: Doc) -> bool:
    """Say whether a Doc's text is empty, or the target that it has been given."""
    return not doc.text.strip() or ("alignment" in doc.spans and not get_attribute(doc, "target"))


def results(doc: Doc) -> dict[str, Any]:
    """Return the Doc's perplexity, translation, answers from facts or links, by their names."""
    names = [name for group, names in _ATTRIBUTES.items() if group in doc.spans for name in names]
    if "alignment" in doc.spans and get_attribute(doc, "links") is not None:
        names += ["target", "links"]
    return {name: get_attribute(doc, name) for name in names}


def result_cells(doc: Doc) -> dict[str, Any]:
    """Return the same, and a reader's best answer, as the cells of a table."""
    cells = results(doc)
    cells.pop("target", None)
    if cells.get("perplexity"):
        cells["perplexity"] = round(cells["perplexity"], 4)
    if "answers" in cells:
        cells["answers"] = "; ".join(cells["answers"] or ())
    if "links" in cells:
        cells["links"] = " ".join(f"{i}-{j}" for i, j in cells["links"])
    if "question" in doc.spans and "answers" in doc.spans:
        best = next(iter(doc.spans["answers"]), None)
        cells["answer"] = best and best.text
        cells["answer_probability"] = best and get_attribute(best, "probability")
    return cells
