import numpy as np

from profiles import WHOLE_DOCS, Profile
from spacy_classic.core.doc_vectors import StoredVector, store
from tiny_models import tiny

PUBLISHED = "it starts from published weights, and test_tok2vec.py has it learn through listeners"


def read(doc):
    return [(0, 1, doc.vector.round(4).tolist())]


def preset(doc):
    store(doc, StoredVector(np.ones(3), None, 3, 0))


def check(doc):
    assert doc.vector.shape == (16,)
    assert doc.tensor.shape == (len(doc), 16)
    assert np.isfinite(doc.tensor).all()


PROFILES = {
    "classic_transformer": Profile(
        read,
        preset,
        check,
        required={"model": {"name": tiny(), "frozen": True}},
        exempt=WHOLE_DOCS
        | dict.fromkeys(
            [
                "test_its_config_trains_and_evaluates",
                "test_an_update_changes_it_or_is_an_error",
                "test_examples_without_gold_are_an_error",
                "test_a_tokenizer_that_misses_the_gold_tokens_is_an_error",
                "test_examples_that_can_be_read_only_once_are_an_error",
            ],
            PUBLISHED,
        ),
    )
}
