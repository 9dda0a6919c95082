"""The classifiers against scikit-learn's."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from spacy_classic.linear import classifiers, convex
from spacy_classic.linear.classifiers import (
    ClassifierSettings,
    fit_classifier,
    fit_scores,
    probabilities,
)
from spacy_classic.linear.design import LANES, Design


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


def sparse_problem(labels, n_each=12):
    """Each text has features of its label, some noise, and two that no other text has."""
    random, y = np.random.default_rng(0), np.arange(labels * n_each) % labels
    own = np.eye(labels)[y].repeat(3, axis=1) * (random.random((len(y), 3 * labels)) < 0.7)
    singles = np.eye(len(y)).repeat(2, axis=1) * random.integers(0, 3, 2 * len(y))
    X = np.hstack([own, random.poisson(0.2, (len(y), 20)), singles, np.zeros((len(y), 1))])
    return sparse.csr_array(X), y, np.eye(labels)[y]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [3, LANES])
def test_a_merged_design_stands_for_the_scaled_features(dtype, width):
    X, random = sparse_problem(4)[0], np.random.default_rng(1)
    scales = random.normal(size=(X.shape[1], width)) * (random.random((X.shape[1], width)) < 0.8)
    design = Design(X, dtype, merge=True).scaled(scales)
    assert design.n_columns < X.shape[1] - X.shape[0]
    by_scores = random.normal(size=(X.shape[0], width))
    W, b = design.by_feature(gradient := design.gradient(by_scores))
    np.testing.assert_allclose(W, scales * (X.T @ by_scores), atol=1e-4)
    np.testing.assert_allclose(design.scores(gradient), X @ (scales * W) + b, atol=1e-3)


@pytest.mark.parametrize("algorithm", ["svm", "nbsvm", "logistic"])
def test_many_labels_have_the_same_optimum(algorithm, monkeypatch):
    monkeypatch.setattr(convex, "TOLERANCE", 1e-5)
    X, _, Y = sparse_problem(35)
    settings, weights = ClassifierSettings(algorithm, l2=5), np.linspace(0.3, 1, len(Y))[:, None]
    Y[:5, :5] = np.nan
    W, b = fit_scores(X, Y, settings, False, weights)
    for label in (0, 20, 34):  # alone, a label is fitted in double precision and without merging
        its_W, its_b = fit_scores(X, Y[:, [label]], settings, False, weights)
        np.testing.assert_allclose(X @ W[:, [label]] + b[label], X @ its_W + its_b, atol=0.02)


@pytest.mark.parametrize("settings", [{}, {"l1": 0.01}])
def test_many_labels_are_calibrated(settings):
    X, y, Y = sparse_problem(classifiers.MANY_LABELS, 30)
    n = len(y) // 2
    W, b = fit_classifier(X[:n], Y[:n], ClassifierSettings("nbsvm", **settings))
    p = probabilities(X[n:] @ W + b)
    assert (accuracy := np.mean(p.argmax(axis=1) == y[n:])) > 0.8
    assert p.max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)
