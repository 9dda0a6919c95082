"""The lattice against enumeration of every labelling."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from spacy_classic import ClassicError
from spacy_classic.sequence.lattice import Lattice


@st.composite
def chains(draw):
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    n = draw(st.integers(1, 4))
    share = draw(st.sampled_from([0, 0, 0.5, 1]))
    pairs = [pair for pair in product(range(n + 1), range(n)) if random.random() < share]
    transitions = random.normal(size=(n + 1 + len(pairs), n + 1)).astype(np.float32)
    lengths = draw(st.lists(st.integers(1, 5), min_size=1, max_size=3))
    emissions = random.normal(scale=3, size=(sum(lengths), n)).astype(np.float32)
    # Label 0 is always possible, so that there is a path.
    emissions[:, 1:][random.random((sum(lengths), n - 1)) < 0.3] = -np.inf
    transitions[:, 1:n][random.random((len(transitions), n - 1)) < 0.15] = -np.inf
    return transitions, pairs, emissions, np.cumsum([0, *lengths])


def enumerate_paths(transitions, pairs, emissions):
    """Return (score, labels, transitions taken) for each possible labelling, best first."""
    edge = emissions.shape[1]
    paths = []
    for labels in product(range(edge), repeat=len(emissions)):
        history, taken = [None, edge], []
        for label in (*labels, edge):
            pair = tuple(history[-2:])
            taken.append((edge + 1 + pairs.index(pair) if pair in pairs else history[-1], label))
            history.append(label)
        score = sum(float(transitions[step]) for step in taken)
        score += sum(float(emissions[t, label]) for t, label in enumerate(labels))
        if score > -np.inf:
            paths.append((score, list(labels), taken))
    return sorted(paths, reverse=True)


def build(transitions, pairs):
    return Lattice(transitions, np.array(pairs, int).reshape(-1, 2))


@given(chains(), st.booleans())
def test_viterbi_finds_the_best_path(chain, reused):
    transitions, pairs, emissions, offsets = chain
    best = [
        enumerate_paths(transitions, pairs, e)[0][1] for e in np.split(emissions, offsets[1:-1])
    ]
    found = build(transitions, pairs).viterbi(emissions, offsets, reused=reused)
    assert found.tolist() == [label for path in best for label in path]


@given(chains())
def test_forward_backward_sums_over_all_paths(chain):
    transitions, pairs, emissions, offsets = chain
    log_z, marginals, counts = [], np.zeros(emissions.shape), np.zeros(transitions.shape)
    for start, scores in zip(offsets, np.split(emissions, offsets[1:-1]), strict=False):
        paths = enumerate_paths(transitions, pairs, scores)
        log_z.append(logsumexp([score for score, _, _ in paths]))
        for score, labels, taken in paths:
            marginals[start + np.arange(len(labels)), labels] += np.exp(score - log_z[-1])
            for step in taken:
                counts[step] += np.exp(score - log_z[-1])
    found = build(transitions, pairs).posteriors(emissions, offsets)
    for ours, expected in zip(found, (log_z, marginals, counts), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@given(chains(), st.integers(0, 40))
def test_nbest_lists_the_best_paths_in_order(chain, k):
    transitions, pairs, emissions, offsets = chain
    expected = enumerate_paths(transitions, pairs, emissions[: offsets[1]])[:k]
    found = build(transitions, pairs).nbest(emissions[: offsets[1]], k)
    assert [score for _, score in found] == pytest.approx([path[0] for path in expected], abs=1e-4)
    assert len({tuple(labels) for labels, _ in found}) == len(expected)
    assert [labels for labels, _ in found[:1]] == [path[1] for path in expected[:1]]


def test_a_narrow_beam_is_greedy():
    transitions = np.array([[-9, -9, 0], [0, 0, 0], [0, 0, 0]])
    emissions, offsets = np.array([[0, -1], [0, -1]], np.float32), np.array([0, 2])
    assert Lattice(transitions).viterbi(emissions, offsets).tolist() == [1, 0]
    assert Lattice(transitions).viterbi(emissions, offsets, beam=0.5).tolist() == [0, 0]


def test_a_long_sentence_does_not_underflow():
    emissions = np.full((20_000, 10), -50, np.float32)
    found = Lattice(np.zeros((11, 11))).posteriors(emissions, np.array([0, 20_000]))
    assert found.log_z[0] == pytest.approx(20_000 * (np.log(10) - 50))
    np.testing.assert_allclose(found.marginals, 0.1, rtol=1e-5)


def test_no_path_and_wrong_shapes_are_errors():
    lattice, emissions = Lattice(np.zeros((3, 3))), np.full((2, 2), -np.inf, np.float32)
    with pytest.raises(ClassicError, match="No sequence"):
        lattice.viterbi(emissions, np.array([0, 2]))
    with pytest.raises(ValueError, match="do not match"):
        lattice.viterbi(emissions, np.array([0, 5]))


@given(chains())
def test_a_locally_normalised_chain(chain):
    transitions, pairs, constrained, offsets = chain
    constrained, offsets = constrained[: offsets[1]], offsets[:2]
    emissions = np.where(np.isneginf(constrained), np.float32(0.5), constrained)
    paths = {}
    for score, labels, taken in enumerate_paths(transitions, pairs, constrained):
        steps = zip(taken, emissions, strict=False)
        paths[tuple(labels)] = score - sum(
            logsumexp(transitions[q, :-1] + e) for (q, _), e in steps
        )
    lattice = build(transitions, pairs).normalised(emissions)
    log_z, marginals, _ = lattice.posteriors(constrained, offsets)
    assert log_z[0] == pytest.approx(logsumexp(list(paths.values())), abs=1e-4)
    expected = sum(
        np.exp(s - log_z[0]) * np.eye(len(emissions.T))[list(y)] for y, s in paths.items()
    )
    np.testing.assert_allclose(marginals, expected, atol=1e-4)
    assert tuple(lattice.viterbi(constrained, offsets)) == max(paths, key=paths.get)
    found = {tuple(labels): score for labels, score in lattice.nbest(constrained, 2000)}
    assert found == pytest.approx(paths, abs=1e-4)
