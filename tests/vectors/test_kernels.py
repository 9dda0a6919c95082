"""The kernels against their formulas, written out plainly."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_classic.vectors._descent import glove
from spacy_classic.vectors._windows import window_bags, window_pairs
from spacy_classic.vectors.negative_sampling import Examples, Noise, Weights
from spacy_classic.vectors.strata import Strata, padded

RATE = 3e-4


def finite_differences(loss, *arrays):
    gradients = []
    for array in arrays:
        gradients.append(gradient := np.zeros(array.shape))
        for place in np.ndindex(array.shape):
            old, values = array[place], []
            for change in (1e-5, -1e-5):
                array[place] = old + change
                values.append(loss())
            array[place], gradient[place] = old, (values[0] - values[1]) / 2e-5
    return gradients


@pytest.mark.parametrize("n_examples", [1, 5, 8, 19])
@pytest.mark.parametrize("bag", [None, 3])
def test_negative_sampling_follows_the_gradient_of_its_loss(n_examples, bag):
    random = np.random.default_rng(0)
    inputs, outputs, documents = (random.normal(size=(n, 11)) / 2 for n in (6, 7, 2))
    n_items = 8 if bag is None else 4
    pairs = random.integers([n_items, 7], size=(n_examples, 2)).astype(np.int32)
    pairs[:, 0] -= 2 * (bag is None)  # -1 and -2 are documents
    rows = random.integers(-2, 6, size=(n_items, bag or 1)).astype(np.int32)
    negatives = random.integers(7, size=(-(-n_examples // 8), 4)).astype(np.int32)

    def loss():
        table, total = np.vstack([inputs, documents[::-1]]), 0
        for i, (item, target) in enumerate(pairs):
            h = table[rows[item]].mean(axis=0) if bag else table[item]
            noise = [word for word in negatives[i // 8] if word != target]
            total += np.logaddexp(0, [-h @ outputs[target], *outputs[noise] @ h]).sum()
        return total

    weights = Weights(*map(padded, (inputs, outputs, documents)))
    bags = (np.arange(0, rows.size + 1, bag), rows.ravel()) if bag else ()
    found = weights.descend(Examples(pairs, *bags), negatives, (RATE, RATE))
    assert found == pytest.approx(loss(), rel=3e-3)
    arrays = inputs, outputs, documents
    after = weights.inputs, weights.outputs, weights.documents
    scales = bag or 1, 1, bag or 1  # each row of a bag takes the whole step
    for old, new, gradient, scale in zip(
        arrays, after, finite_differences(loss, *arrays), scales, strict=True
    ):
        assert (old - new[:, :11]) / RATE == pytest.approx(scale * gradient, rel=0.03, abs=0.03)
        assert not new[:, 11:].any()


def test_only_documents_change_when_the_words_do_not_learn():
    weights = Weights(*(padded(np.full((2, 3), 0.1)) for _ in range(3)), learn=False)
    examples = Examples(np.array([[0, 0]], np.int32), np.array([0, 2]), np.array([-1, 1], np.int32))
    weights.descend(examples, np.array([[1, 1, 1]], np.int32), (0.1, 0.1))
    unchanged = padded(np.full((2, 3), 0.1))
    assert (weights.inputs == unchanged).all()
    assert (weights.outputs == unchanged).all()
    assert (weights.documents != unchanged).any(axis=1).tolist() == [True, False]


def test_the_loss_does_not_underflow_with_many_negatives():
    weights = Weights(padded(np.full((1, 4), 1.5)), padded(np.full((2, 4), 1.5)))
    examples, negatives = Examples(np.zeros((80, 2), np.int32)), np.ones((10, 100), np.int32)
    assert weights.descend(examples, negatives, (0, 0)) == pytest.approx(80 * 100 * 9, rel=1e-3)


def test_glove_follows_the_gradient_of_its_loss():
    random = np.random.default_rng(0)
    vectors, biases = random.normal(size=(2, 4, 8)) / 2, random.normal(size=(2, 4))
    cells = random.integers(4, size=(9, 2)).astype(np.int32)
    values = random.random((9, 2)).astype(np.float32)

    def loss():
        w, c = cells.T
        guesses = (vectors[0, w] * vectors[1, c]).sum(axis=1) + biases[0, w] + biases[1, c]
        return values[:, 1] @ (guesses - values[:, 0]) ** 2 / 2

    new = vectors.astype(np.float32)
    scalars = np.dstack([biases, np.full((2, 4, 2), 1e6)]).astype(np.float32)  # AdaGrad's 1 / 1000
    assert glove(new, scalars, cells, values, 1000 * RATE) == pytest.approx(loss(), rel=0.01)
    steps = (vectors - new) / RATE, (biases - scalars[..., 0]) / RATE
    for step, gradient in zip(steps, finite_differences(loss, vectors, biases), strict=True):
        assert step == pytest.approx(gradient, rel=0.03, abs=0.03)


@given(st.lists(st.tuples(st.integers(-1, 5), st.integers(1, 4)), max_size=30))
def test_windows_stay_in_their_text(tokens):
    words, widths = np.array(tokens, np.int32).reshape(-1, 2).T.copy()
    texts, parts = np.cumsum(words < 0), np.array([0, 0, 1, 1, 2, 2], np.uint8)
    contexts = {
        i: [
            word
            for k, word in enumerate(words.tolist())
            if 0 < abs(k - i) <= widths[i] and word >= 0 and texts[k] == texts[i]
        ]
        for i in np.flatnonzero(words >= 0).tolist()
    }
    pairs, offsets = window_pairs(words, widths, parts, 3)
    expected = Counter((words[i], word) for i, seen in contexts.items() for word in seen)
    assert Counter(map(tuple, pairs.tolist())) == expected
    assert (parts[pairs] @ [3, 1]).tolist() == np.arange(9).repeat(np.diff(offsets)).tolist()
    examples, starts, rows = window_bags(words, widths, None)
    bags = [(rows[starts[bag] : starts[bag + 1]].tolist(), word) for bag, word in examples]
    assert bags == [(seen, words[i]) for i, seen in contexts.items() if seen]


def test_noise_follows_the_counts_to_the_power_of_three_quarters():
    counts = np.array([10_000, 625, 81, 1])
    drawn = Noise(np.arange(3, 7), counts, 10).draw(800_000, np.random.default_rng(0))
    shares = np.bincount(drawn.ravel())[3:] / drawn.size
    assert shares == pytest.approx(np.array([1000, 125, 27, 1]) / 1153, abs=1e-3)


def test_strata_that_share_no_resource_share_no_rows():
    strata = Strata(2003)
    assert sorted(strata.rows) == list(range(2003))
    assert (np.diff(strata.parts.astype(int)) >= 0).all()
    turns = list(strata.turns(np.arange(65)))
    assert sorted(place.start for *_, place in turns) == list(range(64))
    assert all(divmod(place.start, 8) == (a, b - 8) == (a, c) for (a, b), c, place in turns)
