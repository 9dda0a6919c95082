"""N-grams, naive Bayes and the IBM models, against counting in plain Python and scikit-learn."""

from collections import Counter, defaultdict
from math import log

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from helpers import blank
from spacy_classic import ClassicError
from spacy_classic.classroom import IBMModel1, IBMModel2, NaiveBayes, Ngrams

PAIRS = [("a b", "x y"), ("a c c", "z x"), ("B a", "w x"), ("b", "y y"), ("c a", "z x x")]
TEXTS = [("a b a", 0), ("b c", 1), ("c c d", 1), ("", 2), ("a d", 2), ("A", 0)]


def em(schedule, null):
    """Yield t and q after each round, and the log likelihood before it."""
    pairs = [(["NULL"] * null + e.split(), f.split()) for e, f in PAIRS]
    t, q = defaultdict(lambda: 1 / 4), {}
    for learns_q in schedule:
        links, places, likelihood = defaultdict(Counter), defaultdict(Counter), 0
        for source, target in pairs:
            for j, f in enumerate(target, 1):
                key = f"j={j}, l={len(source) - null}, m={len(target)}"
                words = {f"i={i}": e for i, e in enumerate(source, 1 - null)}
                p = {i: q.get((key, i), 1 / len(source)) * t[e, f] for i, e in words.items()}
                likelihood += log(total := sum(p.values()))
                for i, e in words.items():
                    links[e][f] += p[i] / total
                    places[key][i] += p[i] / total
        t, new_q = (
            {(a, b): n / row.total() for a, row in counts.items() for b, n in row.items()}
            for counts in (links, places)
        )
        q = new_q if learns_q else q
        yield t, q, likelihood


@pytest.mark.parametrize("null", [False, True])
@pytest.mark.parametrize("before", [None, 0, 2])
def test_each_round_of_the_ibm_models(before, null):
    if before is None:
        model, schedule = IBMModel1.train(PAIRS, 4, null=null), [False] * 5
    else:
        model = IBMModel2.train(PAIRS, 4, model1_rounds=before, null=null)
        schedule = [False] * before + [True] * 5
    expected = list(em(schedule, null))[-5:]
    assert list(model.rounds) == [1, 2, 3, 4]
    for number, found in model.rounds.items():
        t, q, _ = expected[number - 1]
        assert {cell: found.t[cell] for cell in t} == pytest.approx(t, abs=1e-5)
        assert {cell: found.q[cell] for cell in q} == pytest.approx(q, abs=1e-5)
        assert found.t.values.sum(axis=1) == pytest.approx(1)
        likelihoods = model.rounds.log_likelihoods[number], sum(found.log_prob(*p) for p in PAIRS)
        assert likelihoods == pytest.approx([expected[number][2]] * 2, 1e-5)
    assert model.marginals("a b", ["x", "y"]).values.sum(axis=0) == pytest.approx(1, 1e-5)


def test_the_aligner_takes_an_ibm_model(tmp_path):
    model = IBMModel1.train(PAIRS, null=False)
    model.save(tmp_path / "model")
    aligner = blank("classic_aligner").get_pipe("classic_aligner").load(tmp_path / "model")
    assert model.align("b a", "x y").links == [(0, 1), (1, 0)]
    assert aligner.log_prob("b a", "x y") == model.log_prob("b a", "x y")


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_tables_of_ngrams(order):
    sentences, counts = [text.split() for text, _ in TEXTS], defaultdict(Counter)
    for words in (["<s>", *words, "</s>"] for words in sentences):
        for t in range(1, len(words)):
            counts[" ".join(words[max(0, t + 1 - order) : t])][words[t]] += 1
    model, added = Ngrams.train(sentences, order), Ngrams.train(sentences, order, "add-k", k=0.5)
    assert sorted(model.counts.rows) == sorted(counts)
    for history, row in counts.items():
        for word in model.counts.columns:
            cell, n, total = (history, word), row[word], row.total()
            assert model.counts[cell] == n
            assert model.probabilities[cell] == pytest.approx(n / total, 1e-5)
            assert added.probabilities[cell] == pytest.approx((n + 0.5) / (total + 3.5), 1e-5)
    assert added.factors("a new")[-1, "product"] == pytest.approx(added.probability(["a", "new"]))
    assert model.next_words("a") == model.model.next_words("a")
    assert model.probability(model.sample(seed=1)) > 0


@pytest.mark.parametrize("binary", [False, True])
def test_naive_bayes_is_that_of_scikit_learn(binary):
    texts, labels = zip(*TEXTS, strict=True)
    counter = CountVectorizer(analyzer=str.split, binary=binary)
    theirs = MultinomialNB(alpha=0.5).fit(counter.fit_transform(texts), labels)
    ours = NaiveBayes.train(TEXTS, smoothing=0.5, binary=binary)
    for text in ["c a c c new", "A d A", "b"]:
        p = theirs.predict_proba(counter.transform([text]))[0].tolist()
        assert ours.marginals(text.split()) == pytest.approx(dict(enumerate(p)))
        assert ours.factors(text).values[-1] == pytest.approx(p)
        assert ours.log_prob(text) == pytest.approx(log(max(p)))
        assert ours.explain(text).margin == pytest.approx(log(max(p) / sorted(p)[-2]))


def test_naive_bayes_without_smoothing():
    model = NaiveBayes.train([("a b", "x"), ("b c", "y"), ("", "z")], smoothing=0)
    assert model.marginals("a b") == {"x": 1, "y": 0, "z": 0}
    assert model.explain("a b").reasons[0] == ("a", float("inf"))
    assert model.factors("a c")["product", "x"] == 0
    with pytest.raises(ClassicError, match="smoothing above 0"):
        model.classify("a c")


@pytest.mark.parametrize(
    ("train", "data", "cause"),
    [
        (IBMModel1.train, [], "no pairs"),
        (IBMModel1.train, ["a b", "x y"], r"\(source, target\) pairs"),
        (IBMModel2.train, [("a", "")], "1 and 0 words"),
        (IBMModel2.train, [("a " * 101, "x")], "1 to 100"),
        (NaiveBayes.train, [("a", 0), ("b", 0)], "two labels"),
        (NaiveBayes.train, [("x", ["a", "b"])], "comes before it"),
        (Ngrams.train, "a b", "list of sentences"),
        (Ngrams.train, [[]], "no words"),
    ],
)
def test_faulty_examples_are_refused(train, data, cause):
    with pytest.raises(ClassicError, match=cause):
        train(data)
