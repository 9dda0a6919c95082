from functools import cache

import numpy as np
import pytest
import spacy
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from spacy.tokens import Doc, DocBin

from helpers import DEMO, blank
from planted import planted, subject_of
from spacy_classic import ClassicError
from spacy_classic.formats.documents import read_documents
from spacy_classic.vectors import Vectors

WORDS, SHARES = planted(360)
TEXTS = list(map(" ".join, WORDS))
METHODS = ["tfidf", "average", "lsa", "nmf", "doc2vec dbow", "doc2vec dm"]


def learned(texts, **model):
    nlp = blank("classic_doc_vectors", model=model)
    nlp.get_pipe("classic_doc_vectors").learn(texts, nlp)
    return nlp, nlp.get_pipe("classic_doc_vectors")


@cache
def by_method(name):
    return learned(
        TEXTS[:300], dimensions=6, **dict(zip(["method", "form"], name.split(), strict=False))
    )


@pytest.mark.parametrize("method", METHODS)
def test_new_documents_of_one_subject_are_similar(method):
    docs = list(by_method(method)[0].pipe(TEXTS[300:]))
    cosines = np.array([[a.similarity(b) for b in docs] for a in docs])
    assert cosines.diagonal() == pytest.approx(1, abs=1e-5)
    nearest, subjects = (cosines - 2 * np.eye(60)).argmax(axis=1), SHARES[300:].argmax(axis=1)
    least = 0.6 if method == "doc2vec dm" else 0.85  # its contexts already tell the subject
    assert (subjects[nearest] == subjects).mean() > least


@pytest.mark.parametrize("method", METHODS)
def test_a_vector_depends_on_its_document_alone_and_travels(method, tmp_path):
    nlp, pipe = by_method(method)
    texts = [*TEXTS[300:305], "", "nothing known"]
    expected = sparse.csr_array(pipe.matrix(map(nlp.make_doc, texts))).toarray()
    assert not expected[-2:].any()
    nlp.to_disk(tmp_path)
    alone = [spacy.load(tmp_path)(text) for text in texts[:2]] + list(map(nlp, texts[2:]))
    saved = DocBin().from_bytes(DocBin(docs=alone).to_bytes()).get_docs(spacy.blank("en").vocab)
    for docs in (alone, list(saved), list(nlp.pipe(texts, n_process=2))):
        assert np.array([doc.vector for doc in docs]) == pytest.approx(expected, abs=1e-5)
        assert [docs[0].similarity(doc) for doc in docs] == pytest.approx(
            expected @ expected[0], abs=1e-5
        )
        assert [doc.has_vector for doc in docs] == [True] * 5 + [False] * 2


def test_tfidf_is_scikit_learns():
    nlp, pipe = by_method("tfidf")
    theirs = TfidfVectorizer(sublinear_tf=True, vocabulary=pipe.terms).fit(TEXTS[:300])
    ours = pipe.matrix(map(nlp.make_doc, TEXTS[300:]))
    assert ours.toarray() == pytest.approx(theirs.transform(TEXTS[300:]).toarray(), abs=1e-6)
    assert ours.indices.dtype == np.int32


def test_lsa_compares_terms():
    terms = by_method("lsa")[1].term_vectors()
    assert {subject_of(word) for word, _ in terms.neighbours("kiloab")} == {"kilo"}
    with pytest.raises(ClassicError, match="lsa"):
        by_method("tfidf")[1].term_vectors()


def test_keywords():
    nlp, pipe = learned(d.text for d in read_documents([DEMO / "guests.csv"], None, None, "utf-8"))
    doc = nlp("The SEA VIEW! We had a sea view, and 2 eggs at breakfast.")
    assert doc._.keywords == ["sea view", "eggs", "breakfast"]
    assert [term for term, _ in pipe.keywords(doc[-5:], 1)] == ["eggs"]
    assert nlp("")._.keywords == []
    assert nlp("sea view").similarity(nlp("the view")) > 0.8
    with (merged := nlp.make_doc(doc.text)).retokenize() as retokenizer:
        retokenizer.merge(merged[:3])
    assert nlp(merged).similarity(doc) == pytest.approx(1)
    assert nlp.make_doc("eggs")._.keywords is None


def test_average_takes_the_pipelines_vectors_also_for_words_that_training_lacked():
    nlp = blank("classic_doc_vectors", model={"method": "average"})
    Vectors(["the", "cat", "dog", "ox"], np.eye(4)).to_vocab(nlp.vocab)
    nlp.get_pipe("classic_doc_vectors").learn(["the cat", "a cat and a dog"], nlp)
    rare = 1 + np.log(3 / 2)
    expected = np.array([0, 1, rare, rare])
    doc = nlp("The Cat, the dog and the ox.")
    assert doc.vector == pytest.approx(expected / np.linalg.norm(expected))
    assert doc[1].similarity(doc) == doc.similarity(doc[1:2]) == pytest.approx(1 / 12**0.5)
    Vectors(["the", "cat", "dog", "ox"], np.eye(4)[::-1]).to_vocab(nlp.vocab)
    with pytest.raises(ClassicError, match="two models"):
        doc.similarity(nlp("cat"))


def test_vectors_that_cannot_be_compared_are_an_error():
    doc = by_method("lsa")[0](TEXTS[0])
    with pytest.raises(ClassicError, match="two models"):
        doc.similarity(by_method("nmf")[0](TEXTS[0]))
    for a, b in [(doc, doc[:2]), (doc[:2], doc), (doc[0], doc)]:
        with pytest.raises(ClassicError, match=r"nlp\(span.text\)"):
            a.similarity(b)


def test_spacys_own_ways_still_hold():
    nlp = by_method("lsa")[0]
    assigned, hooked = nlp(TEXTS[0]), nlp(TEXTS[0])
    assigned.vector = np.ones(2, np.float32)
    hooked.user_hooks["vector"] = lambda doc: np.ones(3, np.float32)
    assert [len(doc.vector) for doc in (assigned, hooked)] == [2, 3]
    joined = Doc.from_docs([nlp(TEXTS[0]), nlp(TEXTS[1])])
    assert (joined.has_vector, joined._.keywords) == (False, None)


@pytest.mark.parametrize("method", METHODS)
def test_two_short_texts_are_enough(method):
    settings = dict(zip(["method", "form"], method.split(), strict=False))
    nlp, _ = learned(["red apples", "green apples and pears"], **settings)
    assert nlp("apples").vector_norm == pytest.approx(1)
