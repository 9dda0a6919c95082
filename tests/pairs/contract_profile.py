import pytest

from profiles import WHOLE_DOCS, Profile
from spacy_classic.formats.pair_corpus import PairCorpus


def read(doc):
    return [(0, 1, pair) for pair in sorted(doc.cats.items())]


def preset(doc):
    doc.cats = {"neutral": 0.125}


def check(doc):
    assert sum(doc.cats.values()) == pytest.approx(1)
    assert len(doc.vector)


PROFILES = {
    "classic_pairs": Profile(
        read,
        preset,
        check,
        sample="pairs.csv",
        reader=PairCorpus,
        required={"model": {"width": 16, "hidden": 16, "rows": 200, "knowledge": None}},
        exempt=WHOLE_DOCS,
    )
}
