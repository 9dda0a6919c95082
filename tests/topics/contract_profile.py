import numpy as np
import pytest

from profiles import PLAIN_TEXT, WHOLE_DOCS, Profile
from spacy_classic.formats.documents import DocumentCorpus
from spacy_classic.topics.view import store


def read(doc):
    return [(0, 1, doc._.topics.round(4).tolist())]


def preset(doc):
    store(doc, np.array([0.25, 0.75]), ["a", "b"])


def check(doc):
    assert doc._.topics.shape == (20,)
    assert doc._.topics.min() > 0
    assert doc._.topics.sum() == pytest.approx(1, abs=1e-5)


PROFILES = {
    "classic_topics": Profile(
        read,
        preset,
        check,
        sample="guests.csv",
        reader=DocumentCorpus,
        least_score=-0.5,  # twenty topics are far too many for the sample
        exempt=WHOLE_DOCS | PLAIN_TEXT,
    )
}
