"""The transition systems, their oracles and the searches, with a poor model in place of a good."""

from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import arrays
from spacy_classic.dependency._machine import Machine
from spacy_classic.dependency.crossing import Lowering, lifted, projectivize
from spacy_classic.dependency.linear import LinearParser, ParserSettings, fit_parser
from spacy_classic.dependency.systems import SYSTEMS, Arcs

systems = pytest.mark.parametrize("system", SYSTEMS)
beams = pytest.mark.parametrize("beam", [1, 4])
randoms = st.integers(0, 10_000).map(np.random.default_rng)
cases = given(random=randoms, n=st.integers(1, 14))


def labelled(random, heads):
    return Arcs(
        heads, np.where(heads == np.arange(len(heads)), -1, random.integers(3, size=len(heads)))
    )


def projective_tree(random, n):
    """The root is its own head."""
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
    return labelled(random, heads)


def any_tree(random, n):
    order, heads = random.permutation(n), np.empty(n, int)
    heads[order] = [order[random.integers(max(i, 1))] for i in range(n)]
    return labelled(random, heads)


def random_words(random, n):
    return arrays(" ".join(random.choice(list("abcdef"), n)))


def fitted(words, tree, **settings):
    settings = ParserSettings(templates=["word[s1] word[s0] word[b0]", "word[s0]"], **settings)
    return LinearParser(fit_parser(words, tree, list("xyz"), settings, lang="xx", seed=0, title=""))


@cache
def parser(system):
    random = np.random.default_rng(0)
    return fitted(random_words(random, 300), projective_tree(random, 300), system=system, epochs=2)


def parse(system, random, given, beam):
    return parser(system).parse(random_words(random, len(given.heads)), given, beam).trees[0]


def is_tree(heads):
    roots = np.flatnonzero(heads == np.arange(len(heads)))
    for _ in range(5):
        heads = heads[heads]
    return len(roots) == 1 and (heads == roots[0]).all()


def is_projective_tree(heads):
    arcs = [sorted([i, len(heads) if i == head else head]) for i, head in enumerate(heads)]
    return is_tree(heads) and not any(a < c < b < d for a, b in arcs for c, d in arcs)


class Walk:
    """Steps through one sentence by moves."""

    def __init__(self, system, gold):
        self.n = len(gold.heads)
        self.machine = Machine(*parser(system).arguments(np.array([0, self.n]), gold))
        self.actions = {move: i for i, (move, _) in enumerate(parser(system).actions)}

    def states(self, moves):
        return self.machine.replay([self.actions[move] for move in moves])

    def costs(self, moves):
        return self.states(moves)[-1][-1]

    def heads(self, moves, *, ending=True):
        """Without the `ending`, the arcs that are made once the buffer is empty are to no word."""
        heads, states = np.arange(self.n), self.states(moves)
        for (_, b0, _, _), (_, _, (child, head), _) in pairwise(states):
            if child:
                heads[child - 1] = head - 1 if ending or b0 <= self.n else -1
        return heads


@systems
@cases
def test_any_sequence_of_legal_moves_ends_in_one_tree(system, random, n):
    walk, moves = Walk(system, Arcs.unknown(n)), []
    while legal := list(walk.costs(moves)):
        moves.append(random.choice(legal))
    assert len(moves) == 2 * n - 1
    assert is_projective_tree(walk.heads(moves))


@pytest.mark.parametrize("system", ["arc-eager", "arc-hybrid"])
@given(random=randoms, n=st.integers(1, 5))
def test_a_dynamic_oracles_costs_equal_brute_force(system, random, n):
    gold = projective_tree(random, n)
    walk = Walk(system, gold)

    def least_loss(moves):
        losses = {move: least_loss([*moves, move]) for move in walk.costs(moves)}
        if not losses:  # arc-eager's ending only makes a tree of what is left
            return (walk.heads(moves, ending=system != "arc-eager") != gold.heads).sum()
        least = min(losses.values())
        assert walk.costs(moves) == {move: loss - least for move, loss in losses.items()}, moves
        return least

    assert least_loss([]) == 0


@systems
@pytest.mark.parametrize("n", range(1, 6))
def test_the_oracle_rebuilds_every_projective_tree(system, n):
    random = np.random.default_rng(0)
    trees = list(filter(is_projective_tree, map(np.array, product(range(n), repeat=n))))
    assert len(trees) == [1, 2, 7, 30, 143][n - 1]
    for tree in (labelled(random, heads) for heads in trees):
        np.testing.assert_array_equal(parse(system, random, tree, 1), tree)


@systems
@beams
@cases
def test_the_oracle_keeps_any_part_of_a_tree(system, beam, random, n):
    for share in np.linspace(0, 1, 20):
        tree, known = projective_tree(random, n), random.random(n) < share
        parsed = parse(system, random, Arcs(*np.where(known, tree, -1)), beam)
        assert is_projective_tree(parsed.heads)
        np.testing.assert_array_equal(np.array(parsed)[:, known], np.array(tree)[:, known])


@systems
@beams
@cases
def test_arcs_out_of_reach_still_end_in_one_tree(system, beam, random, n):
    anything = Arcs(random.integers(n, size=n), np.zeros(n, int))
    assert is_projective_tree(parse(system, random, anything, beam).heads)


@systems
def test_a_wide_enough_beam_holds_every_tree_in_order(system):
    parses = parser(system).parse(arrays("a b c"), Arcs.unknown(3), 1000, k=1000, spread=np.inf)
    found = np.isfinite(parses.scores[:, 0])
    assert (np.diff(parses.scores[found, 0]) <= 0).all()
    trees = {np.array(tree).tobytes() for tree in parses.trees[: found.sum()]}
    assert len(trees) == 7 * 3 * 3


def test_a_locally_trained_beam_is_a_distribution():
    random = np.random.default_rng(0)
    model = fitted(random_words(random, 99), projective_tree(random, 99), beam_epochs=0)
    scores = model.parse(arrays("a b c"), Arcs.unknown(3), 1000, k=1000, spread=np.inf).scores
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-4)


@systems
@pytest.mark.parametrize("algorithm", ["sgd", "perceptron"])
def test_it_learns_a_tree_with_a_crossing_arc(system, algorithm):
    words, tree = (
        arrays("a b c d e f"),
        Arcs(np.array([1, 2, 2, 2, 1, 4]), np.array([0, 1, -1, 2, 0, 2])),
    )
    model = fitted(words, tree, system=system, algorithm=algorithm, l1=0, prune=0)
    for beam in (1, 8):
        np.testing.assert_array_equal(model.parse(words, Arcs.unknown(6), beam).trees[0], tree)


@cases
def test_lifting_makes_a_projective_tree_and_lowering_a_tree(random, n):
    tree, offsets = any_tree(random, n), np.array([0, n])
    assert (lifted(tree.heads) == tree.heads).all() == is_projective_tree(tree.heads)
    flat, names = projectivize(tree, list("xyz"), offsets)
    assert is_projective_tree(flat.heads)
    lowered = Lowering(names)(flat, offsets, np.zeros(n, bool))
    assert is_tree(lowered.heads)
    np.testing.assert_array_equal(lowered.relations, tree.relations)
    assert (Lowering(names)(flat, offsets, np.ones(n, bool)).heads == flat.heads).all()
