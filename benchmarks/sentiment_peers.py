"""VADER, and scikit-learn's classifiers over the presence of 1- and 2-grams."""

from collections.abc import Callable

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentiment_data import Rated

CLASSIFIERS = ("scikit-learn NBSVM", "scikit-learn naive Bayes", "scikit-learn logistic regression")


def vader() -> Callable[[str], float]:
    analyzer = SentimentIntensityAnalyzer()
    return lambda text: analyzer.polarity_scores(text)["compound"]


def classifier(name: str, train: Rated) -> Callable[[list[str]], np.ndarray]:
    """Return a function that says which texts are positive."""
    words = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=r"\S+")
    X, y = words.fit_transform(text for text, _ in train), np.array([r > 0 for _, r in train])
    if name == CLASSIFIERS[0]:
        negative, positive = MultinomialNB().fit(X, y).feature_log_prob_
        svm = LinearSVC().fit(X.multiply(positive - negative).tocsr(), y)
        w = (0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0]) * (positive - negative)
        return lambda texts: words.transform(texts) @ w + 0.25 * svm.intercept_ > 0
    model = (MultinomialNB() if name == CLASSIFIERS[1] else LogisticRegression(max_iter=500)).fit(
        X, y
    )
    return lambda texts: model.predict(words.transform(texts))
