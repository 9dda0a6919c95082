"""The transition system and its oracle, with random weights in place of a model."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from helpers import arrays
from spacy_classic.dependency.greedy import Arcs, GreedyParser, ParserSettings, fit_parser


def random_tree(random, n):
    """Projective, with the root as its own head."""
    heads = np.empty(n, int)

    def grow(start, end, head):
        while start < end:
            cut = end if head is None else random.integers(start, end) + 1
            word = random.integers(start, cut)
            heads[word] = word if head is None else head
            grow(start, word, word)
            grow(word + 1, cut, word)
            start = cut

    grow(0, n, None)
    return Arcs(heads, np.where(heads == np.arange(n), -1, random.integers(3, size=n)))


def random_words(random, n):
    return arrays(" ".join(random.choice(list("abcdef"), n)))


def fitted(words, tree, **settings):
    settings = ParserSettings(templates=["word[s1] word[s0] word[b0]", "word[s0]"], **settings)
    return GreedyParser(fit_parser(words, tree, list("xyz"), settings, lang="xx", seed=0, title=""))


_random = np.random.default_rng(0)
PARSER = fitted(random_words(_random, 300), random_tree(_random, 300))
cases = given(st.integers(0, 10_000).map(np.random.default_rng), st.integers(1, 14))


def assert_projective_tree(heads):
    (root,) = np.flatnonzero(heads == np.arange(len(heads)))
    arcs = [sorted(arc) for arc in enumerate(heads)] + [[root, len(heads)]]
    assert not any(a < c < b < d for a, b in arcs for c, d in arcs)
    for _ in range(4):
        heads = heads[heads]
    assert (heads == root).all()


@cases
def test_any_sentence_gets_one_tree(random, n):
    unknown = np.full(n, -1)
    assert_projective_tree(PARSER.parse(random_words(random, n), Arcs(unknown, unknown)).heads)


@cases
def test_the_oracle_rebuilds_every_projective_tree(random, n):
    tree = random_tree(random, n)
    np.testing.assert_array_equal(PARSER.parse(random_words(random, n), tree), tree)


@cases
def test_the_oracle_keeps_any_part_of_a_tree(random, n):
    for _ in range(20):
        tree, known = random_tree(random, n), random.random(n) < 0.5
        parsed = PARSER.parse(random_words(random, n), Arcs(*np.where(known, tree, -1)))
        assert_projective_tree(parsed.heads)
        np.testing.assert_array_equal(np.array(parsed)[:, known], np.array(tree)[:, known])


@cases
def test_arcs_out_of_reach_still_end_in_one_tree(random, n):
    anything = Arcs(random.integers(n, size=n), np.zeros(n, int))
    assert_projective_tree(PARSER.parse(random_words(random, n), anything).heads)


def test_both_algorithms_learn_a_tree():
    words, tree = arrays("a b c d e f g h"), random_tree(np.random.default_rng(1), 8)
    for algorithm in ("sgd", "perceptron"):
        parser = fitted(words, tree, algorithm=algorithm, epochs=40, l1=0, prune=0)
        np.testing.assert_array_equal(parser.parse(words, Arcs(*np.full((2, 8), -1))), tree)
