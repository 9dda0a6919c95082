"""Code for en_core_web runs on `load("en_web")`, and both pipelines have vectors."""

import pickle

import numpy as np
import pytest
import spacy
from spacy import displacy
from spacy.lang.en.syntax_iterators import noun_chunks
from spacy.matcher import DependencyMatcher, Matcher

import spacy_classic
from helpers import ROOT, STORY, annotations, entities
from spacy_classic import ClassicError

TEXT = "Apple is looking at buying U.K. startup for $1 billion. She gave me well-known books."


@pytest.fixture(scope="module")
def nlp():
    return spacy_classic.load("en_web")


def test_it_has_spacys_tokens_and_labels(nlp):
    doc = nlp(TEXT)
    assert [t.text for t in nlp(STORY)] == [t.text for t in spacy.blank("en")(STORY)]
    assert entities(doc) == [("Apple", "ORG"), ("U.K.", "GPE"), ("$1 billion", "MONEY")]
    second = list(doc.sents)[1]
    assert [(t.text, t.lemma_, t.tag_, t.pos_, t.dep_) for t in second[:3]] == [
        ("She", "she", "PRP", "PRON", "nsubj"),
        ("gave", "give", "VBD", "VERB", "ROOT"),
        ("me", "I", "PRP", "PRON", "dative"),
    ]
    assert str(second[1].morph) == "Tense=Past|VerbForm=Fin"
    assert [t.dep_ for t in doc[7:11]] == ["prep", "quantmod", "compound", "pobj"]


@pytest.mark.parametrize("text", [STORY, "The big dog barks.", "Prices rose 5%", "A cat, a pet."])
def test_noun_chunks_are_by_spacys_rules(nlp, text):
    doc = nlp(text)
    expected = [(start, end) for start, end, _ in noun_chunks(doc)]
    assert [(span.start, span.end) for span in doc.noun_chunks] == expected
    assert not doc.spans


def test_patterns_match(nlp):
    doc = nlp("The bill was signed by the governor in Ohio.")
    matcher = Matcher(nlp.vocab)
    matcher.add("passive", [[{"DEP": "nsubjpass"}, {"DEP": "auxpass"}, {"TAG": "VBN"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["bill was signed"]
    steps = [("verb", "by", "agent"), ("by", "who", "pobj")]
    pattern = [{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "sign"}}] + [
        {"LEFT_ID": left, "REL_OP": ">", "RIGHT_ID": right, "RIGHT_ATTRS": {"DEP": dep}}
        for left, right, dep in steps
    ]
    (tree_matcher := DependencyMatcher(nlp.vocab)).add("agent", [pattern])
    assert [doc[places[-1]].text for _, places in tree_matcher(doc)] == ["governor"]
    assert "nsubjpass" in displacy.render(doc)
    assert "GPE" in displacy.render(doc, style="ent")


def test_spacys_own_pipes_go_beside_it():
    nlp = spacy_classic.load("en_web", disable=["tok2vec"], exclude="vectors")
    nlp.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "PET", "pattern": "Rex"}])
    nlp.get_pipe("attribute_ruler").add([[{"ORTH": "Rex"}]], {"LEMMA": "dog"})
    nlp.add_pipe("merge_entities")
    doc = nlp("Mary Smith took Rex to New York.")
    assert [(t.lemma_, t.ent_type_, t.dep_) for t in doc if t.ent_type] == [
        ("Mary Smith", "PERSON", "nsubj"),
        ("dog", "PET", "dobj"),
        ("New York", "GPE", "pobj"),
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("off", [["tagger"], ["parser"], ["tagger", "parser"], ["senter", "ner"]])
def test_any_pipe_can_be_off(nlp, off):
    with nlp.select_pipes(disable=off):
        doc = nlp("The children went to Paris.")
    assert [token.lemma_ for token in doc[1:3]] == ["child", "go"]
    assert doc[4].dep_ == ("" if "parser" in off else "pobj")


@pytest.mark.parametrize("exclude", [[], ["parser"]])
def test_a_sentencizer_adds_its_sentences(exclude):
    nlp = spacy_classic.load("en_web", exclude=[*exclude, "vectors"])
    place = {} if exclude else {"before": "parser"}
    nlp.add_pipe("sentencizer", config={"punct_chars": [";"]}, **place)
    sentences = ["Capt. Ibarra left early;", "they stayed late.", "Nobody cared."]
    assert [sent.text for sent in nlp(" ".join(sentences)).sents] == sentences


def test_every_label_is_explained(nlp):
    labels = {label for labels in nlp.pipe_labels.values() for label in labels}
    assert len(labels) > 100
    assert all(map(spacy.explain, labels))


def test_a_name_that_neither_pipeline_has_is_refused():
    with pytest.raises(ClassicError, match="'tager', which the pipeline lacks"):
        spacy_classic.load("en_web", disable="tager")


def test_a_copy_has_its_weights_and_vectors(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    fresh = spacy_classic.load("en_web", exclude="vectors")
    for copy in (saved := spacy.load(tmp_path), pickle.loads(pickle.dumps(fresh))):
        assert annotations(copy(TEXT)) == annotations(nlp(TEXT))
    assert np.array_equal(saved("WiFi Refund").vector, nlp("wifi refund").vector)
    with saved.select_pipes(disable="tagger"):
        assert [token.dep_ for token in saved(TEXT)] == [token.dep_ for token in nlp(TEXT)]


@pytest.mark.parametrize("name", ["en", "en_web"])
def test_vectors(name):
    nlp = spacy_classic.load(name, enable=[])
    make, vocab = nlp.make_doc, nlp.vocab
    for word, near, far in [("refund", "payment", "mountain"), ("wifi", "bluetooth", "cheese")]:
        assert vocab[word].similarity(vocab[near]) > 0.3 + vocab[word].similarity(vocab[far])
    assert [token.is_oov for token in make("iPhone LONDON Dog qzxv")] == [False] * 3 + [True]
    query = make("I want my money back")
    assert query.similarity(make("Please give me a refund")) > query.similarity(
        make("I want my hat")
    )
    keys, _, _ = vocab.vectors.most_similar(vocab["Dog"].vector[None], n=1)
    assert vocab.strings[int(keys[0, 0])] == "dog"
    assert all(key in vocab.strings for key in vocab.vectors)


def test_a_vocabulary_that_has_vectors_keeps_them():
    (vocab := spacy.blank("en").vocab).set_vector("cat", np.ones(3, np.float32))
    assert spacy_classic.load(vocab=vocab, enable="classic_ner")("cat").vector.tolist() == [1] * 3


def test_the_weights_keep_to_their_limit():
    assert sum(path.stat().st_size for path in ROOT.glob("spacy_classic/models/**/*.model")) < 40e6
