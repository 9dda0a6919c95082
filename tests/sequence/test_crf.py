from dataclasses import replace

import numpy as np
import pytest

from helpers import arrays
from spacy_classic import ClassicError
from spacy_classic.features.templates import Attributes, attribute_names, compile_templates
from spacy_classic.linear import learners
from spacy_classic.linear.weights import label_parts, unpack
from spacy_classic.sequence.crf import CRF, CRFTraining, fit_crf
from spacy_classic.sequence.lattice import Constraints
from spacy_classic.sequence.window_model import Problem, WindowSettings
from spacy_classic.tagging.memm import MEMMTraining

TEMPLATES = ["lower[0]", "suffix1[-1]", "shape[2] prefix1[2]", "lower[0] lower[1]", "TAG[0]"]
PARTS = label_parts(["ax", "ay", "by", "cz"])
SENTENCES = arrays("We can fish", "A can", "fish can fish well", "Go", TAG="a b c a _ c b c a b")
# The last row of `allowed` leaves a word's label partly open.
GOLD = Constraints(
    np.array([0, 1, 2, 3, 2, 2, 1, 4, 3, 0]), np.vstack([np.eye(4), [1, 0, 1, 0]]).astype(bool)
)


PROBLEM = Problem(SENTENCES, GOLD, PARTS, WindowSettings(templates=TEMPLATES).parsed(), "en")
FORBIDDEN = np.eye(5, k=-1, dtype=bool) & (np.arange(5) == 0)  # label 0 after label 1


def fitted(**settings):
    return CRF(fit_crf(PROBLEM, WindowSettings(**settings), seed=0, title=""))


@pytest.mark.parametrize(
    ("kind", "forbidden"), [(CRFTraining, None), (CRFTraining, FORBIDDEN), (MEMMTraining, None)]
)
def test_the_gradient_equals_finite_differences(kind, forbidden):
    settings = WindowSettings(epochs=2)
    training = kind(replace(PROBLEM, forbidden=forbidden), settings, 0)
    both = [training.emissions, training.transitions]
    learners.fit(both, training.sweep, settings, "")
    sizes = [len(learner.vector()) for learner in both]
    point = np.random.default_rng(0).normal(scale=0.3, size=sum(sizes))

    def objective(vector):
        return learners.objective(vector, both, sizes, training.sweep, l2=0.5)

    steps = 1e-2 * np.eye(len(point))
    numeric = [(objective(point + h)[0] - objective(point - h)[0]) / 2e-2 for h in steps]
    gradient = objective(point)[1]
    assert np.abs(gradient - 0.5 * point).max() > 0.5
    np.testing.assert_allclose(gradient, numeric, atol=1e-3)


@pytest.mark.parametrize("algorithm", learners.ALGORITHMS)
def test_each_algorithm_fits_the_data(algorithm):
    labels = fitted(algorithm=algorithm, l2=0.05, epochs=20).decode(SENTENCES)
    assert GOLD.allowed[GOLD.rows, labels].all()


def test_l1_makes_weights_sparse_and_l2_makes_them_small():
    plain, l1, l2 = (fitted(l1=a, l2=b).state["emissions"] for a, b in [(0, 0), (4, 0), (0, 20)])
    assert 0 < len(l1["levels"]) < len(plain["levels"]) / 2
    assert l2["unit"] < plain["unit"] / 2


def test_scores_cached_by_word_type_equal_plain_scores():
    crf, templates = fitted(), WindowSettings(templates=TEMPLATES).parsed()
    attributes = Attributes(attribute_names(templates), "en")
    compiled = compile_templates(templates, attributes.names, int)
    keys = compiled.window_keys(attributes.values(SENTENCES), SENTENCES.offsets)
    expected = unpack(crf.state["emissions"], PARTS).scores(keys)
    np.testing.assert_allclose(crf.emissions(SENTENCES), expected, atol=1e-5)


def test_the_strongest_features_are_named_and_have_the_weights_that_they_add():
    crf = fitted()
    weights = {}
    for t in range(len(SENTENCES.words)):
        weights.update(zip(*crf.evidence(SENTENCES, t), strict=True))
        np.testing.assert_allclose(
            crf.evidence(SENTENCES, t)[1].sum(axis=0), crf.emissions(SENTENCES)[t], atol=1e-5
        )
    assert {"bias", "lower[0]=can lower[1]=(edge)", "TAG[0]=(none)", "TAG[0]=b"} < set(weights)
    for label in range(4):
        expected = {name: row[label] for name, row in weights.items() if row[label] > 0}
        assert dict(crf.strongest(label)) == pytest.approx(expected)


def test_weights_out_of_range_never_reach_a_kernel():
    state = fitted().state
    state["emissions"]["outputs"][0] = 500
    with pytest.raises(ValueError, match="out of range"):
        CRF(state)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"templates": ["colour[0]"]}, "unknown attribute 'colour'.*suffixN"),
        ({"templates": ["lower"]}, "not an attribute and a place"),
        ({"algorithm": "adam"}, "must be one of"),
        ({"dropout": 1}, "below 1"),
        ({"epochs": 0}, "above 0"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ClassicError, match=message):
        WindowSettings(**settings)
