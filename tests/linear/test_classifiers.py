"""The classifiers against scikit-learn's."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from spacy_classic.linear import convex
from spacy_classic.linear.classifiers import (
    ClassifierSettings,
    fit_classifier,
    fit_scores,
    probabilities,
)


def problem(n=400, labels=3):
    random = np.random.default_rng(0)
    X = random.poisson(0.3, (n, 30)).astype(float)
    y = (X @ random.normal(size=(30, labels)) + random.gumbel(size=(n, labels))).argmax(axis=1)
    return sparse.csr_array(X), y, np.eye(labels)[y]


@pytest.mark.parametrize(
    ("settings", "peer"),
    [
        ({"algorithm": "logistic", "l2": 2}, LogisticRegression(C=0.5, tol=1e-8, max_iter=999)),
        ({"algorithm": "svm", "l2": 2}, LinearSVC(C=0.5, intercept_scaling=10, tol=1e-8)),
    ],
)
@pytest.mark.filterwarnings("ignore:'C' was deprecated")  # its successor is not in older releases
def test_the_optimum(settings, peer, monkeypatch):
    monkeypatch.setattr(convex, "TOLERANCE", 1e-7)
    X, y, Y = problem()
    W, _ = fit_scores(X, Y, ClassifierSettings(**settings), True)
    np.testing.assert_allclose(W.T, peer.fit(X.toarray(), y).coef_, atol=5e-3)


def test_l1_meets_the_conditions_of_an_optimum():
    X, _, Y = problem(labels=1 + 1)
    W, b = fit_scores(X, Y[:, :1], ClassifierSettings(l1=5, l2=0), False)
    gradient = X.T @ (probabilities(X @ W + b, exclusive=False) - Y[:, :1])
    assert 0 < (W == 0).mean() < 1
    assert np.abs(gradient[W == 0]).max() <= 5
    np.testing.assert_allclose(gradient[W != 0], -5 * np.sign(W[W != 0]), atol=0.1)


def test_naive_bayes():
    X, y, Y = problem()
    W, b = fit_scores(X, Y, ClassifierSettings("nb"), True)
    expected = MultinomialNB().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(probabilities(X @ W + b), expected, atol=0.01)


@pytest.mark.parametrize("algorithm", ["nb", "svm", "nbsvm", "logistic"])
def test_probabilities_are_as_sure_as_they_are_right(algorithm):
    X, y, Y = problem(60_000)  # enough for numpy to reuse a temporary array
    W, b = fit_classifier(X[:50_000], Y[:50_000], ClassifierSettings(algorithm))
    p = probabilities(X[50_000:] @ W + b)
    assert p.max(axis=1).mean() == pytest.approx(np.mean(p.argmax(axis=1) == y[50_000:]), abs=0.02)
