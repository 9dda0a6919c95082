"""The latent grammar's kernels against enumeration, and EM's invariants."""

import math
from collections import Counter
from functools import cache
from itertools import compress

import numpy as np
import pytest

from spacy_classic.constituency import lexicon as lexicon_module
from spacy_classic.constituency import refinement
from spacy_classic.constituency.analysis import Analysis, Phrase
from spacy_classic.constituency.lexicon import TagLexicon, fit_lexicon
from spacy_classic.constituency.refinement import Refinement, find_leaves
from spacy_classic.constituency.skeleton import Skeleton, fit_skeleton
from spacy_classic.constituency.split_merge import SplitMergeTrainer
from trees import random_treebank


def learner(seed):
    treebank = random_treebank(seed, 8)
    tagged = [pair for words, tree in treebank for pair in zip(words, tree.tags, strict=True)]
    lexicon = TagLexicon(fit_lexicon(tagged, lang="xx", rare=5))
    state, forests = fit_skeleton([tree for _, tree in treebank], lexicon.tags)
    skeleton = Skeleton(state, len(lexicon.tags))
    rows = [lexicon.rows(words) for words, _ in treebank]
    return lexicon, skeleton, SplitMergeTrainer(skeleton, lexicon, forests, rows)


def enumerate_derivations(skeleton, blocks, emit, n):
    """Every derivation's probability, summed over states, with its (start, end, rule)s."""
    rules = list(enumerate(skeleton.rules.tolist()))

    @cache
    def top(a, i, j):
        return [
            (blocks[r][:, 0, 0] * v if c < 0 else blocks[r][:, 0] @ v, (*used, (i, j, r)))
            for r, (parent, b, c) in rules
            if parent == a and b < 0
            for v, used in (top if a == skeleton.root else bottom)(a if c < 0 else c, i, j)
        ]

    def bottom(a, i, j):
        if a < skeleton.n_tags:
            return [(emit(i, a), ())] if j == i + 1 else []
        return [
            (np.einsum("xyz,y,z", blocks[r], u, v), (*s, *t, (i, j, r)))
            for r, (parent, b, c) in rules
            if parent == a and b >= 0
            for k in range(i + 1, j)
            for u, s in top(b, i, k)
            for v, t in top(c, k, j)
        ]

    return [(float(v[0]), used) for v, used in top(skeleton.root, 0, n)]


@pytest.mark.parametrize("seed", range(6))
def test_inside_outside_and_n_best_equal_enumeration(seed):
    lexicon, skeleton, trainer = learner(seed)
    counts = trainer.unsplit()
    for _ in range(2):
        counts = trainer.cycle(counts, np.random.default_rng(seed), lambda: None)
    grammar, rows = Refinement(counts, lexicon), lexicon.rows(["a", "new", "b"])
    ratios, sizes = lexicon.state_ratios(counts.words), counts.layout.sizes

    def emit(i, tag):
        state_ratios = ratios[lexicon.contexts[rows[i], tag], : sizes[tag]]
        return lexicon.probabilities[rows[i], tag] * state_ratios.astype(float)

    blocks = list(counts.layout.rule_blocks(grammar.weights))
    found = enumerate_derivations(skeleton, blocks, emit, 3)
    total, expected = sum(p for p, _ in found), Counter()
    for p, used in found:
        expected.update(dict.fromkeys(used, p / total))

    def places(edges):
        return [(*forest.nodes[head, :2].tolist(), rule) for head, rule in edges[:, :2].tolist()]

    forest = skeleton.forest(lexicon.emissions(rows, [""] * 3), [], 0)
    scored, posteriors = grammar.score(forest, find_leaves(forest, rows, lexicon)), Counter()
    for place, p in zip(places(forest.edges), scored.posteriors.tolist(), strict=True):
        posteriors[place] += p
    assert scored.log_probs[0] == pytest.approx(math.log(total), abs=1e-4)
    assert dict(posteriors) == pytest.approx(dict(expected), abs=1e-5)

    log_weights = np.log(skeleton.weights, dtype=float)
    weights = log_weights[forest.edges[:, 1]]
    plain = {frozenset(used): sum(log_weights[r] for *_, r in used) for _, used in found}
    ranked = [(frozenset(places(edges)), score) for edges, score in forest.ranked(weights)]
    assert [score for _, score in ranked] == pytest.approx(sorted(plain.values(), reverse=True))
    assert dict(ranked) == pytest.approx(plain)
    assert plain[frozenset(places(forest.best(weights)[0]))] == pytest.approx(max(plain.values()))
    assert forest.posteriors(weights)[1] == pytest.approx(np.logaddexp.reduce(list(plain.values())))


def test_pruning_keeps_the_edges_whose_posterior_is_high():
    lexicon, skeleton, trainer = learner(0)
    rows, grammar = lexicon.rows("abcab"), Refinement(trainer.unsplit(), lexicon)

    def edges(forest):
        return [(r, *forest.nodes[[h, c], :2].flat) for h, r, _, c in forest.edges.tolist()]

    whole, pruned = (skeleton.forest(lexicon.emissions(rows, [""] * 5), [], t) for t in (0, 0.01))
    posteriors = grammar.score(whole, find_leaves(whole, rows, lexicon)).posteriors
    likely, possible = (set(compress(edges(whole), posteriors > p)) for p in (0.2, 0.0099))
    assert set() < likely <= set(edges(pruned)) <= possible < set(edges(whole))
    kept = whole.select(posteriors > 0.0099)
    assert set() < set(edges(kept)) <= possible
    assert (kept.posteriors(np.zeros(len(kept.edges)))[0] > 0).all()  # it has no dead end


def test_em_never_loses_likelihood_without_smoothing(monkeypatch):
    monkeypatch.setattr(refinement, "SMOOTHING", 0)
    monkeypatch.setattr(lexicon_module, "TAG_SHARE", 0)
    monkeypatch.setattr(lexicon_module, "STATE_SMOOTHING", (1, 1, 1e-9))
    _, skeleton, trainer = learner(1)
    counts, likelihoods = trainer._split(trainer.unsplit(), np.random.default_rng(0)), []
    for _ in range(40):
        counts, likelihood = trainer.em_step(counts)
        likelihoods.append(likelihood)
    assert np.diff(likelihoods).min() > -1e-3
    assert likelihoods[-1] > likelihoods[0] + 5
    uses = np.array([block.sum() for block in counts.layout.rule_blocks(counts.rules)])
    assert uses == pytest.approx(uses.round(), abs=1e-2)
    assert uses[skeleton.rules[:, 0] == skeleton.root].sum() == pytest.approx(8)


def test_every_state_has_a_distribution_over_rules_and_over_words():
    lexicon, skeleton, trainer = learner(2)
    counts = trainer.cycle(trainer.unsplit(), np.random.default_rng(0), lambda: None)
    for matrix in counts.layout.matrices(Refinement(counts, lexicon).weights):
        assert matrix.sum(axis=1) == pytest.approx(1, abs=1e-5)
    words = lexicon.probabilities[:, :, None] * lexicon.state_ratios(counts.words)[lexicon.contexts]
    for tag in range(skeleton.n_tags):
        assert words[:, tag, : counts.layout.sizes[tag]].sum(axis=0) == pytest.approx(1, abs=1e-5)


def test_one_word_is_a_treebank():
    state, _ = fit_skeleton([Analysis(["T"], [Phrase(0, 1, "P")])], ["T"])
    forest = Skeleton(state, 1).forest(np.ones((2, 1), np.float32), [], 0)
    assert len(forest.edges) == 0
