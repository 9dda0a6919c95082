"""Attention, positions and blocks, against plain versions in double precision and their slopes."""

import numpy as np
import pytest
from scipy.special import softmax
from thinc.api import chain, fix_random_seed, set_dropout_rate
from thinc.types import Ragged

from devices import DEVICES, on
from fake_cupy import calls
from spacy_classic import ClassicError
from spacy_classic.layers import (
    Attending,
    DecoderBlock,
    Decoding,
    Dense,
    EncoderBlock,
    LearnedPositions,
    MultiHeadAttention,
    SinusoidalPositions,
    position_vectors,
)
from spacy_classic.layers.adam import AdamW
from spacy_classic.layers.dropout import drop
from tiny_models import gelu

WIDTH, LENGTHS, MEMORY_LENGTHS = 12, [3, 0, 101, 1, 4], [2, 3, 7, 0, 99]
LAYERS = {
    "attention": lambda: MultiHeadAttention(WIDTH, 3),
    "causal": lambda: MultiHeadAttention(WIDTH, 2, causal=True),
    "cross": lambda: MultiHeadAttention(WIDTH, 4, cross=True),
    "encoder": lambda: EncoderBlock(WIDTH, 2, 20),
    "norm first": lambda: EncoderBlock(WIDTH, 1, activation="relu", norm_first=True),
    "decoder": lambda: DecoderBlock(WIDTH, 2, 20),
    "decoder with a memory": lambda: DecoderBlock(WIDTH, 2, 20, cross=True),
    "the same, norm first": lambda: DecoderBlock(WIDTH, 2, 20, norm_first=True, cross=True),
}


@pytest.fixture(params=["cpu", *DEVICES])
def ops(request):
    fix_random_seed(0)
    with on(request.param) as ops:
        yield ops


def ragged(ops, rows, lengths):
    return Ragged(ops.asarray(rows, dtype="float32"), ops.asarray(lengths, dtype="int32"))


def plain(layer, w, x, memory, mask):
    """One sequence. `w` has the weights by layer and name."""

    def dense(node, x):
        y = x @ w[node, "W"] + w[node, "b"]
        return gelu(y) if node.attrs["gelu"] else np.maximum(y, 0) if node.attrs["relu"] else y

    def norm(node, x):
        unit = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return unit * w[node, "G"] + w[node, "b"]

    if layer.name == "feed_forward":
        return dense(layer.layers[1], dense(layer.layers[0], x))
    if layer.name.endswith("block"):
        n = len(layer.layers) // 2
        for inner, node in zip(layer.layers[:n], layer.layers[n:], strict=True):
            seen = mask if inner is layer.layers[0] else None
            if layer.attrs["norm_first"]:
                x = x + plain(inner, w, norm(node, x), memory, seen)
            else:
                x = norm(node, x + plain(inner, w, x, memory, seen))
        return x
    q, *kv = np.hsplit(dense(layer.layers[0], x), 1 if layer.attrs["cross"] else 3)
    k, v = kv or np.hsplit(dense(layer.layers[1], memory), 2)
    sees = np.ones((len(q), len(k)), bool) if mask is None else mask[: len(q), : len(k)]
    sees, mixed, d = (
        np.tril(sees) if layer.attrs["causal"] else sees,
        0 * q,
        WIDTH // layer.attrs["heads"],
    )
    for head in (slice(left, left + d) for left in range(0, WIDTH, d)):
        if (rows := sees.any(axis=1)).any():
            scores = np.where(sees, q[:, head] @ k[:, head].T / d**0.5, -np.inf)[rows]
            mixed[rows, head] = softmax(scores, axis=1) @ v[:, head]
    return dense(layer.layers[-1], mixed)


@pytest.mark.parametrize("is_masked", [False, True])
@pytest.mark.parametrize("name", LAYERS)
def test_values_and_gradients(name, is_masked, ops):
    layer, random = LAYERS[name]().initialize(), np.random.default_rng(0)
    keys = [(node, param) for node in layer.walk() for param in node.param_names]
    w = {key: random.normal(0, 0.4, key[0].get_param(key[1]).shape) for key in keys}
    for node, param in keys:
        node.set_param(param, ops.asarray(w[node, param], dtype="float32"))
    w |= {
        "X": random.normal(size=(sum(LENGTHS), WIDTH)),
        "M": random.normal(size=(sum(MEMORY_LENGTHS), WIDTH)),
    }
    n_keys = max(MEMORY_LENGTHS if name == "cross" else LENGTHS)
    mask = random.random((5, 101, n_keys)) < 0.6 if is_masked else None
    memory = ragged(ops, w["M"], MEMORY_LENGTHS) if layer.attrs["cross"] else None
    given = Attending(ragged(ops, w["X"], LENGTHS), memory, mask)

    def expected(w):
        xs, ms = np.split(w["X"], np.cumsum(LENGTHS)), np.split(w["M"], np.cumsum(MEMORY_LENGTHS))
        masks = [None] * 5 if mask is None else mask
        return np.vstack(
            [plain(layer, w, *sequence) for sequence in zip(xs, ms, masks, strict=False)]
        )

    Y, backprop = layer.begin_update(given)
    for found in (Y, layer.predict(given)):
        np.testing.assert_allclose(ops.to_numpy(found.data), expected(w), atol=1e-4)
    d = backprop(ragged(ops, dY := random.normal(size=w["X"].shape), LENGTHS))
    gradients = {"X": d.data} if memory is None else {"X": d.words.data, "M": d.memory.data}
    for key, gradient in (gradients | {key: key[0].get_grad(key[1]) for key in keys}).items():
        step = 1e-6 * random.normal(size=w[key].shape)
        numeric = (
            (expected(w | {key: w[key] + step}) - expected(w | {key: w[key] - step})) * dY
        ).sum()
        assert (ops.to_numpy(gradient) * step).sum() / 1e-6 == pytest.approx(
            numeric / 2e-6, rel=2e-3, abs=2e-3
        )


@pytest.mark.parametrize("norm_first", [False, True])
def test_the_gradient_with_dropout(norm_first):
    fix_random_seed(0)
    layer, random = (
        EncoderBlock(WIDTH, 2, norm_first=norm_first).initialize(),
        np.random.default_rng(0),
    )
    set_dropout_rate(layer, 0.5)
    X, dY, direction = (ragged(layer.ops, random.normal(size=(5, WIDTH)), [2, 3]) for _ in range(3))

    def run(distance):
        fix_random_seed(0)
        return layer.begin_update(Ragged(X.data + distance * direction.data, X.lengths))

    numeric = ((run(0.001)[0].data - run(-0.001)[0].data) * dY.data).sum() / 0.002
    assert (run(0)[1](dY).data * direction.data).sum() == pytest.approx(numeric, rel=0.01)
    assert not np.allclose(run(0)[0].data, layer.predict(X).data, atol=0.1)


def test_dropout_keeps_the_mean_and_differs_each_time(ops):
    first, second = (ops.to_numpy(drop(ops, ops.alloc((300, 50)) + 1, 0.2)[0]) for _ in range(2))
    assert (first.mean(), (first == 0).mean()) == pytest.approx((1, 0.2), abs=0.015)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.04, abs=0.01)


@pytest.mark.parametrize("name", [name for name in LAYERS if name.startswith(("decoder", "the"))])
def test_decoding_step_by_step_gives_what_the_block_does(name, ops):
    block, random = LAYERS[name]().initialize(), np.random.default_rng(0)
    x, memories = (
        random.normal(size=(3, 20, WIDTH)),
        [random.normal(size=(n, WIDTH)) for n in (4, 0, 2)],
    )

    def memory(order):
        chosen = [memories[i] for i in order]
        return (
            ragged(ops, np.vstack(chosen), list(map(len, chosen))) if block.attrs["cross"] else None
        )

    decoding, order = Decoding(block, memory([0, 1, 2])), np.array([2, 0, 0, 1])
    found = [
        ops.to_numpy(decoding.step(ops.asarray(x[:, t], dtype="float32")))[order] for t in range(5)
    ]
    decoding.select(order)
    x = np.hstack([x[order, :5], random.normal(size=(4, 15, WIDTH))])
    found += [
        ops.to_numpy(decoding.step(ops.asarray(x[:, t], dtype="float32"))) for t in range(5, 20)
    ]
    whole = block.predict(Attending(ragged(ops, x.reshape(-1, WIDTH), [20] * 4), memory(order)))
    np.testing.assert_allclose(
        np.stack(found, 1), ops.to_numpy(whole.data).reshape(x.shape), atol=1e-4
    )


def test_positions(ops):
    X = ragged(ops, np.zeros((5, 4)), [3, 0, 2])
    expected = [[np.sin(p), np.cos(p), np.sin(p / 100), np.cos(p / 100)] for p in (0, 1, 2, 0, 1)]
    np.testing.assert_allclose(
        ops.to_numpy(SinusoidalPositions().initialize(X).predict(X).data), expected, atol=1e-6
    )
    learned = LearnedPositions(4).initialize(X)
    Y, backprop = learned.begin_update(X)
    assert (
        ops.to_numpy(Y.data).tolist()
        == ops.to_numpy(learned.get_param("E"))[[0, 1, 2, 0, 1]].tolist()
    )
    backprop(ragged(ops, np.ones((5, 4)), [3, 0, 2]))
    assert ops.to_numpy(learned.get_grad("E"))[:, 0].tolist() == [2, 2, 1, 0]
    with pytest.raises(ClassicError, match="longer than the 4"):
        position_vectors(learned, np.array([4]))


def test_an_empty_batch(ops):
    X = ragged(ops, np.zeros((0, WIDTH)), [0])
    Y, backprop = LAYERS["encoder"]().initialize().begin_update(X)
    assert backprop(Y).dataXd.shape == (0, WIDTH)


def test_what_the_layers_refuse():
    X = ragged(Dense().ops, np.zeros((2, WIDTH)), [2])
    for call, message in [
        (lambda: MultiHeadAttention(10, 3), "among 3 heads"),
        (lambda: LAYERS["cross"]().initialize().predict(X), "if and only if"),
        (lambda: Decoding(LAYERS["encoder"]()), "takes a DecoderBlock"),
    ]:
        with pytest.raises(ClassicError, match=message):
            call()


def test_more_sequences_take_no_more_calls_to_a_device():
    def count(n):
        X = ragged(ops, np.ones((3 * n, WIDTH)), [1, 2] * n)
        calls.clear()
        Y, backprop = network.begin_update(X)
        backprop(Y)
        return calls.copy()

    with on("stand-in") as ops:
        network = chain(
            SinusoidalPositions(WIDTH), LAYERS["encoder"](), LAYERS["decoder"]()
        ).initialize()
        assert count(1) == count(9)


def test_adamw_clips_decays_and_leaves_a_weight_without_a_gradient(ops):
    layer, random = Dense(130, 3).initialize(), np.random.default_rng(0)
    W, adam, mean, square = ops.to_numpy(layer.get_param("W")).astype(float), AdamW(layer), 0, 0
    is_on = np.array([[1], [0], [1]])
    for t in (1, 2, 3):
        layer.inc_grad("W", ops.asarray(g := random.normal(size=W.shape) * is_on, dtype="float32"))
        adam.step(0.1)
        g /= np.linalg.norm(g)
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
        W -= (
            0.1
            * is_on
            * (mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-9) + 0.01 * W)
        )
        np.testing.assert_allclose(ops.to_numpy(layer.get_param("W")), W, atol=1e-3)
    assert not ops.to_numpy(layer.get_grad("W")).any()
