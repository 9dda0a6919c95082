from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import corpus_bleu

from spacy_classic.lm import NgramSettings, estimate
from spacy_classic.translation.bleu import BleuReference, bleu
from spacy_classic.translation.decoder import PhraseOptions, decode
from spacy_classic.translation.extraction import extract
from spacy_classic.translation.reordering import find_orientations, orientation_scores
from spacy_classic.translation.risk import ExpectedBleu
from spacy_classic.translation.settings import SearchSettings

LM = estimate(["a b c a", "b b a", "c a b c", "a c"], NgramSettings(3))
WEIGHTS = np.array([1, -0.3, 1, 0.5, 0.7, 0.2, 0.4, -0.3, 0.9])


def random_options(n, random, reorders=True):
    spans = [
        (a, b) for a in range(n) for b in range(a + 1, n + 1) if b == a + 1 or random.random() < 0.4
    ]
    spans = [span for span in spans for _ in range(random.integers(1, 3))]
    sizes = random.integers(1, 3, len(spans))
    words = random.choice(list("abc"), sizes.sum()).tolist()
    numbers = LM.encode([" ".join(words)])[1:-1]
    firsts = np.int32([0, *sizes.cumsum()])
    features = -random.random((len(spans), 1))
    reordering = -2 * random.random((len(spans), 6)) if reorders else None
    return PhraseOptions(np.int32(spans), features, firsts, words, numbers, reordering)


def turn_score(options, first, second):
    """Of two options that follow each other. None is the start or the end of the sentence."""
    if options.reordering is None:
        return 0
    n = options.spans.max()
    a, b = (-1, 0) if first is None else options.spans[first]
    c, d = (n, n + 1) if second is None else options.spans[second]
    kind = 0 if b == c else 1 if d == a else 2
    taken = [(second, kind), (first, 3 + kind)]
    return sum(WEIGHTS[3 + i] * options.reordering[o, i] for o, i in taken if o is not None)


def every_translation(options, left, limit, position=0, last=None):
    if not left:
        yield "", turn_score(options, last, None)
    for o, (start, end) in enumerate(options.spans.tolist()):
        covered, jump = set(range(start, end)), abs(start - position)
        if covered <= left and jump <= limit and (start == min(left) or end - min(left) <= limit):
            words = " ".join(options.words[options.firsts[o] : options.firsts[o + 1]])
            step = options.features[o, 0] + WEIGHTS[1] * jump + turn_score(options, last, o)
            for rest, score in every_translation(options, left - covered, limit, end, o):
                yield f"{words} {rest}".strip(), score + step


@pytest.mark.parametrize(("n", "limit", "seed"), list(product([1, 3, 5], [0, 2, 3, 6], range(3))))
def test_with_no_pruning_the_search_is_exhaustive(n, limit, seed):
    options, best = random_options(n, np.random.default_rng(seed), seed > 0), {}
    texts, scores = zip(*every_translation(options, set(range(n)), limit), strict=True)
    for text, score in zip(texts, scores + LM.score(texts).log10, strict=True):
        best[text] = max(score, best.get(text, -np.inf))
    for k in (1, 5):
        found = decode(options, LM, WEIGHTS[: 9 if seed else 3], SearchSettings(100_000, limit), k)
        assert [t.score for t in found] == pytest.approx(sorted(best.values())[::-1][:k], abs=1e-4)
        assert [t.score for t in found] == pytest.approx(
            [best[" ".join(t.words)] for t in found], abs=1e-4
        )


@pytest.mark.parametrize(("n", "beam", "limit"), list(product([9, 64], [1, 3], [1, 4, 64])))
def test_any_beam_covers_each_word_once(n, beam, limit):
    options = random_options(n, np.random.default_rng(0))
    for found in decode(options, LM, WEIGHTS * [1, -3, *[1] * 7], SearchSettings(beam, limit), 3):
        assert sorted(i for a, b, _ in found.phrases for i in range(a, b)) == list(range(n))


@settings(deadline=None)
@given(st.sets(st.tuples(st.integers(1, 5), st.integers(1, 4)), max_size=7), st.integers(1, 6))
def test_extraction_follows_its_definition(links, longest):
    sides = (np.array([0, *[1] * n, 0]) for n in (5, 4))
    found = extract(*sides, np.array(sorted(links), int).reshape(-1, 2), longest)
    expected = []
    for i, m, j, n in product(range(1, 6), range(1, longest + 1), repeat=2):
        inside = [(i <= a < i + m, j <= b < j + n) for a, b in links]
        if i + m <= 6 and j + n <= 5 and (True, True) in inside and all(a == b for a, b in inside):
            expected.append([i, m, j, n])
    assert sorted(found.tolist()) == expected


@given(st.lists(st.tuples(*[st.lists(st.sampled_from("ab"), max_size=9)] * 2), min_size=1))
def test_bleu_is_sacrebleus(pairs):
    found, right = ([" ".join(words) for words in side] for side in zip(*pairs, strict=True))
    theirs = corpus_bleu(found, [right], smooth_method="none", tokenize="none").score
    counts = np.sum([BleuReference(b).counts(a) for a, b in pairs], axis=0)
    assert 100 * bleu(counts) == pytest.approx(theirs)


@settings(deadline=None, max_examples=50)
@given(st.sets(st.tuples(st.integers(1, 5), st.integers(1, 4)), max_size=7))
def test_orientations_follow_their_definition(links):
    sides = [np.array([0, *[1] * n, 0]) for n in (5, 4)]
    extracted = extract(*sides, np.array(sorted(links), int).reshape(-1, 2), 3)
    found = find_orientations(*sides, extracted)
    blocks = [(i, i + m, j, j + n) for i, m, j, n in extracted.tolist()]
    others = [*blocks, (0, 1, 0, 1), (6, 7, 5, 6)]
    for (start, end, place, stop), orientations in zip(blocks, found.tolist(), strict=True):
        before = [0 if b == start else 1 if a == end else 2 for a, b, _, d in others if d == place]
        after = [0 if a == end else 1 if b == start else 2 for a, b, c, _ in others if c == stop]
        assert orientations == [min(before, default=2), min(after, default=2)]
    pairs = np.arange(len(found))
    scores = orientation_scores(found, pairs, pairs // 2, pairs % 2, pairs)
    assert (10 ** scores.astype(float)).reshape(-1, 3).sum(axis=1) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("length", [5, 6, 8])
def test_the_gradient_of_expected_bleu(length):
    random = np.random.default_rng(0)
    reference = BleuReference(random.choice(list("ab"), length).tolist())
    pools = [[random.choice(list("ab"), 5 + i % 3) for i in range(n)] for n in (1, 4, 7)]
    counts = [np.array([reference.counts(words.tolist()) for words in pool]) for pool in pools]
    objective = ExpectedBleu([random.normal(size=(len(pool), 3)) for pool in pools], counts)
    weights = random.normal(size=3)
    steps = [objective(weights + h)[0] - objective(weights - h)[0] for h in 1e-6 * np.eye(3)]
    assert objective(weights)[1] == pytest.approx(np.array(steps) / 2e-6, abs=1e-6)
    assert objective(objective.best_weights(weights))[0] >= objective(weights)[0]
