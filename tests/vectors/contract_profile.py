import numpy as np
import pytest

from profiles import PLAIN_TEXT, WHOLE_DOCS, Profile
from spacy_classic.core.doc_vectors import StoredVector, store
from spacy_classic.formats.documents import DocumentCorpus


def read(doc):
    return [(0, 1, (doc.vector.round(4).tolist(), doc._.keywords))]


def preset(doc):
    store(doc, StoredVector(np.ones(3), None, 3, 0), keywords=["preset"])


def check(doc):
    assert doc.vector.shape == (100,)
    assert doc.vector_norm == pytest.approx(1 if doc._.keywords else 0)


PROFILES = {
    "classic_doc_vectors": Profile(
        read,
        preset,
        check,
        sample="guests.csv",
        reader=DocumentCorpus,
        least_score=0.15,  # ten reviews share each subject
        exempt=WHOLE_DOCS | PLAIN_TEXT,
    )
}
