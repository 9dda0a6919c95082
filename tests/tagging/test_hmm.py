from math import log

import numpy as np
import pytest

from helpers import STORY, annotations, arrays, blank, sentence
from spacy_classic.tagging.hmm import HMM, HMMSettings, fit_hmm
from spacy_classic.tagging.tagset import Tagset

DATA = arrays("the dog barks", "the cat", "dog", TAG="D N V D N N", POS="_ _ _ _ _ _")


def fitted(**settings):
    state = fit_hmm(DATA, Tagset.of(DATA), "en")
    return HMM(state | {"settings": HMMSettings(**settings).to_state()})


@pytest.mark.parametrize("order", [2, 3])
def test_transitions_sum_to_one(order):
    transitions = fitted(order=order).lattice.transitions
    np.testing.assert_allclose(np.exp(transitions).sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("order", "transitions"),
    [(2, 2 / 3 * 1 * 2 / 3), (3, 2 / 3 * 1 * 1 / 2)],  # start to D, D to N, and the end
)
def test_without_smoothing_it_is_the_textbook_model(order, transitions):
    hmm = fitted(order=order, transition_smoothing=1e-7, word_smoothing=1e-7)
    words = arrays("the dog")
    log_z = hmm.lattice.posteriors(hmm.emissions(words), words.offsets).log_z
    assert log_z[0] == pytest.approx(log(transitions * 1 * 2 / 3), abs=1e-4)


def test_unseen_words_are_tagged_by_class_and_suffix():
    nlp = blank("classic_hmm_tagger")
    doc = nlp(sentence(nlp, "Zorblat frumpily snarfed 7,413 glorbications"))
    assert [token.tag_ for token in doc] == ["NNP", "RB", "VBD", "CD", "NNS"]


def test_the_default_beam_agrees_with_exact_search():
    exact = blank("classic_hmm_tagger", beam=None)
    assert annotations(exact(STORY)) == annotations(blank("classic_hmm_tagger")(STORY))


def test_log_prob_is_that_of_the_words():
    nlp = blank("classic_hmm_tagger")
    tagger, doc = nlp.get_pipe("classic_hmm_tagger"), nlp("We saw the light.")
    assert tagger.log_prob(doc) > tagger.log_prob(nlp("the We light saw."))
    posterior = tagger.log_prob(doc, constrained=True) - tagger.log_prob(doc)
    assert posterior == pytest.approx(tagger.nbest(doc, 1)[0][1], abs=1e-4)
