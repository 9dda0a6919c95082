import numpy as np

from profiles import PLAIN_TEXT, Profile
from spacy_classic.lm.view import store


def read(doc):
    return [(t.i, t.i + 1, round(t._.surprisal or 0, 3)) for t in doc]


def preset(doc):
    store(doc, np.full(len(doc), 99.0), -1.0, 1)


def check(doc):
    assert all(token.is_space or token._.surprisal > 0 for token in doc)


PROFILES = {"classic_ngram_lm": Profile(read, preset, check, least_score=0.3, exempt=PLAIN_TEXT)}
