"""What the tests know of each factory, from the contract_profile.py in each task's folder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from runpy import run_path

from spacy.tokens import Span, SpanGroup

from spacy_classic.formats.corpus import Corpus

TEXT = "the man saw the old boat in the harbour and she loved it"
NEEDS_OTHER_PIPES = {"test_works_alone": "it reads other pipes' work, and names the pipe to add"}
WHOLE_DOCS = {"test_sentences_are_annotated_apart": "its unit is the Doc"}
PLAIN_TEXT = dict.fromkeys(
    ["test_examples_without_gold_are_an_error", "test_an_update_without_its_gold_leaves_it_alone"],
    "text is all that it needs",
)


@dataclass(frozen=True)
class Profile:
    """
    read: from a Doc to what the factory wrote, as rows of a first token, an end and a value.
    preset: puts something else there, on a Doc of TEXT.
    check: asserts that its annotation of any Doc is well formed.
    attributes: the token attributes that it sets on every token.
    sample, reader, reading: a demo file to train on, its reader, and that reader's settings.
    other_model: settings that are not those of the bundled weights. None if it has no such weights.
    required: what its config must have.
    training: the settings of its model with which its config is tried, to be quick.
    needs: the pipes before it. With `after_bundled`, they are not trained with it.
    least_score: what its config must reach on its own training data.
    exempt: the tests of the contract that do not apply, each with its reason.
    """

    read: Callable
    preset: Callable
    check: Callable = lambda doc: None
    attributes: tuple = ()
    sample: str = "train.conllu"
    reader: type = Corpus
    reading: dict = field(default_factory=dict)
    other_model: dict | None = None
    required: dict = field(default_factory=dict)
    training: dict = field(default_factory=dict)
    needs: tuple = ()
    after_bundled: bool = False
    is_fine_tuned: bool = False
    least_score: float = 0.85
    exempt: dict = field(default_factory=dict)


@cache
def profiles():
    files = sorted(Path(__file__).parent.glob("*/contract_profile.py"))
    return {name: p for file in files for name, p in run_path(file)["PROFILES"].items()}


def on_tokens(**values):
    """How to read these attributes where they are set, and to preset them on the second token."""

    def read(doc):
        rows = ((t.i, t.i + 1, [getattr(t, name) for name in values]) for t in doc)
        return [row for row in rows if row[2][0] not in ("", None)]

    def preset(doc):
        for name, value in values.items():
            setattr(doc[1], name, value)

    return read, preset


def in_group(name, *spans, **attrs):
    """How to read a span group, and to preset it with these spans."""

    def read(doc):
        return sorted((span.start, span.end, span.label_) for span in doc.spans[name])

    def preset(doc):
        doc.spans[name] = SpanGroup(doc, attrs=attrs, spans=[Span(doc, *span) for span in spans])

    return read, preset
