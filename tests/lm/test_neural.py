"""The neural and log-linear language models."""

import json
import math
from functools import cache

import numpy as np
import pytest
import spacy

from devices import DEVICES, on
from helpers import invoke
from spacy_classic import ClassicError
from spacy_classic.layers.fitting import seeded
from spacy_classic.layers.softmax import AdaptiveSoftmax, word_log_probs, word_vectors
from spacy_classic.lm import BOS, EOS, UNK, estimate, load_model, perplexity
from spacy_classic.lm.neural import ARCHITECTURES, LogLinearSettings, networks, train
from spacy_classic.lm.neural.lines import END, Lines
from spacy_classic.lm.neural.model import make_network
from spacy_classic.native._matrices import INSTRUCTION_SETS

NETWORK = {"width": 12, "hidden": 16, "epochs": 3, "learn_rate": 0.05, "dropout": 0.0}
SETTINGS = {
    "log-linear": {"epochs": 2, "learn_rate": 0.2},
    "window": NETWORK | {"window": 3},
    "lstm": NETWORK | {"depth": 2},
    "transformer": NETWORK | {"depth": 1, "heads": 2, "window": 6},
}
every_architecture = pytest.mark.parametrize("name", SETTINGS)
every_network = pytest.mark.parametrize("name", [*SETTINGS][1:])


def agreeing(n, seed):
    """The verb agrees with a subject two words back. So a line has log(6 * 4) nats in 5 tokens."""
    random = np.random.default_rng(seed)
    draws = zip(random.integers(6, size=n), random.integers(4, size=n), strict=True)
    return [f"the n{noun} a{adverb} v{noun % 2}" for noun, adverb in draws]


@cache
def trained(name, **changes):
    return train(agreeing(400, 0), ARCHITECTURES[name](**SETTINGS[name] | changes))


def perplexity_of(model, lines):
    scores = model.score(lines)
    return perplexity(scores.log10.sum(), scores.tokens.sum())


@every_architecture
def test_it_learns_an_agreement_that_bigrams_cannot(name):
    best = 24 ** (1 / 5)
    assert (
        best * 0.98 < perplexity_of(trained(name), agreeing(200, 1)) < best * 1.08 < 48 ** (1 / 5)
    )
    assert trained(name).next_words(["the", "n3", "a0"], 1)[0][0] == "v1"
    assert trained(name).sample("the n2 a1") == ["v0"]


@pytest.mark.parametrize("order", [0, 2])
@every_architecture
def test_probabilities_sum_to_one_and_are_those_that_score(name, order):
    """The line is longer than any window."""
    model = (
        trained(name).interpolate(estimate(agreeing(400, 0)), ["the n1"])
        if order
        else trained(name)
    )
    text = model.encode(["the n1 zebra a2 the n1 v1 a2 " * 2])
    for i, log10 in enumerate(model.log10_probs(text)[1:], 1):
        p = model.distribution(text[:i])
        assert (p.sum(), p[BOS]) == (pytest.approx(1, abs=1e-5), 0)
        assert math.log10(p[text[i]]) == pytest.approx(log10, abs=1e-3)


@every_architecture
def test_a_line_scores_the_same_alone_and_among_others(name, monkeypatch):
    model = trained(name)
    lines = ["", *agreeing(70, 2), " ".join(agreeing(30, 3)), "", "zebra"]
    alone = [model.log10(line) for line in lines]
    monkeypatch.setattr(networks, "RUN", 20)
    np.testing.assert_allclose(model.score(lines).log10, alone, rtol=1e-5)
    assert len(model.score([]).log10) == 0


def test_an_lstm_in_8_bits_is_close():
    nlp = spacy.blank("en")
    exact = trained("lstm", width=64, hidden=64, depth=1, epochs=1, learn_rate=0.01)
    pipe = nlp.add_pipe("classic_neural_lm", config={"quantize": True})
    pipe.restore(dict(exact.state))
    assert pipe.log_prob("the n1 a1 v1") == pytest.approx(
        exact.log10("the n1 a1 v1") * math.log(10), abs=0.1
    )
    copies = pipe.get_model().network.model.layers[0].copies.values()
    assert [matrix.is_quantized for matrix in copies] == [len(INSTRUCTION_SETS) > 1] * 2


def loss_and_gradients(network, stretch):
    params = [(layer, name) for layer in network.model.walk() for name in layer.param_names]
    for layer, name in params:
        layer.set_grad(name, 0 * layer.get_param(name))
    loss = network.add_gradient(stretch)
    return loss, {(layer, name): layer.get_grad(name).copy() for layer, name in params}


def untrained(name):
    network = make_network(ARCHITECTURES[name](**SETTINGS[name]), 7, None)
    with seeded(0):
        network.model.initialize()
    lines = Lines(np.array([3, 1, 4, 1, 5, 2, 6, 5, END, END, 2, 6, END], np.int32))
    return network, lines, network.batches(lines, 64, np.random.default_rng(0))[0]


@every_network
def test_the_gradient_equals_finite_differences(name):
    network, _, stretch = untrained(name)
    for (layer, param), gradient in loss_and_gradients(network, stretch)[1].items():
        W, length, losses = layer.get_param(param), np.linalg.norm(gradient), []
        for distance in (0.003, -0.003):
            layer.set_param(param, W + distance * gradient / length)
            losses.append(loss_and_gradients(network, stretch)[0])
        layer.set_param(param, W)
        assert (losses[0] - losses[1]) / 0.006 == pytest.approx(length, rel=0.03)


@pytest.mark.parametrize("device", DEVICES)
@every_network
def test_a_device_gives_what_the_cpu_does(name, device):
    def results():
        network, lines, stretch = untrained(name)
        loss, gradients = loss_and_gradients(network, stretch)
        found = [loss, *map(network.model.ops.to_numpy, gradients.values())]
        return [
            *found,
            network.learn(stretch, 0.0),
            network.log_probs(lines),
            network.distribution(lines),
        ]

    expected = results()
    with on(device):
        for ours, theirs in zip(results(), expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=0.02)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["log-linear", "lstm"])
def test_it_trains_where_there_is_a_device(name, device, tmp_path):
    with on(device):
        model = train(agreeing(20, 0), ARCHITECTURES[name](**SETTINGS[name] | {"epochs": 1}))
        model.save(tmp_path / "lm.bin")
        expected = model.log10("the n1 a1")
    assert load_model(tmp_path / "lm.bin").log10("the n1 a1") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("smoothing", [0.0, 0.2])
@pytest.mark.parametrize("device", ["cpu", *DEVICES])
def test_the_adaptive_softmax_and_its_tied_vectors(device, smoothing):
    """Each word's vector predicts the next word, in the head or in one of two tails."""
    words, weights = np.array([0, 5, 2, 19, 3, 8, 9, 1]), np.linspace(0.5, 2, 8, dtype="f")

    def run():
        H, backprop_vectors = word_vectors(layer, np.roll(words, 1), True)
        log_probs, backprop = word_log_probs(layer, H, words, True, smoothing)
        return H, ops.to_numpy(log_probs), lambda d: backprop_vectors(backprop(d))

    def smoothed():
        P = ops.to_numpy(layer.predict(run()[0])).astype(float)
        parts = [P[:, :3], P[:, 3:9], P[:, 9:]]
        head = np.log(np.column_stack([parts[0], parts[1].sum(1), parts[2].sum(1)]))
        total = (1 - smoothing) * np.log(P[np.arange(8), words]) + smoothing * head.mean(axis=1)
        for k, is_in in ((1, (words >= 3) & (words < 9)), (2, words >= 9)):
            total += smoothing * is_in * (np.log(parts[k]).mean(axis=1) - head[:, 2 + k])
        return total @ weights

    with on(device) as ops, seeded(0):
        layer = AdaptiveSoftmax(20, 4, head=3).initialize()
        H, log_probs, backprop = run()
        P = ops.to_numpy(layer.predict(H))
        np.testing.assert_allclose(P.sum(axis=1), 1, atol=1e-5)
        np.testing.assert_allclose(np.log(P[np.arange(8), words]), log_probs, atol=1e-5)
        backprop(ops.asarray(weights))
        assert len(layer.layers) == 3
        for part, name in [(node, key) for node in layer.layers for key in node.param_names]:
            W, gradient, values = part.get_param(name), part.get_grad(name), []
            length = float(np.linalg.norm(ops.to_numpy(gradient)))
            for distance in (0.01, -0.01, 0):
                part.set_param(name, W + gradient * (distance / length))
                values.append(smoothed())
            assert (values[0] - values[1]) / 0.02 == pytest.approx(length, rel=0.01)


def test_a_log_linear_step_follows_the_gradient():
    network = trained("log-linear", dropout=0.0).new_network()
    lines = trained("log-linear").lines(trained("log-linear").encode(["the n1 the n1 n1"]))
    before = {name: network.model.get_param(name).copy() for name in ("weights", "cache")}
    for name, W in before.items():
        network.model.set_param(name, W.copy())
    network.learn((lines, np.array([3])), 1.0)
    steps = {name: network.model.get_param(name) - W for name, W in before.items()}
    for name in before:
        values, length = [], np.linalg.norm(steps[name])
        for distance in (0.01, -0.01):
            for other, W in before.items():
                network.model.set_param(
                    other, W + (other == name) * distance / length * steps[other]
                )
            values.append(network.log_probs(lines)[3])
        assert (values[0] - values[1]) / 0.02 == pytest.approx(length, rel=0.1)


def test_the_cache_and_each_kind_of_template_carry_what_they_read():
    random = np.random.default_rng(0)
    repeats = [f"w{n} x y z w{n}" for n in random.integers(100, size=1000)]
    endings = [f"w{n}{'ing' if n % 2 else 'ous'} v{n % 2}" for n in random.integers(999, size=1000)]
    for lines, with_it in [
        (repeats, {"cache": 10}),
        (repeats, {"templates": ["word[-1]", "word[-4]"]}),
        (endings, {"templates": ["suffix[-1]"]}),
        (agreeing(1000, 0), {"templates": ["word[-1]", "class[-2] class[-1]"], "classes": 5}),
    ]:
        plain = {"templates": ["word[-1]"], "cache": 0, "learn_rate": 0.3}
        models = [train(lines[100:], LogLinearSettings(**plain | more)) for more in ({}, with_it)]
        without, better = (perplexity_of(model, lines[:100]) for model in models)
        assert better < without * 0.95


def test_words_that_come_once_teach_it_the_unknown_word():
    lines = [f"hello name{i} and goodbye" for i in range(200)]
    model = train(lines, ARCHITECTURES["window"](**SETTINGS["window"]))
    assert model.distribution(model.encode(["hello"])[:-1])[UNK] > 0.3
    assert model.distribution(model.encode(["hello Zed and goodbye"])[:-1])[EOS] > 0.9


def test_the_weight_of_the_ngrams_is_the_best_for_the_held_out_text():
    held_out = [*agreeing(50, 4), "n1 the a2", "a0 a0"]
    model = trained("window").interpolate(estimate(agreeing(400, 0)[::-1]), held_out)
    others = [model.ngram_weight * 0.8, min(1, model.ngram_weight * 1.2), 0, 1]
    for weight in others:
        other = type(model)(model.state | {"ngram_weight": weight})
        assert perplexity_of(model, held_out) < perplexity_of(other, held_out)
    assert perplexity_of(other, held_out) == pytest.approx(perplexity_of(model.ngrams, held_out))
    assert trained("window", ngram_order=2, epochs=1).ngrams.counts[0] == model.n_words
    with pytest.raises(ClassicError, match="Only one of the models has the word 'a0'"):
        model.interpolate(estimate(["the cat"]), held_out)


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, seed in (("train", 0), ("dev", 1)):
        (tmp_path / f"{name}.txt").write_text("\r\n".join(agreeing(100, seed)))
    settings = [f"--set={name}={value}" for name, value in SETTINGS["window"].items()]
    invoke("lm", "train", "train.txt", "-o", "net.bin", "--architecture", "Window", *settings)
    invoke("lm", "train", "train.txt", "-o", "ngrams.arpa", "--order", 2)
    invoke("lm", "interpolate", "net.bin", "ngrams.arpa", "--held-out", "dev.txt", "-o", "both.bin")
    net, ngrams, both = (
        json.loads(invoke("lm", "perplexity", name, "dev.txt", "--json"))["perplexity"]
        for name in ("net.bin", "ngrams.arpa", "both.bin")
    )
    assert both <= net * 1.001 < ngrams
    nlp = spacy.blank("en")
    lm = nlp.add_pipe("classic_neural_lm").load("both.bin")
    nlp.to_disk("pipeline")
    scores = [float(line) for line in invoke("lm", "score", "pipeline", "dev.txt").split()]
    np.testing.assert_allclose(lm.log_probs(agreeing(100, 1)) / math.log(10), scores, atol=1e-4)
    training = ["train", "train.txt", "-o", "new.bin", "--architecture"]
    for arguments, message in [
        ([*training, "gru"], "log-linear"),
        ([*training, "lstm", "--set", "epoch=2"], "epochs"),
        ([*training, "lstm", "--set", "epochs=two"], "such as 8"),
        ([*training, "lstm", "--order", 3], "Use --set"),
        ([*training, "ngram", "--set", "epochs=2"], "--set is for"),
        ([*training, "log-linear", "--set", 'templates=["word[1]"]'], "Cannot read the template"),
        ([*training, "lstm", "-o", "new.arpa"], "only n-grams"),
        (["convert", "net.bin", "-o", "net.arpa"], "only n-grams"),
        (["interpolate", "ngrams.arpa", "net.bin", "--held-out", "dev.txt", "-o", "x"], "first"),
    ]:
        with pytest.raises(ClassicError, match=message):
            invoke("lm", *arguments)
