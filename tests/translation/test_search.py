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
from spacy_classic.translation.settings import SearchSettings

LM = estimate(["a b c a", "b b a", "c a b c", "a c"], NgramSettings(3))
WEIGHTS = np.array([1, -0.3, 1])


def random_options(n, random):
    spans = [
        (a, b) for a in range(n) for b in range(a + 1, n + 1) if b == a + 1 or random.random() < 0.4
    ]
    spans = [span for span in spans for _ in range(random.integers(1, 3))]
    sizes = random.integers(1, 3, len(spans))
    words = random.choice(list("abc"), sizes.sum()).tolist()
    numbers = LM.encode([" ".join(words)])[1:-1]
    firsts = np.int32([0, *sizes.cumsum()])
    return PhraseOptions(np.int32(spans), -random.random((len(spans), 1)), firsts, words, numbers)


def every_translation(options, left, limit, position=0):
    if not left:
        yield "", 0
    for o, (start, end) in enumerate(options.spans.tolist()):
        covered, jump = set(range(start, end)), abs(start - position)
        if covered <= left and jump <= limit and (start == min(left) or end - min(left) <= limit):
            words = " ".join(options.words[options.firsts[o] : options.firsts[o + 1]])
            for rest, score in every_translation(options, left - covered, limit, end):
                yield f"{words} {rest}".strip(), score + options.features[o, 0] + WEIGHTS[1] * jump


@pytest.mark.parametrize(("n", "limit", "seed"), list(product([1, 3, 5], [0, 2, 3, 6], range(3))))
def test_with_no_pruning_the_search_is_exhaustive(n, limit, seed):
    options, best = random_options(n, np.random.default_rng(seed)), {}
    texts, scores = zip(*every_translation(options, set(range(n)), limit), strict=True)
    for text, score in zip(texts, scores + LM.score(texts).log10, strict=True):
        best[text] = max(score, best.get(text, -np.inf))
    for k in (1, 5):
        found = decode(options, LM, WEIGHTS, SearchSettings(100_000, limit), k)
        assert [t.score for t in found] == pytest.approx(sorted(best.values())[::-1][:k], abs=1e-4)
        assert [t.score for t in found] == pytest.approx(
            [best[" ".join(t.words)] for t in found], abs=1e-4
        )


@pytest.mark.parametrize(("n", "beam", "limit"), list(product([9, 64], [1, 3], [1, 4, 64])))
def test_any_beam_covers_each_word_once(n, beam, limit):
    options = random_options(n, np.random.default_rng(0))
    for found in decode(options, LM, WEIGHTS * [1, -3, 1], SearchSettings(beam, limit), 3):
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
