import pytest

from profiles import WHOLE_DOCS, Profile
from spacy_classic.formats.table_corpus import TableCorpus


def read(doc):
    return [(0, 1, pair) for pair in doc.cats.items()]


def preset(doc):
    doc.cats = {"negative": 0.125}


def check(doc):
    assert sum(doc.cats.values()) == pytest.approx(1)


# spaCy's two factories are trained with our networks. The contract is not held against them.
PROFILES = dict.fromkeys(
    ["classic_textcat", "textcat", "textcat_multilabel"],
    Profile(read, preset, check, sample="reviews.csv", reader=TableCorpus, exempt=WHOLE_DOCS),
)
