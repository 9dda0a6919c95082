from functools import partial

from spacy.tokens import Span

from helpers import assert_apart
from profiles import Profile, in_group


def read(doc):
    return [(span.start, span.end, span.label_) for span in doc.ents]


def preset(doc):
    doc.ents = [Span(doc, 1, 2, "PER")]


def check_chunks(doc):
    assert_apart(doc.spans["chunks"])
    assert doc.spans["chunks"] or len(doc) < 100


recogniser = partial(Profile, read, preset, attributes=("ENT_IOB",), sample="train.jsonl")
PROFILES = {
    "classic_ner": recogniser(other_model={"epochs": 3}, is_fine_tuned=True),
    "classic_neural_ner": recogniser(),
    "classic_chunker": Profile(
        *in_group("chunks", (1, 3, "ADVP")),
        check_chunks,
        sample="train.ptb",
        reading={"spans": "chunks"},
        other_model={"epochs": 3},
        is_fine_tuned=True,
    ),
}
