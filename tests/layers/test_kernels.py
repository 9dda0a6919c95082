import numpy as np
import pytest
from thinc.types import Ragged

from spacy_classic.layers.lstm import LSTM, BiLSTM
from spacy_classic.native._matrices import add_product


@pytest.mark.parametrize("shape", [(0, 3, 2), (1, 5, 64), (2, 7, 1), (7, 1, 17), (133, 40, 96)])
def test_the_product_is_numpys_and_the_same_in_any_batch(shape):
    (m, k, n), random = shape, np.random.default_rng(0)
    A, B, C = (random.normal(size=size).astype("f") for size in [(m, k), (k, n), (m, n)])
    together, alone = C.copy(), C.copy()
    add_product(together, A, B)
    for i in range(m):
        add_product(alone[i : i + 1], A[i : i + 1], B)
    np.testing.assert_allclose(together, C + A @ B, atol=1e-4)
    np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize("layer", [LSTM(8, 5), BiLSTM(6, 5)])
def test_an_lstm_predicts_what_it_gives_in_training(layer):
    data = np.random.default_rng(0).normal(0, 30, (20, 5)).astype("f") ** np.arange(5) / 900
    X = Ragged(data.astype("f"), np.array([3, 0, 12, 1, 4], "i"))
    layer.initialize()
    np.testing.assert_allclose(layer.predict(X).data, layer.begin_update(X)[0].data, atol=1e-4)
