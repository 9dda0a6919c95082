"""Each layer against finite differences, and against a plain version of itself."""

import numpy as np
import pytest
import spacy
from scipy.special import expit
from spacy.vectors import Vectors
from thinc.api import fix_random_seed

from devices import DEVICES, on
from helpers import arrays
from spacy_classic.core.batch import Batch
from spacy_classic.layers.crf import CRF, Labelling, posteriors
from spacy_classic.layers.dense import Dense, Window
from spacy_classic.layers.embed import ATTRIBUTES, Embed
from spacy_classic.layers.from_docs import WithStaticVectors
from spacy_classic.layers.lstm import BiLSTM
from spacy_classic.layers.rows import Rows, Words
from spacy_classic.sequence.lattice import Lattice
from spacy_classic.spans.bilou import Bilou

OFFSETS = np.cumsum([0, 3, 1, 5, 3])
N = OFFSETS[-1]
SCHEME = Bilou(["A"])


@pytest.fixture
def random():
    fix_random_seed(0)
    return np.random.default_rng(0)


@pytest.fixture(params=["cpu", *DEVICES])
def ops(request):
    with on(request.param) as ops:
        yield ops


def assert_gradients(loss, points, gradients, step, tolerance):
    for point, gradient in zip(points, gradients, strict=True):
        numeric = np.zeros(point.shape)
        for index in np.ndindex(point.shape):
            middle = point[index]
            point[index] = middle + step
            above = loss()
            point[index] = middle - step
            numeric[index] = (above - loss()) / (2 * step)
            point[index] = middle
        assert np.abs(numeric).max() > 100 * tolerance
        np.testing.assert_allclose(gradient, numeric, atol=tolerance)


def in_double_precision(model, random):
    for name in model.param_names:
        values = random.normal(scale=0.6, size=model.get_param(name).shape)
        model.set_param(name, model.ops.asarray(values))
    return [model.get_param(name) for name in model.param_names]


@pytest.mark.parametrize(
    "layer", [BiLSTM(3, 2), Dense(3, 4), Dense(3, 4, relu=True), Window(2)], ids=lambda m: m.name
)
def test_gradients(layer, random):
    params = in_double_precision(layer.initialize(), random)
    rows = Rows(random.normal(size=(N, 3)), OFFSETS)
    out, backprop = layer.begin_update(rows)
    d_out = random.normal(size=out.data.shape)
    gradients = [backprop(d_out), *map(layer.get_grad, layer.param_names)]

    def loss():
        return (layer.predict(rows).data * d_out).sum()

    assert_gradients(loss, [rows.data, *params], gradients, 1e-5, 1e-5)


def test_the_gradient_of_the_embedding(random):
    words = Words([spacy.blank("en")("x")], None, arrays("The cat saw the", "zorblax"))
    layer = Embed(2, ATTRIBUTES, "bundled").initialize(X=words)
    params = in_double_precision(layer, random)
    out, backprop = layer.begin_update(words)
    backprop(d_out := random.normal(size=out.data.shape).astype(np.float32))

    def loss():
        return (layer.predict(words).data * d_out).sum()

    assert_gradients(loss, params, map(layer.get_grad, layer.param_names), 1e-5, 1e-4)


@pytest.mark.parametrize("attr", ["ORTH", "LOWER", "NORM"])
def test_pretrained_vectors_are_those_of_each_token(attr, random):
    nlp = spacy.blank("en")
    table = random.normal(size=(3, 4)).astype(np.float32)
    nlp.vocab.vectors = Vectors(data=table, keys=["the", "not", "n't"], attr=attr)
    doc = nlp("The cat isn't the  dog, the end")
    batch = Batch([doc])
    words, embed = Words([doc], batch.words, batch.sentences()), Embed(2, ["shape"], None)
    layer = WithStaticVectors(embed).initialize(X=words)
    static = next(node for node in layer.walk() if node.name == "static_vectors")
    out, backprop = layer.begin_update(words)
    backprop(d_out := random.normal(size=out.data.shape).astype(np.float32))
    rows = nlp.vocab.vectors.find(keys=doc.to_array(attr)[batch.words])
    vectors = table[rows] * (rows >= 0)[:, None]
    expected = embed.predict(words).data + vectors @ static.get_param("W").T
    np.testing.assert_allclose(out.data, expected, atol=1e-5)
    np.testing.assert_allclose(static.get_grad("W"), d_out.T @ vectors, atol=1e-5)


def test_the_lstm_is_the_textbook_one(ops, random):
    layer = BiLSTM(3, 2).initialize()
    W, U, b = map(ops.to_numpy, in_double_precision(layer, random))
    x = random.normal(size=(N, 3))

    def one_way(d, words):
        h = c = np.zeros(2)
        for word in words:
            o, i, f, g = np.split(word @ W[d] + h @ U[d] + b[d, 0], 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            yield (h := expit(o) * np.tanh(c))

    expected = [
        np.hstack([list(one_way(0, words)), list(one_way(1, words[::-1]))[::-1]])
        for words in np.split(x, OFFSETS[1:-1])
    ]
    found = layer.predict(Rows(ops.asarray(x), OFFSETS)).data
    np.testing.assert_allclose(ops.to_numpy(found), np.vstack(expected))


def test_a_window_stops_at_its_sentence():
    out = Window(1).predict(Rows(np.arange(1.0, 4)[:, None], np.array([0, 2, 3])))
    assert out.data.tolist() == [[0, 1, 2], [1, 2, 0], [0, 3, 0]]


@pytest.mark.parametrize("forbidden", [None, SCHEME.forbidden], ids=["free", "bilou"])
def test_the_gradient_of_the_crf(ops, forbidden, random):
    layer = CRF()
    layer.initialize(Y=np.zeros((0, 5)))
    table, scores = (random.normal(size=shape).astype(np.float32) for shape in [(6, 6), (N, 5)])
    allowed = random.random((N, 5)) < 0.4
    allowed[:, 0] = True
    allowed[3] = [False, True, False, False, False]  # alone in its sentence, a B has no path

    def run():
        layer.set_param("T", ops.asarray(table))
        return layer.begin_update(Labelling(Rows(ops.asarray(scores), OFFSETS), allowed, forbidden))

    gradients = [run()[1](1.0), layer.get_grad("T")]
    assert_gradients(lambda: run()[0], [scores, table], map(ops.to_numpy, gradients), 1e-2, 1e-3)


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("scale", [1, 30])
def test_the_twin_agrees_with_the_compiled_lattice(scale, ops, random):
    offsets = np.cumsum([0, 7, 1, 400, 2, 7])
    table = np.where(SCHEME.forbidden, -np.inf, random.normal(size=(6, 6))).astype(np.float32)
    scores = random.normal(scale=scale, size=(offsets[-1], 5)).astype(np.float32)
    scores[7, [0, 4]] = scores[409] = -np.inf  # no path, and no label
    twin = posteriors(ops, ops.asarray(scores), offsets, ops.asarray(table), np.ones(5))
    for ours, theirs in zip(twin, Lattice(table).posteriors(scores, offsets), strict=True):
        np.testing.assert_allclose(ops.to_numpy(ours), theirs, atol=1e-5)
