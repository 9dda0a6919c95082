import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from helpers import annotations, assert_trees, blank, examples, sentence, trained
from spacy_classic import ClassicError
from spacy_classic.dependency import component


def test_english(english):
    doc = english("Mary went to the bank.")
    assert [(token.dep_, token.head.text) for token in doc] == [
        ("nsubj", "went"),
        ("ROOT", "went"),
        ("case", "bank"),
        ("det", "bank"),
        ("obl", "went"),
        ("punct", "went"),
    ]


def test_whitespace_changes_no_arc(english):
    def arcs(text):
        return [(t.text, t.dep_, t.head.text) for t in english(text) if not t.is_space]

    assert arcs("\n We\nsaw  the\tboat.\n It sank.\n") == arcs("We saw the boat. It sank.")


def test_a_sentence_of_whitespace_keeps_its_boundaries():
    nlp, starts = blank("classic_dep_parser"), [True, True, False, True, False]
    doc = nlp(Doc(nlp.vocab, ["Go", "\n", "\t", "\n", "home"], sent_starts=starts))
    assert [token.is_sent_start for token in doc] == starts
    assert_trees(doc)


def test_a_whole_parse_stays_even_with_crossing_arcs():
    nlp, heads, deps = blank("classic_dep_parser"), [2, 3, 2, 2], ["x", "y", "ROOT", "z"]
    doc = nlp(sentence(nlp, "a b c d", heads=heads, deps=deps))
    assert [(token.head.i, token.dep_) for token in doc] == list(zip(heads, deps, strict=True))


def test_preset_heads_that_cannot_be_completed_are_an_error():
    nlp = blank("classic_dep_parser")
    doc = sentence(nlp, "a b c d e")
    for child, head in [(0, 2), (1, 3)]:
        doc[child].head, doc[child].dep_ = doc[head], "dep"
    with pytest.raises(ClassicError, match="crossing arcs"):
        nlp(doc)


@pytest.fixture
def training_tags(monkeypatch):
    """The TAG column that the parser was last trained on."""
    seen, fit = [], component.fit_parser

    def spy(sentences, *args, **kwargs):
        seen[:] = sentences.spell(sentences.columns["TAG"])
        return fit(sentences, *args, **kwargs)

    monkeypatch.setattr(component, "fit_parser", spy)
    return seen


@pytest.mark.parametrize(
    "before", [["classic_crf_tagger"], ["classic_hmm_tagger"], ["tagger"], []], ids=str
)
def test_it_learns_from_jackknifed_tags(before, training_tags, monkeypatch):
    monkeypatch.setattr("spacy_classic.tagging.taggers.JACKKNIFE_WORDS", 1)
    nlp = trained(*before, "classic_dep_parser")
    gold = [token.tag_ for example in examples(nlp) for token in example.reference]
    assert 0.6 < np.mean(np.array(training_tags) == gold) < 0.95


def test_a_frozen_tagger_is_run_as_it_is(training_tags):
    nlp = blank("classic_crf_tagger", "classic_dep_parser")
    with nlp.select_pipes(disable="classic_crf_tagger"):
        nlp.initialize(lambda: examples(nlp))
    inputs = (example.predicted for example in examples(nlp, gold_preproc=True))
    assert training_tags == [token.tag_ for doc in nlp.pipe(inputs) for token in doc]


def test_trained_alone_it_keeps_a_tagger(tmp_path):
    nlp = trained("classic_dep_parser")
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("The boat left the harbour.")
    assert doc.has_annotation("TAG")
    assert annotations(doc) == annotations(nlp(doc.text))


def test_trained_after_a_tagger_it_names_the_missing_pipe():
    with pytest.raises(ClassicError, match=r"needs (TAG|POS).*classic_crf_tagger"):
        trained("classic_crf_tagger", "classic_dep_parser")("Hi", disable=["classic_crf_tagger"])


def test_it_trains_without_any_tags():
    nlp = blank("classic_dep_parser", lang="xx")
    data = examples(nlp)
    for gold in (example.reference for example in data):
        gold.from_array(["TAG", "POS"], np.zeros((len(gold), 2), np.uint64))
    nlp.initialize(lambda: data)
    assert nlp.evaluate(data)["dep_las"] > 0.8


@pytest.mark.parametrize("before", [["classic_crf_tagger"], []], ids=str)
def test_it_fits_a_handful_of_sentences(before):
    nlp = blank(*before, "classic_dep_parser")
    data = examples(nlp, gold_preproc=True)[:2]
    nlp.initialize(lambda: data)
    assert nlp.evaluate(data)["dep_las"] == 1


def test_a_relation_without_a_head_is_not_a_root():
    nlp = blank("classic_dep_parser")
    doc = nlp.make_doc("She saw the dog.")
    doc[0].dep_ = "agent"
    assert (nlp(doc)[0].dep_, doc[0].head.text, doc[1].dep_) == ("agent", "saw", "ROOT")


def test_a_few_tags_of_the_users_own_are_not_another_scheme():
    nlp = blank("classic_dep_parser")
    assert_trees(nlp(sentence(nlp, "Acme Acme Acme", tags=["BRAND"] * 3)))
