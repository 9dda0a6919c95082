"""The alignment models against the textbook and against enumeration."""

import math
import random
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise, product
from zlib import crc32

import numpy as np
import pytest
from scipy.special import digamma

from spacy_classic.alignment import (
    AlignerSettings,
    AlignmentModel,
    Bitext,
    bitext,
    fit_aligner,
    prefixes,
)
from spacy_classic.alignment._hmm import hmm_posteriors
from spacy_classic.alignment.decoding import symmetrize
from spacy_classic.formats.parallel import split_words
from spacy_classic.io.parallel import on_threads

PLAIN = AlignerSettings(
    agreement=False, prefixes=[], smoothing=0, spelling=0, prune=0, jump_words=0, iterations=4
)


def random_pairs(seed, n=40):
    """The target is the source in capitals, with some words lost, added and swapped."""
    rng, pairs = random.Random(seed), []
    for _ in range(n):
        source = rng.choices("abcdefgh", k=rng.randint(1, 5))
        target = [w.upper() for w in source if rng.random() > 0.1] + ["X"] * rng.randint(0, 1)
        if rng.random() < 0.3:
            target[:2] = target[1::-1]
        pairs.append((source, target or ["X"]))
    return pairs


def textbook(pairs, models, settings):
    """Return the posteriors of each pair, by EM over dicts."""
    t, q = defaultdict(lambda: 1.0), {}

    def prior(model, i, j, n, m):
        if model != "diagonal":
            return q.get((i, j, n, m), 1 / (n + 1))
        near = [math.exp(-settings.tension * abs(k / n - j / m)) for k in range(1, n + 1)]
        return (1 - settings.null) * near[i - 1] / sum(near) if i else settings.null

    def posteriors(model, source, target):
        for j, f in enumerate(target, 1):
            given = list(enumerate([None, *source]))
            p = [prior(model, i, j, len(source), len(target)) * t[e, f] for i, e in given]
            yield from ((i, j, e, f, p[i] / sum(p)) for i, e in given)

    for model in (model for model in models for _ in range(settings.iterations)):
        words, places, totals = defaultdict(float), defaultdict(float), defaultdict(float)
        for source, target in pairs:
            for i, j, e, f, p in posteriors(model, source, target):
                words[e, f] += p
                places[i, j, len(source), len(target)] += p
        for (e, _), count in words.items():
            totals[e] += count + settings.sparsity
        for key, count in places.items():
            totals[key[1:]] += count
        weigh = (lambda count: math.exp(digamma(count))) if settings.sparsity else float
        t = {(e, f): weigh(c + settings.sparsity) / weigh(totals[e]) for (e, f), c in words.items()}
        if model == "model2":
            q = {key: count / totals[key[1:]] for key, count in places.items()}
    results = [np.zeros((len(source) + 1, len(target) + 1)) for source, target in pairs]
    for result, pair in zip(results, pairs, strict=True):
        for i, j, _, _, p in posteriors(models[-1], *pair):
            result[i, j] = p
    return [result[1:, 1:] for result in results]


@pytest.mark.parametrize("direction", ["forward", "reverse"])
@pytest.mark.parametrize(
    ("models", "sparsity"),
    [(["model1"], 0), (["model1", "model2"], 0), (["diagonal"], 0), (["diagonal"], 0.5)],
)
def test_models_1_and_2_equal_the_textbook(models, sparsity, direction):
    pairs, flip = random_pairs(0), direction == "reverse"
    settings = replace(PLAIN, models=models, direction=direction, sparsity=sparsity)
    model = AlignmentModel(fit_aligner(Bitext(pairs), settings))
    expected = textbook([pair[::-1] if flip else pair for pair in pairs], models, settings)
    for pair, links in zip(pairs, expected, strict=True):
        assert model.marginals(*pair) == pytest.approx(links.T if flip else links, abs=1e-4)


@pytest.mark.parametrize("model", ["model1", "model2", "diagonal", "hmm"])
def test_plain_em_never_loses_likelihood(model):
    settings = replace(PLAIN, models=[model], iterations=20, fit_tension=True)
    likelihoods = fit_aligner(Bitext(random_pairs(1)), settings)["likelihoods"]
    assert np.diff(likelihoods, axis=0).min() > -1e-3
    assert (likelihoods[-1] > likelihoods[0] + 20).all()


@pytest.mark.parametrize(("n", "m"), [(1, 1), (3, 4), (6, 2), (12, 3), (22, 2)])
@pytest.mark.parametrize("direction", [0, 1])
def test_the_hmm_equals_enumeration(n, m, direction):
    rng, null = np.random.default_rng(n), 0.2
    t, weights = rng.random((n + 1, m + 1)), rng.random((3, 17)) + 0.05
    classes = rng.integers(3, size=n + 1, dtype=np.int32)

    def tap(i, k):
        return classes[i], k - i + 7 if -7 <= k - i <= 8 else 16

    total, links, jumps = 0, np.zeros_like(t), np.zeros_like(weights)
    for alignment in product(range(n + 1), repeat=m):
        p, state, taps = 1, 0, []
        for j, k in enumerate([*alignment, n + 1], 1):
            if j <= m:
                p *= t[k, j] * (1 - null if k else null)
            if k:
                p *= weights[tap(state, k)] / sum(weights[tap(state, x)] for x in range(1, n + 2))
                taps.append(tap(state, k))
                state = k
        total += p
        links[alignment, range(1, m + 1)] += p
        np.add.at(jumps, tuple(zip(*taps, strict=True)), p)

    cells = np.ascontiguousarray(t.T if direction else t, np.float32)
    starts = np.array([[0, 0, 0], [*cells.shape, cells.size]])
    likelihood, (counts, _) = hmm_posteriors(
        cells.ravel(), starts, direction, null, classes, weights
    )
    assert likelihood == pytest.approx(math.log(total), abs=1e-4)
    assert (cells.T if direction else cells) == pytest.approx(links / total, abs=1e-5)
    assert counts == pytest.approx(jumps / total, abs=1e-5)


def test_lines_give_the_same_bitext_as_their_words(monkeypatch):
    monkeypatch.setattr(bitext, "BLOCK_PAIRS", 2)
    monkeypatch.setattr(bitext, "MAX_LENGTH", 3)
    lines = [
        ("", "x"),
        (" \t", "y"),
        (" a\tb\r  a ", "é\xa0é"),
        ("lost", " "),
        ("c d e f g h i", "z"),
    ]
    lines += [("a_long_word a_long_work a_long_word", "1 2 3 4 5")]
    text = Bitext.from_lines(lines)
    expected = Bitext([(split_words(a), split_words(b)) for a, b in lines])
    np.testing.assert_equal(vars(text), vars(expected))
    pieces = [
        [" ".join(words[id] for id in ids[a:b]) for a, b in pairwise(text.whole.starts[:, side])]
        for side, (words, ids) in enumerate(zip(text.words, text.whole.sides, strict=True))
    ]
    assert pieces[0][:4] == [" a b\r a", " c d", " e f", " g h i"]
    assert pieces[1] == [" é\xa0é", " z", " z", " z", " 1 2", " 3 4 5"]
    assert text.whole.places[2:].tolist() == [[4, 2, 0], [4, 4, 0], [5, 0, 0], [5, 1, 2]]
    assert (text.n_pairs, text.n_long, Bitext.from_lines([]).n_pairs) == (6, 2, 0)


def test_letter_pairs_are_hashed_as_saved_models_expect():
    spelled = {"": "", "Philosophy": "^filosofi$", "é": "^e$", "h": "^h$"}
    expected = [
        sum({1 << crc32((a + b).encode()) % 64 for a, b in pairwise(text)})
        for text in spelled.values()
    ]
    assert prefixes._letter_pairs(list(spelled)).tolist() == expected
    assert not len(prefixes._letter_pairs([]))


def test_threads_change_nothing_and_shards_only_the_rounding(monkeypatch):
    text = Bitext([([], []), *random_pairs(2, 300), (["a"], [])])

    def results(threads):
        model = AlignmentModel(
            fit_aligner(text, AlignerSettings(), mapper=on_threads(threads), per_task=threads)
        )
        parts = list(model.align(text, model.decoding, on_threads(threads), threads))
        scores = np.concatenate([part.scores for part in parts])[1:-1].tolist()
        return b"".join(part.pharaoh() for part in parts), scores

    whole = results(1)
    monkeypatch.setattr(bitext, "SHARD_CELLS", 200)
    assert len(list(text.shards())) > 20
    assert results(3) == (sharded := results(1))
    assert sharded[0] == whole[0]
    assert sharded[0].count(b"\n") == 302
    assert sharded[1] == pytest.approx(whole[1], rel=1e-3)


@pytest.mark.parametrize(
    ("method", "added"),
    [
        ("intersection", set()),
        ("grow-diag", {(1, 1), (1, 2)}),
        ("grow-diag-final-and", {(1, 1), (1, 2), (4, 5)}),
        ("grow-diag-final", {(1, 1), (1, 2), (4, 5), (0, 4)}),
        ("union", {(1, 1), (1, 2), (4, 5), (0, 4), (2, 1)}),
    ],
)
def test_symmetrisation(method, added):
    both = {(0, 0), (2, 3)}
    marks = np.zeros((2, 6, 7), bool)
    for grid, links in zip(marks, [{(1, 1), (1, 2), (0, 4)}, {(4, 5), (2, 1)}], strict=True):
        grid[tuple(np.array(list(both | links)).T + 1)] = True
    joined = symmetrize(*marks.reshape(2, -1), np.array([[0, 0, 0], [6, 7, 42]]), method)
    assert set(map(tuple, (np.argwhere(joined.reshape(6, 7)) - 1).tolist())) == both | added
