import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import STORY, asset
from spacy_classic import ClassicError
from spacy_classic.lm import NgramSettings, estimate, perplexity
from spacy_classic.lm.interpolation import fit_weights
from spacy_classic.lm.settings import SMOOTHING

LINES = st.lists(st.sampled_from(["a", "b", "c", "d", "<unk>"]), max_size=8).map(" ".join)
TEXT = ["a b", "a b", "a c", "b"]


def p(model, start, word):
    return dict(model.next_words(start, 100)).get(word, 0)


@pytest.mark.parametrize("smoothing", SMOOTHING)
@settings(deadline=None, max_examples=60)
@given(st.lists(LINES, max_size=40), LINES, st.integers(1, 5), st.integers(0, 2), st.integers(1, 3))
def test_every_distribution_sums_to_one(smoothing, lines, start, order, prune, min_count):
    model = estimate(
        ["a a a", *lines], NgramSettings(order, smoothing, prune=prune, min_count=min_count)
    )
    text = model.encode([f"{start} new {start}"])
    for i, log10 in enumerate(model.log10_probs(text)[1:], 1):
        distribution = model.distribution(text[:i])
        assert distribution.sum() == pytest.approx(1, abs=1e-5)
        assert distribution[text[i]] == pytest.approx(10 ** float(log10), rel=1e-4)
        assert smoothing == "mle" or distribution[text[i]] > 0


def test_a_sentence_may_be_a_list_of_words():
    lines, settings = [*TEXT, "a <UNK>", ""], NgramSettings(3, "interpolation")
    lists = [line.split() for line in lines]
    model, same = (estimate(iter(text), settings, held_out=text[:2]) for text in (lines, lists))
    assert same.score(lists).log10.tolist() == model.score(lines).log10.tolist()
    assert same.next_words(("a",)) == model.next_words("a")
    for wrong, fault in [([["a", 1]], "holds 1"), ([None], "is None"), ([b"a"], "is b'a'")]:
        with pytest.raises(ClassicError, match=f"A sentence is .* but this {fault}"):
            estimate(wrong)


def test_maximum_likelihood_and_add_k():
    mle = estimate(TEXT, NgramSettings(3, "mle"))
    assert [p(mle, "", "a"), p(mle, "a", "b"), p(mle, "a", "a")] == pytest.approx([3 / 4, 2 / 3, 0])
    added = estimate(TEXT, NgramSettings(3, "add-k", k=0.5))  # a, b, c, </s> and <unk>
    expected = [3.5 / 6.5, 2.5 / 5.5, 0.5 / 5.5, 1 / 5]
    pairs = [("", "a"), ("a", "b"), ("a", "a"), ("c b", "a")]
    assert [p(added, *pair) for pair in pairs] == pytest.approx(expected)


def test_katz_gives_the_discount_to_unseen_words_alone():
    model = estimate(TEXT, NgramSettings(2, "katz", discount=0.5))
    assert [p(model, "a", "b"), p(model, "a", "c")] == pytest.approx([1.5 / 3, 0.5 / 3])


def test_interpolation_trusts_the_contexts_that_predict():
    random = np.random.default_rng(0)
    noise = [np.int32([1, *random.integers(3, 23, 2000), 2]) for _ in range(2)]
    cycle = np.int32([1, *np.arange(2000) % 20 + 3, 2])
    assert fit_weights(*noise, 23, 2)[1, 7] < 0.2
    assert fit_weights(cycle, cycle, 23, 2)[1, 7] > 0.95


def test_unknown_words(tmp_path):
    (tmp_path / "words").write_bytes(b"\xef\xbb\xbfa\r\n\r\nb\r\nunused\r\n")
    for limit in ({"min_count": 2}, {"vocabulary": str(tmp_path / "words")}):
        scores = estimate(TEXT, NgramSettings(**limit)).score(["a c", "a zebra", "a <unk>", "a b"])
        assert scores.unknown.tolist() == [1, 1, 1, 0]
        assert len(set(scores.log10[:3])) == 1


def test_sentence_marks_are_skipped():
    plain, marked = estimate(TEXT), estimate(f"<s> {line} </s>" for line in TEXT)
    assert np.array_equal(plain.score(["a b", ""]), marked.score(["<s> a </s> b", "</s>"]))


def test_samples_follow_the_seed_and_the_model():
    model = estimate(TEXT, NgramSettings(3, "mle"))
    samples = [" ".join(model.sample(seed=seed)) for seed in range(200)]
    assert set(samples) == set(TEXT)
    assert 80 < samples.count("a b") < 120
    assert samples[:5] == [" ".join(model.sample(seed=seed)) for seed in range(5)]


@pytest.mark.parametrize("lines", [[], ["", " ", "<s> </s>"]])
def test_an_empty_text_is_an_error(lines):
    with pytest.raises(ClassicError, match="no words"):
        estimate(lines)


def test_an_endless_text_is_refused():
    with pytest.raises(ClassicError, match="--prune 1"):
        estimate(iter(lambda: STORY, None), NgramSettings(memory=0.001))


def test_wikitext_gives_kenlms_figures():
    train, test = (
        asset(f"wikitext-2/wiki.{split}.tokens").read_text("utf-8").replace("<unk>", "UNKNOWN")
        for split in ("train", "test")
    )
    model = estimate(train.split("\n")[:-1])
    assert model.counts == [33_280, 619_592, 1_398_959, 1_794_725, 1_914_265]
    log10, tokens, _ = np.sum(model.score(test.split("\n")[:-1]), axis=1)
    assert perplexity(log10, tokens) == pytest.approx(220.14, abs=0.01)


def test_sentences_may_be_any_iterable_but_a_string():
    model = estimate(iter(TEXT))
    assert np.array_equal(model.score(iter(TEXT)), model.score(TEXT))
    for call in (estimate, model.score):
        with pytest.raises(ClassicError, match="not one string"):
            call("a b")


def test_too_much_text_for_unigrams_gets_no_advice_to_prune():
    with pytest.raises(ClassicError, match=r"GB\. Give less text, or raise --memory"):
        estimate(["a b c"] * 10, NgramSettings(order=1, memory=1e-6))


def test_the_order_has_a_limit():
    with pytest.raises(ClassicError, match="at most 1,000"):
        NgramSettings(order=1001)
