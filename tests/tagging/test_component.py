from math import exp

import pytest
from spacy.training import Example

from helpers import DEMO, blank, examples, sentence, trained
from spacy_classic import ClassicError


@pytest.fixture(params=["classic_hmm_tagger", "classic_memm_tagger", "classic_crf_tagger"])
def factory(request):
    return request.param


def test_tags_and_parts_of_speech(factory):
    doc = blank(factory)("She didn’t read\nthe books.")
    assert [token.tag_ for token in doc] == ["PRP", "VBD", "RB", "VB", "_SP", "DT", "NNS", "."]
    assert " ".join(t.pos_ for t in doc) == "PRON AUX PART VERB SPACE DET NOUN PUNCT"


def test_a_preset_half_constrains_the_other(factory):
    nlp = blank(factory)
    doc = nlp(sentence(nlp, "the old table", pos=["", "", "VERB"], tags=["", "MINE", ""]))
    assert (doc[1].tag_, doc[1].pos_) == ("MINE", "ADJ")
    assert doc[2].tag_.startswith("VB")


def test_nbest_and_marginals_agree(factory):
    nlp = blank(factory)
    tagger, doc = nlp.get_pipe(factory), nlp("Time\nflies")
    best = tagger.nbest(doc[:], 3000)
    assert best[0][0] == [(token.tag_, token.pos_) for token in doc]
    assert sum(exp(log_prob) for _, log_prob in best) == pytest.approx(1, abs=1e-3)
    for attribute in ("tag", "pos"):
        for i, marginal in enumerate(tagger.marginals(doc[:], attribute=attribute)):
            label, p = next(iter(marginal.items()))
            summed = sum(exp(lp) for tags, lp in best if getattr(tags[i], attribute) == label)
            assert p == pytest.approx(summed, abs=1e-3)


def test_probabilities_ignore_the_docs_tags_unless_constrained(factory):
    nlp = blank(factory)
    tagger = nlp.get_pipe(factory)
    plain, tagged = sentence(nlp, "a book"), sentence(nlp, "a book", tags=["DT", "VB"])
    assert tagger.nbest(tagged, 3) == tagger.nbest(plain, 3)
    assert tagger.marginals(tagged, constrained=True)[1] == pytest.approx({"VB": 1})
    assert tagger.nbest(tagged, 1, constrained=True)[0][0][1].tag == "VB"
    assert tagger.log_prob(tagged, constrained=True) < tagger.log_prob(tagged) < 0


@pytest.mark.parametrize("text", ["", "\n"])
def test_probabilities_of_no_words(factory, text):
    nlp = blank(factory)
    tagger, doc = nlp.get_pipe(factory), nlp(text)
    assert [len(tags) for tags, _ in tagger.nbest(doc, 2)] == [len(doc)]
    assert tagger.marginals(doc) == [{"_SP": 1.0}] * len(doc)


@pytest.mark.parametrize(("present", "absent"), [("TAG", "POS"), ("POS", "TAG")])
def test_only_what_the_data_has_is_written(factory, present, absent):
    nlp = blank(factory, lang="xx")
    data = examples(nlp)
    for example in data:
        example.reference.from_array([absent], example.reference.to_array(absent) * 0)
    nlp.initialize(lambda: data)
    doc = nlp("The boat\nsank.")
    assert doc.has_annotation(present, require_complete=True)
    assert not doc.has_annotation(absent)


def test_words_without_gold_tags_are_left_open(factory):
    nlp = blank(factory, lang="xx")
    rows = [("a b c", ["A", "", "C"]), ("a b c", ["", "B", ""]), ("c", ["C"])] * 3
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(t), {"tags": y}) for t, y in rows])
    assert [token.tag_ for token in nlp("a b c")] == ["A", "B", "C"]
    assert nlp.get_pipe(factory).labels == ("A", "B", "C")


@pytest.mark.parametrize("algorithm", ["sgd", "lbfgs", "perceptron"])
def test_confidence_is_near_accuracy(algorithm):
    nlp = trained("classic_crf_tagger", lang="en", model={"algorithm": algorithm})
    tagger = nlp.get_pipe("classic_crf_tagger")
    guesses = [
        (token.tag_, *next(iter(marginal.items())))
        for example in examples(nlp, DEMO / "dev.conllu")
        for sent in example.reference.sents
        for token, marginal in zip(sent, tagger.marginals(sent), strict=True)
    ]
    accuracy = sum(gold == guess for gold, guess, _ in guesses) / len(guesses)
    assert accuracy > 0.7
    assert sum(p for _, _, p in guesses) / len(guesses) == pytest.approx(accuracy, abs=0.2)


def test_templates_can_read_what_an_earlier_pipe_sets():
    nlp = blank("attribute_ruler", "classic_crf_tagger", model={"templates": ["LEMMA[0]"]})
    rules = [{"patterns": [[{"IS_DIGIT": d}]], "attrs": {"LEMMA": str(d)}} for d in (True, False)]
    nlp.config["initialize"]["components"]["attribute_ruler"] = {"patterns": rules}
    rows = [("1 a b", ["CD", "X", "X"]), ("c 2 3", ["X", "CD", "CD"])] * 5
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(t), {"tags": y}) for t, y in rows])
    assert [token.tag_ for token in nlp("z 9 y")] == ["X", "CD", "X"]
    with pytest.raises(ClassicError, match="needs LEMMA"):
        nlp("z 9", disable=["attribute_ruler"])
