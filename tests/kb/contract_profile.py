from pathlib import Path

import profiles
from profiles import WHOLE_DOCS, Profile
from spacy_classic.formats.fact_questions import FactQuestionCorpus

FACTS = str(Path(profiles.__file__).parents[1] / "assets" / "demo" / "facts.tsv")


def read(doc):
    return [(0, 1, answer) for answer in doc._.answers]


def preset(doc):
    doc._.answers = ["a boat"]


def check(doc):
    assert doc._.answers or doc.spans["kb_qa"].attrs["notes"]


PROFILES = {
    "classic_kb_qa": Profile(
        read,
        preset,
        check,
        sample="fact-questions.jsonl",
        reader=FactQuestionCorpus,
        required={"facts": FACTS},
        exempt=WHOLE_DOCS,
    )
}
