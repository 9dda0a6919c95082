"""Explanations, the strongest features, and users' own features, on every linear labeller."""

from math import isinf

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from helpers import STORY, blank, sentence, train
from spacy_classic import ClassicError
from spacy_classic.sequence.labeller import sentence_around

# For each: a label, and a feature that must be among its strongest.
LINEAR = {
    "classic_hmm_tagger": ("DT", "word[0]=the"),
    "classic_memm_tagger": ("VBG", "suffix3[0]=ing"),
    "classic_crf_tagger": ("VBG", "suffix3[0]=ing"),
    "classic_ner": ("GPE", "lower[-2]=town"),
    "classic_chunker": ("PP", "TAG[0]=IN"),
}


@pytest.fixture(params=LINEAR)
def factory(request):
    return request.param


def test_the_reasons_sum_to_the_log_odds_of_two_analyses(factory):
    nlp = blank(factory)
    pipe, doc = nlp.get_pipe(factory), nlp("It rained.\nHer duck saw Jordan Marsh")
    (_, best), (_, second) = pipe.nbest(doc[4:], 2)
    margins = []
    for token, marginal in zip(doc[4:], pipe.marginals(doc[4:]), strict=True):
        why = pipe.explain(token)
        assert why.probability == pytest.approx(marginal[why.label], abs=1e-5)
        assert why.label.endswith(token.ent_type_ if factory == "classic_ner" else "")
        assert why.label == token.tag_ or "tagger" not in factory
        if not isinf(why.margin):
            assert sum(r.weight for r in why.reasons) == pytest.approx(why.margin, abs=1e-3)
            assert all(doc[reason.i].text == reason.word for reason in why.reasons)
            assert f"Against {why.rival}" in str(why)
        margins.append(why.margin)
    assert min(margins) >= best - second - 1e-3
    if "tagger" not in factory:  # two analyses of a tagger may differ only in POS
        assert min(margins) == pytest.approx(best - second, abs=1e-3)


def test_it_explains_the_label_that_is_there_against_any_other():
    nlp = blank("classic_crf_tagger")
    doc = nlp(sentence(nlp, "a book", tags=["", "VB"]))
    why = nlp.get_pipe("classic_crf_tagger").explain(doc[1])
    assert (why.label, why.rival, why.margin < 0) == ("VB", "NN", True)
    assert nlp.get_pipe("classic_crf_tagger").explain(doc[0], against="INTJ").rival == "UH"


def test_the_strongest_features_and_transitions(factory):
    pipe, (label, feature) = blank(factory).get_pipe(factory), LINEAR[factory]
    for found in (pipe.strongest_features(label, 100), pipe.strongest_transitions(label, 5)):
        assert [weight for _, weight in found] == sorted(dict(found).values(), reverse=True)
    assert feature in dict(pipe.strongest_features(label, 100))
    assert all(label in a + b for (a, b), _ in pipe.strongest_transitions(label))
    with pytest.raises(ClassicError, match="no label 'XYZ'"):
        pipe.strongest_features("XYZ")
    with pytest.raises(ClassicError, match="100 features"):
        pipe.strongest_features(label, 101)


def test_the_sentence_around_a_token_is_the_one_that_was_labelled():
    text = STORY * 5 + "and so on " * 400 + STORY
    doc, parsed = blank()(text), blank("classic_dep_parser")(text)
    for token in (token for token in list(parsed)[::7] if not token.is_space):
        found = sentence_around(doc[token.i : token.i + 1])
        assert found.text.strip() == token.sent.text.strip()


@spacy.registry.misc("tests.lines")
def line_features(line):
    return {"asks": line.text.endswith("?"), "indent": line.text.startswith(" "), "none": None}


@spacy.registry.misc("tests.real")
def real_features(token):
    return {"length": len(token) / 2}


@pytest.mark.parametrize("factory", ["classic_crf_tagger", "classic_memm_tagger", "classic_ner"])
def test_users_features(factory):
    def lines(*texts, **gold):
        return Doc(nlp.vocab, texts, sent_starts=[i == 0 for i in range(len(texts))], **gold)

    model = {"templates": [], "features": ["tests.lines"], "rate": 1.0, "dropout": 0.0}
    nlp, texts = blank(factory, model=model), ["FAQ", "Why is it?", " It is.", "How?", " So."]
    gold = lines(*texts, tags=list("HQAQA"), ents=["O", "B-Q", "B-A", "B-Q", "B-A"])
    train(nlp, [Example(lines(*texts), gold)] * 10)
    nlp = blank(factory, model=model).from_bytes(nlp.to_bytes())
    doc = nlp(lines("Title", "Who goes?", " Nobody."))
    assert [token.tag_ or token.ent_type_ for token in doc[1:]] == ["Q", "A"]
    assert nlp.get_pipe(factory).strongest_features("Q", 1)[0][0] == "asks"
    assert "indent" in [reason.feature for reason in nlp.get_pipe(factory).explain(doc[2]).reasons]


@pytest.mark.parametrize(
    ("name", "message"), [("tests.absent", "not in spacy.registry.misc"), ("tests.real", "Round")]
)
def test_a_bad_feature_function(name, message):
    nlp = blank("classic_crf_tagger", model={"features": [name]})
    gold = sentence(nlp, "a b", tags=["A", "B"])
    with pytest.raises(ClassicError, match=message):
        train(nlp, [Example(nlp.make_doc(gold.text), gold)])


@pytest.mark.parametrize("factory", [*list(LINEAR)[:3], "classic_neural_tagger"])
def test_one_label_is_an_error(factory):
    nlp = blank(factory)
    gold = sentence(nlp, "a b", tags=["A", "A"])
    with pytest.raises(ClassicError, match="only one label, A,"):
        train(nlp, [Example(nlp.make_doc(gold.text), gold)])
