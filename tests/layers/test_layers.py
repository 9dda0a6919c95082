"""Each layer against finite differences, and against a plain version of itself."""

from importlib.metadata import distribution

import numpy as np
import pytest
import spacy
from scipy.special import expit, softmax
from spacy.vectors import Vectors
from thinc.api import (
    LayerNorm,
    Linear,
    Maxout,
    chain,
    concatenate,
    fix_random_seed,
    list2ragged,
    ragged2list,
    reduce_mean,
    registry,
    residual,
    with_array,
)
from thinc.types import Ragged

from devices import DEVICES, on
from fake_cupy import calls
from helpers import blank, examples, train
from spacy_classic import ClassicError, layers
from spacy_classic.layers import (
    LSTM,
    AsTok2Vec,
    BiLSTM,
    CRFTransitions,
    Dense,
    Embed,
    LSTMState,
    MaxPool,
    SpanAttention,
    SpannedVectors,
    Window,
    WithStaticVectors,
    crf_loss,
    run_lstm,
    step_lstm,
)
from spacy_classic.layers.crf import posteriors
from spacy_classic.layers.ragged import make_ragged
from spacy_classic.layers.words import as_words
from spacy_classic.sequence.lattice import Lattice
from spacy_classic.spans.bilou import Bilou

OFFSETS = np.cumsum([0, 3, 1, 5, 3])
N, LENGTHS = OFFSETS[-1], np.diff(OFFSETS).astype(np.int32)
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
    """The tolerance is a share of each gradient's largest number."""
    for point, gradient in zip(points, gradients, strict=True):
        numeric = np.zeros(point.shape)
        for index in np.ndindex(point.shape):
            middle = point[index]
            point[index] = middle + step
            above = loss()
            point[index] = middle - step
            numeric[index] = (above - loss()) / (2 * step)
            point[index] = middle
        assert np.abs(numeric).max() > 0.01
        np.testing.assert_allclose(gradient, numeric, atol=tolerance * np.abs(numeric).max())


def weights_of(model):
    return [(node, name) for node in model.walk() for name in node.param_names]


def in_double_precision(model, random):
    for node, name in weights_of(model):
        values = random.normal(scale=0.6, size=node.get_param(name).shape)
        node.set_param(name, model.ops.asarray(values))
    return [node.get_param(name) for node, name in weights_of(model)]


def gradients_of(model):
    return [node.get_grad(name) for node, name in weights_of(model)]


def rows_of(vectors):
    return vectors.data if isinstance(vectors, Ragged) else vectors


def like(vectors, rows):
    return Ragged(rows, vectors.lengths) if isinstance(vectors, Ragged) else rows


OURS = {
    "bilstm": lambda: BiLSTM(4),
    "lstm": lambda: LSTM(2),
    "dense": lambda: Dense(4),
    "relu": lambda: Dense(4, relu=True),
    "window": lambda: Window(2),
}
# thinc's CPU kernels are in single precision.
MIXED = {
    "ours first": lambda: chain(Dense(4), with_array(LayerNorm())),
    "theirs first": lambda: chain(with_array(Linear(4)), Window(1), LSTM(2)),
    "residual": lambda: chain(residual(Dense(3)), residual(chain(BiLSTM(4), Dense(3)))),
    "in with_array": lambda: with_array(chain(Dense(4), LayerNorm(), residual(Dense(4)))),
    "their pooling": lambda: chain(BiLSTM(4), reduce_mean(), Dense(2)),
    "our pooling": lambda: chain(with_array(Linear(2)), MaxPool(), Linear(2)),
    "through lists": lambda: chain(
        LSTM(2), ragged2list(), with_array(Dense(3)), list2ragged(), LSTM(2)
    ),
}


@pytest.mark.parametrize("name", OURS | MIXED)
def test_gradients(name, random):
    X = Ragged(random.normal(size=(N, 3)).astype(np.float32), LENGTHS)
    layer = (OURS | MIXED)[name]().initialize(X=X)
    if name in OURS:
        params, step, tolerance = in_double_precision(layer, random), 1e-5, 1e-5
        X = Ragged(X.data.astype(float), LENGTHS)
    else:
        params, step, tolerance = [n.get_param(p) for n, p in weights_of(layer)], 2e-3, 3e-3
    Y, backprop = layer.begin_update(X)
    dY = random.normal(size=rows_of(Y).shape).astype(X.data.dtype)
    dX = backprop(like(Y, dY.copy()))
    assert dX.lengths.tolist() == LENGTHS.tolist()

    def loss():
        return (rows_of(layer.predict(X)).astype(float) * dY).sum()

    assert_gradients(loss, [X.data, *params], [dX.data, *gradients_of(layer)], step, tolerance)


def test_the_gradient_of_the_embedding(random):
    docs = list(spacy.blank("en").pipe(["The cat saw the", "", "zorblax"]))
    layer = Embed(2).initialize(X=docs)
    params = in_double_precision(layer, random)
    Y, backprop = layer.begin_update(docs)
    backprop(like(Y, dY := random.normal(size=Y.data.shape).astype(np.float32)))
    assert Y.lengths.tolist() == [4, 1]

    def loss():
        return (layer.predict(docs).data * dY).sum()

    assert_gradients(loss, params, gradients_of(layer), 1e-5, 1e-4)


def test_our_layers_are_a_tok2vec_for_spacys_tagger(tmp_path):
    def layer(name, **settings):
        return {"@layers": name if "." in name else f"spacy_classic.{name}.v1", **settings}

    embed = layer("Embed", nO=8, attributes=["lower"], knowledge=None, rows=2000)
    norm = layer("with_array.v1", layer=layer("LayerNorm.v1"))
    encoder = layer("chain.v1", **{"*": {"a": embed, "b": layer("BiLSTM", nO=16), "c": norm}})
    model = {"@architectures": "spacy.Tagger.v2", "tok2vec": layer("AsTok2Vec", encoder=encoder)}
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger", config={"model": model})
    data = examples(blank("classic_neural_tagger"))
    train(nlp, data, 40).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.evaluate(data)["tag_acc"] > 0.9
    assert [len(doc) for doc in nlp.pipe(["", "\n", "a \n b"])] == [0, 1, 3]


def test_a_tok2vec_of_ours_has_a_row_for_each_token(ops):
    docs = list(spacy.blank("en").pipe(["a \n b", "", "c"]))
    embeds = concatenate(Embed(2, ["lower"], None, rows=9), Embed(3, ["shape"], None, rows=9))
    tok2vec = AsTok2Vec(chain(embeds, with_array(Maxout(4)))).initialize(X=docs)
    arrays, backprop = tok2vec.begin_update(docs)
    found = [ops.to_numpy(array).any(axis=1).tolist() for array in arrays]
    assert found == [[True, False, True], [], [True]]
    backprop(arrays)
    assert ops.to_numpy(embeds.layers[0].get_grad("E")).any()


def test_every_layer_is_registered():
    names = distribution("spacy-classic").entry_points.select(group="thinc_layers").names
    exported = {name: getattr(layers, name) for name in layers.__all__ if name[0].isupper()}
    assert {name: registry.layers.get(name) for name in names} == {
        f"spacy_classic.{name}.v1": make
        for name, make in exported.items()
        if not isinstance(make, type)
    }


def test_lengths_are_fetched_from_a_device_once_at_most():
    with on("stand-in") as ops:
        model, rows = (
            chain(BiLSTM(4), with_array(Dense(3)), Window(), residual(LSTM(9))),
            ops.alloc((N, 3)),
        )
        model.initialize(X=make_ragged(ops, rows, OFFSETS))
        for X, fetched in [
            (make_ragged(ops, rows, OFFSETS), 0),
            (Ragged(rows, ops.asarray(LENGTHS)), 1),
        ]:
            calls.clear()
            Y, backprop = model.begin_update(X)
            backprop(Y)
            assert calls["downloads"] == fetched


def test_max_pooling_gives_an_empty_sequence_zeros(ops):
    rows = ops.asarray([[-1, 4], [-2, 5], [3, -6]], dtype="float32")
    Y, backprop = MaxPool().begin_update(make_ragged(ops, rows, np.array([0, 2, 2, 3])))
    assert ops.to_numpy(Y).tolist() == [[-1, 5], [0, 0], [3, -6]]
    assert ops.to_numpy(backprop(Y).data).tolist() == [[-1, 0], [0, 5], [3, -6]]


def test_attention_over_spans(random):
    X = SpannedVectors(
        random.normal(size=(N, 3)), np.array([0, 1, 4, 11]), np.array([2, 1, 10, 11])
    )
    layer = SpanAttention(longest=4).initialize(X=X)
    W, b = in_double_precision(layer, random)
    Y, backprop = layer.begin_update(X)
    spans = [X.vectors[i:j] for i, j in [(0, 3), (1, 2), (4, 8), (11, 12)]]
    np.testing.assert_allclose(Y, [softmax(span @ W[:, 0] + b) @ span for span in spans])
    dY = random.normal(size=Y.shape)
    gradients = [backprop(dY), gradients_of(layer)[0]]
    assert_gradients(lambda: (layer.predict(X) * dY).sum(), [X.vectors, W], gradients, 1e-5, 1e-5)


@pytest.mark.parametrize("attr", ["ORTH", "LOWER", "NORM"])
def test_pretrained_vectors_are_those_of_each_token(attr, random):
    nlp = spacy.blank("en")
    table = random.normal(size=(3, 4)).astype(np.float32)
    nlp.vocab.vectors = Vectors(data=table, keys=["the", "not", "n't"], attr=attr)
    doc = nlp("The cat isn't the  dog, the end")
    words, embed = as_words([doc]), Embed(2, ["shape"], None)
    layer = WithStaticVectors(embed).initialize(X=words)
    static = next(node for node in layer.walk() if node.name == "static_vectors")
    out, backprop = layer.begin_update(words)
    backprop(like(out, d_out := random.normal(size=out.data.shape).astype(np.float32)))
    rows = nlp.vocab.vectors.find(keys=doc.to_array(attr)[words.places])
    vectors = table[rows] * (rows >= 0)[:, None]
    expected = embed.predict(words).data + vectors @ static.get_param("W").T
    np.testing.assert_allclose(out.data, expected, atol=1e-5)
    np.testing.assert_allclose(static.get_grad("W"), d_out.T @ vectors, atol=1e-5)


def textbook_lstm(W, U, b, words, h=(0, 0), c=(0, 0)):
    """Yield h and c after each word."""
    for word in words:
        o, i, f, g = np.split(word @ W + np.array(h) @ U + b[0], 4)
        c = expit(f) * c + expit(i) * np.tanh(g)
        yield (h := expit(o) * np.tanh(c)), c


@pytest.mark.parametrize("directions", [1, 2])
def test_the_lstm_is_the_textbook_one(directions, ops, random):
    layer = (LSTM(2, 3) if directions == 1 else BiLSTM(4, 3)).initialize()
    W, U, b = map(ops.to_numpy, in_double_precision(layer, random))
    x = random.normal(size=(N, 3))

    def one_way(d, words):
        order = slice(None, None, -1 if d else 1)
        return [h for h, _ in textbook_lstm(W[d], U[d], b[d], words[order])][order]

    sentences = np.split(x, OFFSETS[1:-1])
    expected = [np.hstack([one_way(d, words) for d in range(directions)]) for words in sentences]
    found = layer.predict(make_ragged(ops, ops.asarray(x), OFFSETS)).data
    np.testing.assert_allclose(ops.to_numpy(found), np.vstack(expected))


def test_an_lstm_runs_from_a_state(ops, random):
    layer, offsets = LSTM(2, 3).initialize(), np.cumsum([0, 2, 0, 4, 1])
    W, U, b = weights = list(map(ops.to_numpy, in_double_precision(layer, random)))
    x, h, c = points = [random.normal(size=shape) for shape in [(7, 3), (4, 2), (4, 2)]]
    d_outputs = [random.normal(size=shape) for shape in [(7, 2), (4, 2), (4, 2)]]

    def textbook():
        runs = [
            [(h[s], c[s]), *textbook_lstm(W[0], U[0], b[0], words, h[s], c[s])]
            for s, words in enumerate(np.split(x, offsets[1:-1]))
        ]
        outputs = [state[0] for run in runs for state in run[1:]]
        return np.array(outputs), *np.array([run[-1] for run in runs]).swapaxes(0, 1)

    X = make_ragged(ops, ops.asarray(x), offsets)
    (Y, end), backprop = run_lstm(layer, X, LSTMState(ops.asarray(h), ops.asarray(c)))
    for found, expected in zip([Y.data, *end], textbook(), strict=True):
        np.testing.assert_allclose(ops.to_numpy(found), expected)
    dY, *d_end = map(ops.asarray, d_outputs)
    dX, d_start = backprop((like(Y, dY), LSTMState(*d_end)))
    gradients = map(ops.to_numpy, [dX.data, *d_start, *gradients_of(layer)])

    def loss():
        return sum((y * dy).sum() for y, dy in zip(textbook(), d_outputs, strict=True))

    assert_gradients(loss, [*points, *weights], gradients, 1e-5, 1e-5)


def test_single_steps_give_the_outputs_and_gradients_of_a_whole_run(ops, random):
    whole = LSTM(2, 3).initialize()
    stepped = LSTM(2, 3).from_bytes(whole.to_bytes())
    x, dY = (ops.asarray(random.normal(size=(4, 5, n)), dtype="float32") for n in (3, 2))
    Y, backprop = whole.begin_update(make_ragged(ops, x.reshape(20, 3), np.arange(5) * 5))
    dX = backprop(like(Y, dY.reshape(20, 2)))
    state, callbacks, pairs = None, [], []
    for t in range(5):
        state, callback = step_lstm(stepped, x[:, t], state)
        callbacks.append(callback)
        pairs.append((state.h, Y.data[t::5]))
    d_state = LSTMState(*ops.alloc((2, 4, 2)))
    for t in reversed(range(5)):
        d_x, d_state = callbacks[t](LSTMState(d_state.h + dY[:, t], d_state.c))
        pairs.append((d_x, dX.data[t::5]))
    for found, expected in [*pairs, *zip(gradients_of(stepped), gradients_of(whole), strict=True)]:
        np.testing.assert_allclose(ops.to_numpy(found), ops.to_numpy(expected), atol=1e-5)


def test_what_an_lstm_refuses():
    x = np.zeros((4, 3), np.float32)
    with pytest.raises(ClassicError, match="must be even"):
        BiLSTM(3)
    with pytest.raises(ClassicError, match="one-way"):
        step_lstm(BiLSTM(2, 3).initialize(), x)
    with pytest.raises(ClassicError, match=r"shape \(4, 2\)"):
        step_lstm(LSTM(2, 3).initialize(), x, LSTMState(x, x))


def test_a_window_stops_at_its_sentence():
    out = Window(1).predict(Ragged(np.arange(1.0, 4)[:, None], np.array([2, 1])))
    assert out.data.tolist() == [[0, 1, 2], [1, 2, 0], [0, 3, 0]]


@pytest.mark.parametrize("forbidden", [None, SCHEME.forbidden], ids=["free", "bilou"])
def test_the_gradient_of_the_crf(ops, forbidden, random):
    layer = CRFTransitions(5).initialize()
    table, scores = (random.normal(size=shape).astype(np.float32) for shape in [(6, 6), (N, 5)])
    allowed = random.random((N, 5)) < 0.4
    allowed[:, 0] = True
    allowed[3] = [False, True, False, False, False]  # alone in its sentence, a B has no path

    def run():
        layer.set_param("T", ops.asarray(table))
        potentials, backprop = layer.begin_update(make_ragged(ops, ops.asarray(scores), OFFSETS))
        return *crf_loss(ops, potentials, allowed, forbidden), backprop

    _, gradient, backprop = run()
    gradients = [backprop(gradient).data, layer.get_grad("T")]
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
