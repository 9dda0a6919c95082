"""scikit-learn's classifiers over the presence of 1- and 2-grams."""

from collections.abc import Callable, Sequence

import numpy as np

from harness.measure import cpu_seconds, one_pass
from harness.results import Row
from harness.scores import accuracy

NAMES = ("NBSVM", "naive Bayes", "logistic regression")
Rated = Sequence[tuple[str, float]]


def assess(
    name: str, sentences: Rated, phrases: Rated, test: Rated, unseen: tuple[list[str], list[str]]
) -> Row:
    """Return a classifier's accuracy after each training set, and its costs with the first."""
    _fitted(name, test[:50])  # so that importing is not timed
    seconds, predict = cpu_seconds(_fitted, name, sentences)
    speed = len(unseen[1]) / one_pass(predict, *unseen)
    texts, gold = [text for text, _ in test], np.array([rating > 0 for _, rating in test])
    return {
        "Sentences": accuracy(predict(texts) == gold),
        "Phrases": accuracy(_fitted(name, phrases)(texts) == gold),
        "Texts/s": speed,
        "Training, s": seconds,
    }


def _fitted(name: str, train: Rated) -> Callable[[list[str]], np.ndarray]:
    """Return a function that says which texts are positive."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import LinearSVC

    words = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=r"\S+")
    X, y = words.fit_transform(text for text, _ in train), np.array([r > 0 for _, r in train])
    if name == "NBSVM":
        negative, positive = MultinomialNB().fit(X, y).feature_log_prob_
        svm = LinearSVC().fit(X.multiply(positive - negative).tocsr(), y)
        w = (0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0]) * (positive - negative)
        return lambda texts: words.transform(texts) @ w + 0.25 * svm.intercept_ > 0
    model = MultinomialNB() if name == "naive Bayes" else LogisticRegression(max_iter=500)
    model.fit(X, y)
    return lambda texts: model.predict(words.transform(texts))
