"""The CPU's kernels, on every instruction set that this machine has."""

from itertools import product

import numpy as np
import pytest
from thinc.api import Adam, fix_random_seed
from thinc.types import Ragged

from spacy_classic.layers import LSTM, BiLSTM, Dense, EncoderBlock
from spacy_classic.layers.adam import AdamW
from spacy_classic.layers.packed import set_precision
from spacy_classic.native._matrices import INSTRUCTION_SETS, Matrix, use_instruction_set
from tiny_models import gelu

ACTIVATIONS = {None: lambda x: x, "relu": lambda x: np.maximum(x, 0), "gelu": gelu}
SHAPES = [(0, 3, 2), (1, 5, 64), (2, 7, 1), (7, 1, 17), (3, 0, 4), (133, 40, 96), (200, 700, 131)]


@pytest.fixture(params=INSTRUCTION_SETS, autouse=True)
def instruction_set(request):
    use_instruction_set(request.param)
    yield request.param
    use_instruction_set(INSTRUCTION_SETS[-1])


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("f")


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_product_is_numpys_and_the_same_in_any_batch(shape, activation):
    m, k, n = shape
    X, W, b = normal(m, k), normal(k, n), normal(n)
    together = Matrix(W).multiply(X, b, activation)
    np.testing.assert_allclose(
        together, ACTIVATIONS[activation](X.astype(float) @ W + b), atol=2e-4
    )
    by_column = Matrix(np.asfortranarray(W))
    for i in range(m):
        np.testing.assert_array_equal(
            by_column.multiply(X[i : i + 1], b, activation)[0], together[i]
        )


@pytest.mark.parametrize("bfloat16", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_product_of_any_layouts_is_added_to_a_total(shape, bfloat16):
    """bfloat16 holds small integers exactly."""
    m, k, n = shape
    X, W = (20 * normal(m, k)).round(), (20 * normal(k, n)).round()
    layouts = [np.asarray, np.asfortranarray, lambda A: A.repeat(2, 0).repeat(2, 1)[::2, ::2]]
    for of_X, of_W in product(layouts, layouts):
        total = np.ones((m, n + 2), "f")
        Matrix(of_W(W), bfloat16=bfloat16).multiply(of_X(X), total=total[:, 1:-1])
        np.testing.assert_array_equal(total, 1 + np.pad(X @ W, [(0, 0), (1, 1)]))


def test_bfloat16_rounds_to_the_nearest():
    X = normal(1000, 1)
    found = Matrix(np.ones((1, 1), "f"), bfloat16=True).multiply(X)
    np.testing.assert_allclose(found, X, rtol=2**-8)


def test_gelu_is_exact_and_survives_any_number():
    x = np.append(np.linspace(-12, 12, 9999), [-1e30, 1e30]).astype("f")[:, None]
    found = Matrix(np.ones((1, 1), "f")).multiply(x, None, "gelu")
    np.testing.assert_allclose(found, gelu(x.astype(float)), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("shape", [(1, 64, 64), (13, 100, 70), (500, 700, 131)])
def test_the_8_bit_product_is_close_and_the_same_in_any_batch(shape, instruction_set):
    m, k, n = shape
    X, W = normal(m, k) * np.exp(3 * normal(m, 1)), normal(k, n) * np.exp(normal(1, n))
    matrix, scale = Matrix(W, True), np.outer(np.linalg.norm(X, axis=1), W.std(axis=0))
    assert matrix.is_quantized == (instruction_set != "portable")
    assert (np.abs(matrix.multiply(X) - X @ W) / scale).max() < 0.1
    np.testing.assert_array_equal(matrix.multiply(X[-1:]), matrix.multiply(X)[-1:])


@pytest.mark.parametrize("n_set", [1, 2, 3, 5, 16, 64, 128])
def test_no_8_bit_sum_overflows(n_set):
    """The worst case is a row that points along a column, or against it."""
    W = np.sign(normal(128, 64)) * (np.arange(128) < n_set)[:, None]
    W[:, 0], W[:, 1] = np.abs(W[:, 0]), 0
    X = np.ascontiguousarray(np.vstack([W.T, -W.T]), "f")
    np.testing.assert_allclose(Matrix(W.astype("f"), True).multiply(X), X @ W, atol=0.04 * n_set)


def test_every_instruction_set_gives_the_same(instruction_set):
    def results():
        fix_random_seed(0)
        block, X = (
            EncoderBlock(72, 3).initialize(),
            Ragged(normal(130, 72), np.array([110, 20], "i")),
        )
        found = [block.predict(X).data, block.begin_update(X)[1](X).data]
        set_precision(block, quantize=instruction_set != "portable")
        return [*found, block.predict(X).data]

    ours = results()
    use_instruction_set(INSTRUCTION_SETS[-1])
    np.testing.assert_allclose(ours, results(), atol=1e-4 if instruction_set == "portable" else 0)


@pytest.mark.parametrize("layer", [LSTM(8, 5), BiLSTM(6, 5)])
def test_an_lstm_predicts_what_it_gives_in_training(layer):
    data = np.random.default_rng(0).normal(0, 30, (20, 5)).astype("f") ** np.arange(5) / 900
    X = Ragged(data.astype("f"), np.array([3, 0, 12, 1, 4], "i"))
    layer.initialize()
    np.testing.assert_allclose(layer.predict(X).data, layer.begin_update(X)[0].data, atol=1e-4)


def test_an_lstm_in_8_bits(instruction_set):
    fix_random_seed(0)
    layer, X = BiLSTM(128, 64).initialize(), Ragged(normal(40, 64), np.array([30, 10], "i"))
    exact = layer.predict(X).data
    set_precision(layer, quantize=True)
    error = np.abs(layer.predict(X).data - exact).max()
    assert error == 0 if instruction_set == "portable" else 0 < error < 0.05


def test_a_prediction_in_8_bits_has_the_newest_weights():
    layer, X, optimizer = Dense(64, 64).initialize(), normal(5, 64), Adam(0.1, use_averages=True)
    set_precision(layer, quantize=True)

    def check(layer):
        expected = X @ layer.get_param("W") + layer.get_param("b")
        np.testing.assert_allclose(layer.predict(X), expected, atol=0.2)

    for _ in range(2):
        Y, backprop = layer.begin_update(X)
        backprop(Y)
        check(layer)
        layer.finish_update(optimizer)
        check(layer)
    with layer.use_params(optimizer.averages):
        check(layer)
    check(layer)
    check(layer.copy())
    check(layer.from_bytes(Dense(64, 64).initialize().to_bytes()))


def test_a_step_clears_the_gradient_of_a_transposed_matrix():
    """Published weights are read as such views."""
    layer, X = Dense(3, 4).initialize(), np.ones((2, 4), "f")
    layer.set_param("W", np.asfortranarray(layer.get_param("W")))
    layer.begin_update(X)[1](np.ones((2, 3), "f"))
    assert layer.get_grad("W").all()
    AdamW(layer).step(0.1)
    assert not layer.get_grad("W").any()
