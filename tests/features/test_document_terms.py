"""The document-term matrix against scikit-learn's."""

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from spacy_classic.features import document_terms as dt

TEXTS = ["the cat saw the dog", "", "dog eat dog", "the end", ""]
PEER = CountVectorizer().fit(TEXTS)
COUNTS = PEER.transform(TEXTS).toarray()
DOCUMENTS, TERMS = np.array(
    [(d, PEER.vocabulary_[word]) for d, text in enumerate(TEXTS) for word in text.split()]
).T


def test_counts_with_weights_and_without():
    X = dt.count_matrix(DOCUMENTS, TERMS, COUNTS.shape)
    halves = dt.count_matrix(DOCUMENTS, TERMS, COUNTS.shape, np.full(len(TERMS), 0.5))
    assert X.toarray().tolist() == (2 * halves).toarray().tolist() == COUNTS.tolist()


def test_more_cells_than_32_bits_can_number():
    last = np.array([99_999], np.uint32)
    assert dt.count_matrix(last, last, (100_000, 100_000))[99_999, 99_999] == 1


def test_tfidf():
    X = dt.count_matrix(DOCUMENTS, TERMS, COUNTS.shape)
    idf = dt.inverse_document_frequencies(dt.document_frequencies(X), len(TEXTS), smooth=True)
    dt.apply_tfidf(X, idf)
    dt.normalize_rows(X)
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(COUNTS)
    np.testing.assert_allclose(X.toarray(), expected.toarray())


def test_a_row_without_weight_stays_zero():
    X = dt.count_matrix(DOCUMENTS, TERMS, COUNTS.shape)
    dt.apply_tfidf(X, np.zeros(X.shape[1]))
    dt.normalize_rows(X)
    assert not X.toarray().any()


def test_named_terms():
    X, terms = dt.presence_matrix(map(str.split, TEXTS))
    assert (X.toarray().tolist(), terms) == ((COUNTS > 0).tolist(), sorted(PEER.vocabulary_))
    rows, peer = [{"b": 2, "new": 1, "a": -1}, {}], DictVectorizer().fit([{"a": 1, "b": 1}])
    assert (
        dt.value_matrix(rows, peer.vocabulary_).toarray() == peer.transform(rows).toarray()
    ).all()


def test_frequent_terms_count_each_document_once():
    firsts, frequencies = dt.frequent_terms(DOCUMENTS, TERMS, 2)
    assert (firsts.tolist(), frequencies.tolist()) == ([4, 0], [2, 2])  # "dog" and "the"
