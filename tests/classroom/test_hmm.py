"""The HMM of tables, against the enumeration of every sequence of tags."""

from collections import Counter
from itertools import pairwise, product
from math import exp, log, prod

import numpy as np
import pytest
import spacy

from spacy_classic import ClassicError
from spacy_classic.classroom import HMM

TAGS, WORDS = "ABC", "xyz"
SENTENCES = ["x", "y x", "z z y x"]
SMALL = {"start": {"A": 1}, "transitions": {"A": {"B": 1}}, "emissions": {"A": {"x": 1}, "B": {}}}


@pytest.fixture(params=product(range(3), [False, True]), ids=str)
def tables(request):
    """Some transitions and emissions are 0."""
    seed, has_end = request.param
    rng = np.random.default_rng(seed)

    def row(keys, without=None):
        keys = [key for key in keys if key != without]
        return dict(zip(keys, rng.dirichlet(np.ones(len(keys))).tolist(), strict=True))

    q = {tag: row([*TAGS, *["end"] * has_end], "B" if tag == "A" else None) for tag in TAGS}
    end = {tag: q[tag].pop("end") for tag in TAGS} if has_end else None
    e = {tag: row(WORDS, "y" if tag == "C" else None) for tag in TAGS}
    return {"start": row(TAGS), "transitions": q, "emissions": e, "end": end}


def joint(tables, words, *, start=None, is_whole=True):
    """The probability of these words with each sequence of tags."""
    q, e, end = (tables[name] for name in ("transitions", "emissions", "end"))
    return {
        tags: (start or tables["start"]).get(tags[0], 0)
        * prod(q[a].get(b, 0) for a, b in pairwise(tags))
        * prod(e[tag].get(word, 0) for tag, word in zip(tags, words, strict=True))
        * (end[tags[-1]] if end and is_whole else 1)
        for tags in product(TAGS, repeat=len(words))
    }


@pytest.mark.parametrize("sent", SENTENCES)
def test_every_cell_is_what_enumeration_gives(tables, sent):
    hmm, words = HMM(**tables), sent.split()
    trellis, alpha, beta = hmm.trellis(sent), hmm.forward(words), hmm.backward(sent)
    whole = joint(tables, words)
    best, total = max(whole, key=whole.get), sum(whole.values())
    for t, tag in product(range(len(words)), TAGS):
        before = joint(tables, words[: t + 1], is_whole=False)
        before = {tags: p for tags, p in before.items() if tags[-1] == tag}
        after = tables["end"][tag] if tables["end"] else 1
        if words[t + 1 :]:
            after = sum(joint(tables, words[t + 1 :], start=tables["transitions"][tag]).values())
        expected = [max(before.values()), sum(before.values()), after]
        assert [table[tag, t] for table in (trellis, alpha, beta)] == pytest.approx(expected, 1e-5)
        assert hmm.marginals(sent)[tag, t] == pytest.approx(expected[1] * after / total, 1e-5)
        back = ("(start)", *max(before, key=before.get))[-2] if expected[0] else None
        assert trellis.back.get((tag, t)) == back
    assert trellis.path == hmm.tag(sent) == list(best)
    assert [trellis.score, hmm.probability(sent, best)] == pytest.approx([whole[best]] * 2, 1e-5)
    assert hmm.probability(sent) == pytest.approx(total, 1e-5)
    assert hmm.trellis(sent, log=True).score == pytest.approx(log(whole[best]), 1e-5)
    found = {tuple(tags): exp(score) * total for tags, score in hmm.nbest(sent, 100)}
    assert found == pytest.approx({tags: p for tags, p in whole.items() if p}, 1e-4)


def test_a_round_of_baum_welch_normalises_the_expected_counts(tables):
    q, e, likelihood = Counter(), Counter(), 0
    for words in map(str.split, SENTENCES):
        whole = joint(tables, words)
        likelihood += log(total := sum(whole.values()))
        for tags, p in whole.items():
            for pair in pairwise(["(start)", *tags, *["(end)"] * bool(tables["end"])]):
                q[pair] += p / total
            for pair in zip(tags, words, strict=True):
                e[pair] += p / total
    rounds = HMM(**tables).baum_welch(SENTENCES, rounds=6).rounds
    for counts, table in [(q, rounds[1].transitions), (e, rounds[1].emissions)]:
        for (given, outcome), n in counts.items():
            total = sum(m for (other, _), m in counts.items() if other == given)
            assert table[given, outcome] == pytest.approx(n / total, 1e-4)
    likelihoods = list(rounds.log_likelihoods.values())
    assert list(rounds) == list(range(7))
    assert likelihoods[0] == pytest.approx(likelihood, 1e-5)
    assert likelihoods == sorted(likelihoods)
    assert likelihoods[-1] == pytest.approx(sum(map(rounds[6].log_prob, SENTENCES)))


def test_training_counts_and_smooths():
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), ["a/b", "y"], tags=["A", "A"])
    sentences = ["x/A y/B", [("x", "A")], doc, ""]
    hmm = HMM.train(sentences)
    assert hmm.transitions.values.tolist() == [[1, 0, 0], [1 / 4, 1 / 4, 2 / 4], [0, 0, 1]]
    assert hmm.emission_counts["A", "x"] == 2
    assert HMM.train(sentences, end=False).transitions["A", "B"] == 1 / 2
    assert HMM.train(["a/b/A"]).emissions.columns == ["a/b"]
    smoothed = HMM.train(sentences, smoothing=1)
    assert smoothed.probability("new") == pytest.approx(
        4 / 5 * 1 / 8 * 3 / 7 + 1 / 5 * 1 / 5 * 2 / 4
    )
    assert hmm.probability("new") == 0 < hmm.smoothed(0.1).probability("new")
    assert hmm.smoothed(0.1).emissions["B", "y"] == pytest.approx(1.1 / 1.4)


def test_it_tags_in_a_pipeline_and_is_saved_with_it(tables, tmp_path):
    hmm, nlp, text = HMM(**tables), spacy.blank("xx"), SENTENCES[-1]
    hmm.add_to(nlp, "mine")
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    tagger, doc = nlp.get_pipe("mine"), nlp(text)
    assert [token.tag_ for token in doc] == hmm.tag(text)
    assert tagger.log_prob(text) == hmm.log_prob(text)
    assert repr(tagger.trellis(doc)) == repr(hmm.trellis(text, log=True))
    why = tagger.explain(doc[1])
    assert sum(reason.weight for reason in why.reasons) == pytest.approx(why.margin, abs=1e-5)
    best = max(tables["emissions"]["C"].items(), key=lambda pair: pair[1])
    assert tagger.strongest_features("C")[0] == (f"word[0]={best[0]}", pytest.approx(log(best[1])))
    with pytest.raises(ClassicError, match="No tag emits 'w'"):
        nlp("x w")


def test_an_impossible_or_empty_sentence():
    hmm = HMM(**SMALL)
    assert (hmm.trellis("x x").path, hmm.trellis("x x").score, hmm.nbest("x x", 2)) == ([], 0, [])
    assert hmm.forward("x x").values.tolist() == [[1, 0], [0, 0]]
    assert hmm.tag("") == hmm.forward([]).columns == hmm.backward("").columns == []
    for call, cause in [
        (lambda: hmm.tag("x x"), "needs a transition"),
        (lambda: hmm.marginals("w"), "No tag emits 'w'"),
        (lambda: hmm.baum_welch(["x", "w"]), "No tag emits 'w'"),
        (lambda: hmm.baum_welch("x"), "list of sentences"),
        (lambda: hmm.baum_welch([""]), "no words"),
        (lambda: hmm.baum_welch(["x"], 0), "rounds is 0"),
        (lambda: hmm.trellis(""), "at least one word"),
        (lambda: hmm.probability("x", "A B"), "one of the tags A, B"),
        (lambda: hmm.forward("x " * 501), "limit is 500"),
        (lambda: HMM.train(["x/A y"]), "'y' has the tag ''"),
        (lambda: HMM.train([("x", "A")]), "has the tag|pairs"),
        (lambda: HMM.train([]), "no tagged words"),
        (lambda: HMM.train(["x/A"], smoothing=-1), "smoothing is -1"),
    ]:
        with pytest.raises(ClassicError, match=cause):
            call()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": {"A": 0.7, "B": 0.7}}, "start sum to 1.4"),
        ({"end": {"A": 0.5}}, "what follows 'A' sum to 1.5"),
        ({"start": {"A": float("nan")}}, r"start\['A'\] is nan"),
        ({"start": [1, 0]}, "must be a dict"),
        ({"transitions": {"A": {"</s>": 1}}}, "'</s>' has no emissions"),
        ({"transitions": {("A", "B"): 1}}, "keys are strings"),
        ({"emissions": {"A": {"x": "1"}, "B": {}}}, "from 0 to 1"),
        ({"emissions": {"A": {}, "B": {}}}, "no words"),
    ],
)
def test_a_faulty_table_is_refused(change, cause):
    with pytest.raises(ClassicError, match=cause):
        HMM(**SMALL | change)
