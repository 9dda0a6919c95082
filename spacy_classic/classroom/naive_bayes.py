"""Multinomial naive Bayes over the words of a text.

    P(label | words)  is proportional to  P(label) times the product of P(word | label)

Unlike in `classic_textcat`, the features are the words alone, the prior is not smoothed, and the
probabilities are not calibrated.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import log
from typing import Any, Self

import numpy as np
from numpy import ndarray

from ..core.table import Table
from ..errors import ClassicError, check_range
from ..features.document_terms import value_matrix
from ..features.given import Words, words_of
from ..features.vocabulary import Vocabulary
from ..io import display
from ..linear.classifiers import probabilities
from ..linear.naive_bayes import log_likelihoods, log_priors
from ..linear.reasons import Explanation, explain_scores
from .examples import pairs_of


class NaiveBayes:
    """A naive Bayes classifier. It passes over a word that no training text has."""

    def __init__(self, counts: Table, n_texts: ndarray, smoothing: float, binary: bool) -> None:
        """`counts` has a row for each word and a column for each label."""
        self.counts, self.labels, self._binary = counts, counts.columns, binary
        self._words, values = Vocabulary(counts.rows), counts.values
        with np.errstate(divide="ignore", invalid="ignore"):
            W = log_likelihoods(values, values.sum(axis=0), smoothing, smoothing * len(values))
        self._W = np.where(np.isnan(W), -np.inf, W)  # a label may have no words
        self._b = log_priors(n_texts, 0) - np.log(n_texts.sum())

    @classmethod
    def train(
        cls, examples: Iterable[tuple[Words, Any]], *, smoothing: float = 1, binary: bool = False
    ) -> Self:
        """Return the classifier of some (text, label) pairs.

        `smoothing` is added to each word's count with each label. With `binary`, a word counts
        once in a text, however often it is there.
        """
        check_range("smoothing", smoothing, 0)
        pairs = pairs_of(examples, "(text, label)")
        if wrong := [label for _, label in pairs if not isinstance(label, Hashable)]:
            raise ClassicError(f"A text has one label, and comes before it. This has {wrong[0]!r}.")
        texts = [Counter(_counted(words_of(text), binary)) for text, _ in pairs]
        words = Vocabulary(word for text in texts for word in text)
        labels = Vocabulary(label for _, label in pairs)
        if len(labels) < 2 or not words:
            raise ClassicError("Naive Bayes needs texts with words, and at least two labels.")
        Y = np.eye(len(labels))[[labels[label] for _, label in pairs]]
        counts = Table("Counts", words, labels, value_matrix(texts, words).T @ Y)
        return cls(counts, Y.sum(axis=0), smoothing, binary)

    @property
    def priors(self) -> Table:
        """P(label): the share of the training texts that has it."""
        return Table("Priors", ["P(label)"], self.labels, np.exp(self._b)[None])

    @property
    def likelihoods(self) -> Table:
        """P(word | label), with a row for each word."""
        return Table("Likelihoods, P(word | label)", self._words, self.labels, np.exp(self._W))

    def factors(self, text: Words) -> Table:
        """Return each label's prior and likelihoods, their product, and that normalised."""
        words, scores = self._scores(text)
        total = scores.sum(axis=0) + self._b
        shares = probabilities(total[None])[0] if total.max() > -np.inf else total * np.nan
        names = ["P(label)", *(f"P({word} | label)" for word in words), "product", "posterior"]
        values = np.vstack([np.exp([self._b, *scores, total]), shares])
        return Table("The factors of a text", names, self.labels, values)

    def marginals(self, text: Words) -> dict[Any, float]:
        """Return P(label | words) for each label, likeliest first."""
        p = probabilities(self._possible(text)[1].sum(axis=0, keepdims=True) + self._b)[0]
        return dict(sorted(zip(self.labels, p.tolist(), strict=True), key=lambda pair: -pair[1]))

    def classify(self, text: Words) -> Any:
        """Return the likeliest label of a text."""
        return next(iter(self.marginals(text)))

    def nbest(self, text: Words, k: int) -> list[tuple[Any, float]]:
        """Return the k likeliest labels, each with its log P(label | words)."""
        return [(label, log(p)) for label, p in self.marginals(text).items() if p][: max(k, 0)]

    def log_prob(self, text: Words) -> float:
        """Return log P(label | words) of the likeliest label."""
        return self.nbest(text, 1)[0][1]

    def explain(self, text: Words) -> Explanation:
        """Return what each word adds to the log odds of the likeliest label against the next."""
        words, scores = self._possible(text)
        with np.errstate(invalid="ignore"):  # without smoothing, a weight may be infinite
            return explain_scores(words, scores, self._b, list(map(str, self.labels)))

    def __repr__(self) -> str:
        return f"{self.priors!r}\n\n{self.likelihoods!r}"

    def _repr_html_(self) -> str:
        return display.side_by_side([self.priors, self.counts, self.likelihoods])

    def _scores(self, text: Words) -> tuple[list[str], ndarray]:
        """The known words, and log P(word | label) for each."""
        words = [word for word in _counted(words_of(text), self._binary) if word in self._words]
        return words, self._W[self._words.find(words, 0)]

    def _possible(self, text: Words) -> tuple[list[str], ndarray]:
        words, scores = self._scores(text)
        if np.isneginf(scores).any(axis=0).all():
            raise ClassicError(
                "Every label has a probability of 0, since each lacks one of these words. Train "
                "with a smoothing above 0."
            )
        return words, scores


def _counted(words: list[str], binary: bool) -> list[str]:
    return list(dict.fromkeys(words)) if binary else words
