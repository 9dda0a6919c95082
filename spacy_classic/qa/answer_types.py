"""The classifier of questions by the type of their answers (Li and Roth 2002)."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Self, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError
from ..features import spelling
from ..features.vocabulary import Vocabulary
from ..io.schema import Array
from ..lexical import WordKnowledge
from ..linear.reasons import Explanation, explain_scores
from .questions import Question

L2 = 0.15
FOCUS_VECTOR, MEAN_VECTOR = 2.0, 1.0  # their lengths, beside 1 for any other feature
QUESTIONS_PER_FEATURE = 5000  # among so many more questions, a feature must occur once more
STEP = 0.04  # to which the weights are rounded


class TypeState(TypedDict):
    """The weights in steps: of the features, then of two word vectors, and then of a constant."""

    labels: list[str]
    features: list[str]
    levels: Annotated[ndarray, Array(np.int16, None, "labels")]


class QuestionClassifier(Model):
    """A logistic regression on a question's words, and on what is known of its answer-type word."""

    state: TypeState

    def __init__(self, state: TypeState, knowledge: WordKnowledge | None = None) -> None:
        super().__init__(state)
        self.labels, self._knowledge = state["labels"], knowledge
        self._features, self._W = Vocabulary(state["features"]), state["levels"] * np.float32(STEP)
        if len(self._W) != len(self._features) + 2 * (knowledge.dimensions if knowledge else 0) + 1:
            raise ValueError("its types' weights do not fit their features")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.state, self._knowledge)

    @classmethod
    def fit(
        cls, questions: Sequence[Question], labels: Sequence[str], knowledge: WordKnowledge | None
    ) -> Self:
        """Return a classifier that has learned any labels, such as TREC's."""
        from scipy import sparse

        from ..linear.convex import minimize, softmax_loss

        if not questions or len(questions) != len(labels):
            raise ClassicError("There must be some questions, and a label for each.")
        rows, names = (
            [_features(question, knowledge) for question in questions],
            sorted(set(labels)),
        )
        counts, least = Counter(f for row in rows for f in row), len(rows) // QUESTIONS_PER_FEATURE
        known = Vocabulary(sorted(name for name, n in counts.items() if n >= least))
        columns = [[known[name] for name in row if name in known] for row in rows]
        flat, ends = np.concatenate(columns).astype(int), np.cumsum([0, *map(len, columns)])
        counted = sparse.csr_array((np.ones(len(flat)), flat, ends), (len(rows), len(known)))
        vectors = np.array([_vectors(question, knowledge) for question in questions])
        X = sparse.hstack([counted, sparse.csr_array(vectors)], format="csr", dtype=np.float32)
        Y = np.eye(len(names), dtype=np.float32)[Vocabulary(names).find(labels, 0)]
        W, b = minimize(
            X, lambda scores: softmax_loss(scores, Y), len(names), 0, L2 * max(least, 1)
        )
        levels = np.rint(np.vstack([W, b]) / STEP).astype(np.int16)
        return cls({"labels": names, "features": list(known), "levels": levels}, knowledge)

    def probabilities(self, question: Question) -> ndarray:
        """Return that of each of the labels."""
        scores = self._scores(question)[1].sum(axis=0) + self._W[-1]
        weights = np.exp(scores - scores.max())
        return weights / weights.sum()

    def marginals(self, question: Question) -> dict[str, float]:
        """Return each label's probability, the likeliest first."""
        pairs = zip(self.labels, self.probabilities(question).tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def explain(self, question: Question, label: str | None = None) -> Explanation:
        """Return the features that speak for and against a label, by default the likeliest."""
        return explain_scores(*self._scores(question), self._W[-1], self.labels, label)

    def _scores(self, question: Question) -> tuple[list[str], ndarray]:
        names = [name for name in _features(question, self._knowledge) if name in self._features]
        by_vectors = _vectors(question, self._knowledge) @ self._W[len(self._features) : -1]
        return [*names, "(word vectors)"], np.vstack(
            [self._W[self._features.find(names, 0)], by_vectors]
        )


def _features(question: Question, knowledge: WordKnowledge | None) -> list[str]:
    words, asks, focus = question.words, question.asks, question.answer_type_word
    lower = [word.lower() for word in words if any(map(str.isalnum, word))]
    shapes = [spelling.shape(word)[:2] for word in words[question.place + 1 :]]
    frame, place = f"{asks} + {question.frame}", question.focus
    names = [f"asks: {asks}", f"frame: {frame}", f"type word: {focus.removesuffix('s')}"]
    names += [
        f"{frame}: {focus}",
        f"{asks}, ends: {lower[-1:]}",
        f"{frame}, words: {min(len(lower), 8)}",
    ]
    names += [
        f"{asks}, before: {' '.join(words[max(question.place - 1, 0) : question.place]).lower()}"
    ]
    names += [*lower, *map(" ".join, pairwise(lower))]
    if place is not None:
        is_last = place + 2 >= len(words)
        names += [
            f"{frame}, type word's shape: {spelling.shape(words[place])[:2]}, last: {is_last}"
        ]
        clusters = knowledge and (knowledge.clusters(focus) or knowledge.clusters(words[place]))
        names += [f"type word's cluster {i}: {n}" for i, n in enumerate(clusters or ())]
    if len(shapes) < 7:
        names.append(f"{frame}, shapes: {' '.join(shapes[1:])}")
    return list(dict.fromkeys(names))


def _vectors(question: Question, knowledge: WordKnowledge | None) -> ndarray:
    if not knowledge:
        return np.zeros(0, np.float32)
    focus, *others = knowledge.vectors([question.answer_type_word, *question.words, ""])
    total = np.sum(others, axis=0)
    return np.append(FOCUS_VECTOR * focus, MEAN_VECTOR * total / max(np.linalg.norm(total), 1e-6))
