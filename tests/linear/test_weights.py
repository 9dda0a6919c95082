import numpy as np

from spacy_classic.linear._learner import Learner, UpdateRule
from spacy_classic.linear.weights import label_parts, pack, unpack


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
