import numpy as np

from profiles import PLAIN_TEXT, Profile
from spacy_classic.lm.view import store


def read(doc):
    return [(t.i, t.i + 1, round(t._.surprisal or 0, 3)) for t in doc]


def preset(doc):
    store(doc, np.full(len(doc), 99.0), -1.0, 1)


def check(doc):
    assert all(token.is_space or token._.surprisal > 0 for token in doc)


TINY = {"width": 8, "hidden": 8, "epochs": 1, "batch": 32}
PROFILES = {
    "classic_ngram_lm": Profile(read, preset, check, least_score=0.3, exempt=PLAIN_TEXT),
    "classic_neural_lm": Profile(
        read,
        preset,
        check,
        required={"model": TINY},
        training={"width": 32, "hidden": 32, "epochs": 4, "learn_rate": 0.03, "dropout": 0.0},
        is_fine_tuned=True,
        least_score=0.15,
        exempt=PLAIN_TEXT,
    ),
}
