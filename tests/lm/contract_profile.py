import numpy as np

from profiles import Profile
from spacy_classic.lm.view import store

WITHOUT_GOLD = (
    "test_examples_without_gold_are_an_error",
    "test_an_update_without_its_gold_leaves_it_alone",
)


def read(doc):
    return [(t.i, t.i + 1, round(t._.surprisal or 0, 3)) for t in doc]


def preset(doc):
    store(doc, np.full(len(doc), 99.0), -1.0, 1)


def check(doc):
    assert all(token.is_space or token._.surprisal > 0 for token in doc)


PROFILES = {
    "classic_ngram_lm": Profile(
        read, preset, check, exempt=dict.fromkeys(WITHOUT_GOLD, "text is all that it needs")
    )
}
