"""Every architecture's gradient, its probabilities and its search, against brute force."""

from itertools import product

import numpy as np
import pytest
from thinc.api import set_dropout_rate

from devices import DEVICES, on
from spacy_classic.layers.fitting import seeded, weights_of, with_weights
from spacy_classic.seq2seq import LSTMSettings, Search, TransformerSettings
from spacy_classic.seq2seq.batches import END, UNKNOWN, Pairs, Source, Sources
from spacy_classic.seq2seq.network import EncoderDecoder, Steps, pair_log_probs
from spacy_classic.seq2seq.search import Sampling, beam_search

SMALL = {"width": 6, "hidden": 4, "smoothing": 0.0}
ARCHITECTURES = {
    "none": LSTMSettings(**SMALL, attention="none"),
    "dot": LSTMSettings(**SMALL, attention="dot", input_feeding=False),
    "general": LSTMSettings(**SMALL, depth=2),
    "concat": LSTMSettings(**SMALL, attention="concat", coverage=0.7),
    "bahdanau": LSTMSettings(**SMALL, attention="bahdanau"),
    "pointer": LSTMSettings(**SMALL, copy=True, coverage=0.7),
    "bahdanau's pointer": LSTMSettings(**SMALL, attention="bahdanau", copy=True, coverage=0.7),
    "transformer": TransformerSettings(**SMALL, depth=2, heads=2),
    "transformer's pointer": TransformerSettings(**SMALL, depth=1, heads=3, copy=True),
}
N_TARGETS = 4  # so a higher id is a copy
SOURCES = [
    Source(np.array([2, UNKNOWN, 3, 2, END]), np.array([2, 5, 6, 2, END])),
    Source(np.array([4, END]), np.array([3, END])),
    Source(np.array([3, 4, END]), np.array([4, 3, END])),
]
TARGETS = [np.array([2, 5, 3, UNKNOWN, 2, END]), np.array([3, 9, END]), np.array([4, END])]
every_architecture = pytest.mark.parametrize("name", ARCHITECTURES)


def network(name, dtype="float32"):
    model, random = EncoderDecoder(ARCHITECTURES[name], 5, N_TARGETS), np.random.default_rng(0)
    for layer, param in params(model.initialize()):
        values = random.normal(0, 0.7, layer.get_param(param).shape)
        layer.set_param(param, model.ops.asarray(values, dtype=dtype))
    return model


def params(model):
    return [(layer, name) for layer in model.walk() for name in layer.param_names]


def loss_and_gradients(model, dropout=0.0):
    set_dropout_rate(model, dropout)
    with seeded(0):
        (log_probs, _, penalty), backprop = model(Pairs(SOURCES, TARGETS), True)
    for layer, name in params(model):
        layer.set_grad(name, 0 * layer.get_param(name))
    backprop(1.0)
    gradients = [model.ops.to_numpy(layer.get_grad(name)) for layer, name in params(model)]
    return float(penalty - log_probs.sum()), gradients


@every_architecture
def test_the_gradient_equals_finite_differences(name):
    """Along a random direction in each array, with dropout. Some layers lack float64."""
    is_single = "transformer" in name or name == "none"
    step, tolerance = (1e-3, 0.02) if is_single else (1e-5, 1e-4)
    model = network(name, "float32" if is_single else "float64")
    _, gradients = loss_and_gradients(model, 0.2)
    random, slopes, expected = np.random.default_rng(0), [], []
    for (layer, param), gradient in zip(params(model), gradients, strict=True):
        W = layer.get_param(param)
        direction, losses = (random.normal(size=W.shape) / W.size**0.5).astype(W.dtype), []
        for distance in (step, -step, 0):
            layer.set_param(param, W + distance * direction)
            losses += [loss_and_gradients(model, 0.2)[0]] if distance else []
        slopes.append((losses[0] - losses[1]) / (2 * step))
        expected.append((gradient * direction).sum())
    assert np.median(np.abs(slopes)) > 5 * tolerance / 2
    np.testing.assert_allclose(expected, slopes, rtol=tolerance, atol=tolerance / 2)


@every_architecture
def test_stepwise_decoding_equals_scoring_the_whole_sequence(name):
    model = network(name)
    vocabulary = 7 if "pointer" in name else N_TARGETS
    target = np.array([2, 3, 5 % vocabulary, 6 % vocabulary, 2, END])
    log_probs, weights, _ = model.predict(Pairs(SOURCES[:1], [target]))
    steps = Steps(model, Sources(SOURCES[::-1]))
    for t, (last, unit) in enumerate(zip(np.roll(target, 1), target, strict=True)):
        P, attention = steps.advance(np.full(2 if t else 3, last))
        np.testing.assert_allclose(P.sum(axis=1), 1, atol=1e-5)
        assert np.log(P[-1, unit]) == pytest.approx(log_probs[t], abs=1e-4)
        if name != "none":
            np.testing.assert_allclose(attention[-1], weights[t], atol=1e-5)
        if not t:
            steps.select(np.array([2, 2]), np.array([2]))


def enumerated(model, source, limit, may_be_unknown, search):
    units = {2, 3, *[UNKNOWN] * may_be_unknown}
    units |= set(source.copies[:-1].tolist()) if model.has_ref("gate") else set()
    every = [ids for n in range(1, limit + 1) for ids in product(units, repeat=n)]
    if n := search.no_repeat:
        ngrams = {ids: [ids[i : i + n] for i in range(len(ids) - n + 1)] for ids in every}
        every = [ids for ids in every if len(set(ngrams[ids])) == len(ngrams[ids])]
    log_probs = pair_log_probs(model, [(source, np.array([*ids, END])) for ids in every])
    scores = log_probs / np.array([len(ids) + 1 for ids in every]) ** search.length_penalty
    return {every[i]: (log_probs[i], scores[i]) for i in np.argsort(-scores)}


@pytest.mark.parametrize("search", [Search(200), Search(200, 0.0, 1), Search(200, 0.6, 2)])
@every_architecture
def test_a_beam_as_wide_as_the_space_equals_enumeration(name, search):
    model, limits, may_be_unknown = network(name), [3, 4, 2], [True, False, True]
    steps = Steps(model, Sources(SOURCES))
    found = beam_search(steps, np.array(limits), np.array(may_be_unknown), search, 200)
    for hypotheses, *given in zip(found, SOURCES, limits, may_be_unknown, strict=True):
        expected = enumerated(model, *given, search)
        assert {tuple(one.ids) for one in hypotheses} == expected.keys()
        figures = [(one.log_prob, one.score) for one in hypotheses]
        np.testing.assert_allclose(figures, [expected[tuple(h.ids)] for h in hypotheses], atol=1e-3)
        np.testing.assert_allclose(
            np.array(figures)[:, 1], np.array([*expected.values()])[:, 1], atol=1e-3
        )


@pytest.mark.parametrize("name", ["general", "transformer's pointer"])
def test_a_narrow_beam_is_the_same_in_any_batch_and_keeps_its_own_attention(name):
    model = network(name)

    def search(sources):
        limits = np.array([2 * len(source.ids) for source in sources])
        return beam_search(Steps(model, Sources(sources)), limits, limits < 0, Search(3), 3)

    for source, together in zip(SOURCES, search(SOURCES), strict=True):
        (alone,) = search([source])
        assert [one.ids.tolist() for one in alone] == [one.ids.tolist() for one in together]
        for one in together:
            _, weights, _ = model.predict(Pairs([source], [np.array([*one.ids, END])]))
            np.testing.assert_allclose(one.attention[:, : len(source.ids)], weights[:-1], atol=1e-4)


@pytest.mark.parametrize("temperature", [1.0, 0.5])
def test_samples_follow_the_probabilities(temperature):
    model, n = network("general"), 4000
    (P,), _ = Steps(model, Sources(SOURCES[:1])).advance(np.array([END]))
    shares = P[1:] ** (1 / temperature)
    steps, sampling = (
        Steps(model, Sources(SOURCES[:1] * n)),
        Sampling(np.random.default_rng(0), temperature),
    )
    found = beam_search(steps, np.full(n, 3), np.ones(n, bool), Search(), 1, sampling)
    firsts = np.bincount([one.ids[0] for (one,) in found], minlength=N_TARGETS)
    np.testing.assert_allclose(firsts[1:] / n, shares / shares.sum(), atol=0.03)
    pairs = [(SOURCES[0], np.array([*one.ids, END])) for (one,) in found[:20]]
    drawn = [one.log_prob for (one,) in found[:20]]
    np.testing.assert_allclose(drawn, pair_log_probs(model, pairs), atol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
@every_architecture
def test_a_device_gives_what_the_cpu_does(name, device):
    def results():
        model, limits = network(name), np.array([4, 2, 3])
        found = beam_search(
            Steps(model, Sources(SOURCES)), limits, limits > 2, Search(3, 1.0, 2), 2
        )
        loss, gradients = loss_and_gradients(model)
        return [loss, *gradients, *(one.log_prob for ranked in found for one in ranked)]

    expected = results()
    with on(device):
        for ours, theirs in zip(results(), expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3, rtol=1e-3)


def test_weights_that_do_not_fit_are_refused():
    weights = weights_of(network("general"))
    with pytest.raises(ValueError, match="wrong shape"):
        with_weights(EncoderDecoder(ARCHITECTURES["general"], 5, N_TARGETS + 1), weights)
