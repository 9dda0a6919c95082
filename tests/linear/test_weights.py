import numpy as np
import pytest

from spacy_classic.linear._learner import Learner, UpdateRule
from spacy_classic.linear.weights import label_parts, pack, pack_cells, unpack


def test_the_averaged_perceptron_equals_a_dense_one():
    """Rows grow from empty through sparse to dense on the way."""
    random = np.random.default_rng(0)
    n_keys, n_labels, n_steps = 300, 40, 2000
    parts = label_parts([[label] for label in range(n_labels)])
    keys = random.zipf(1.3, (n_steps, 5)).clip(max=n_keys).astype(np.uint32) - 1
    gradient = np.zeros((n_steps, n_labels), np.float32)
    for sign in (1, -1):
        gradient[np.arange(n_steps), random.integers(n_labels, size=n_steps)] += sign

    weights, total = np.zeros((2, n_keys, n_labels))
    for step_keys, slopes in zip(keys, gradient, strict=True):
        np.subtract.at(weights, step_keys[step_keys > 0], slopes)
        total += weights

    learner = Learner(parts)
    learner.rule = UpdateRule.PERCEPTRON
    for step in range(n_steps):
        learner.update(keys[step, None], gradient[step, None])
    each_key = np.arange(n_keys, dtype=np.uint32)[:, None]
    np.testing.assert_array_equal(learner.scores(each_key), weights)
    state = pack(learner, averaged=True)
    np.testing.assert_allclose(
        unpack(state, parts).scores(each_key), total / n_steps, atol=state["unit"]
    )


@pytest.mark.parametrize(("n_labels", "n_keys"), [(2, 3), (90, 60), (700, 300)])
@pytest.mark.parametrize("n_levels", [127, 32_000])
def test_frozen_weights_sum_as_a_dense_table_does(n_labels, n_keys, n_levels):
    """Rows are short, long and dense, and their sums are far past 16 bits."""
    random = np.random.default_rng(0)
    shares = random.choice([0.005, 0.03, 0.5], (400, 1))
    table = random.integers(-n_levels // 9, n_levels, (400, n_labels)).astype(np.float32)
    table *= random.random(table.shape) < shares
    table[0], table[1, 0] = 0, n_levels
    rows, outputs = table.nonzero()
    state = pack_cells(
        rows.astype(np.uint32), outputs.astype(np.uint16), table[rows, outputs], n_levels=n_levels
    )
    keys = random.integers(500, size=(70, n_keys), dtype=np.uint32)  # some are unknown
    scores = unpack(state, label_parts([[y] for y in range(n_labels)])).scores(keys)
    np.testing.assert_array_equal(scores, table[np.where(keys < 400, keys, 0)].sum(axis=1))
