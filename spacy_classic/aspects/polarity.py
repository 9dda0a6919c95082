"""The polarity of an aspect, learned from labelled ones: a logistic regression on its context.

A word counts by its side and for less the further it is, where a clause break is as far as
several words. So two aspects of one sentence see the same words differently.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.document_terms import value_matrix
from ..io.schema import Rule
from ..linear.classifiers import ClassifierSettings, LinearState, fit_classifier, probabilities
from ..linear.reasons import Explanation, explain_scores

WINDOW = 20
DECAY = 0.85  # with each word
BREAK_DISTANCE = 3  # words
MIN_COUNT = 2

FeatureValues = dict[str, float]


class AspectContext(NamedTuple):
    """What the features read of each word near an aspect. `weights` are its sentiment."""

    words: Sequence[str]
    clusters: Sequence[Sequence[str]]  # a coarse one and a fine one, or none
    weights: Sequence[float]
    breaks: Sequence[bool]
    negated: Sequence[bool]


def aspect_features(context: AspectContext, start: int, end: int) -> FeatureValues:
    """Return the features of the aspect that is the words from `start` to `end`."""
    result: FeatureValues = defaultdict(float)
    for name, value in _features(context, start, end):
        result[name] += value
    return result


class PolarityState(LinearState):
    """The weights of the polarity classifier, and the name of each one's feature."""

    names: Annotated[
        list[str], Rule(lambda s: len(s["W"]) == len(s["names"]) == len({*s["names"]}))
    ]


class PolarityModel(Model):
    """A logistic regression from the features of an aspect to its polarity."""

    state: PolarityState

    def __init__(self, state: PolarityState) -> None:
        super().__init__(state)
        self.labels = state["labels"]
        self._columns = {name: i for i, name in enumerate(state["names"])}
        self._W, self._b = state["W"].astype(np.float64), state["b"]

    def predict(self, rows: Iterable[FeatureValues]) -> ndarray:
        """Return the probability of each label for each aspect."""
        return probabilities(value_matrix(rows, self._columns) @ self._W + self._b)

    def explain(self, row: FeatureValues) -> Explanation:
        """Return the features of one aspect that speak for its best label, and against it."""
        names = [name for name in row if name in self._columns]
        scores = (
            self._W[[self._columns[n] for n in names]] * np.array([row[n] for n in names])[:, None]
        )
        return explain_scores(names, scores, self._b, self.labels)


def fit_polarity(rows: Sequence[FeatureValues], gold: Sequence[str], l2: float) -> PolarityState:
    """Fit the classifier to the features of some aspects and their gold labels."""
    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name, n in counts.items() if n >= MIN_COUNT or len(rows) < 1000)
    labels, X = sorted(set(gold)), value_matrix(rows, {name: i for i, name in enumerate(names)})
    Y = (np.array(gold)[:, None] == labels).astype(float)
    W, b = fit_classifier(X, Y, ClassifierSettings(l2=l2))
    return {"labels": labels, "names": names, "W": W.astype(np.float32), "b": b}


def _features(context: AspectContext, start: int, end: int) -> Iterator[tuple[str, float]]:
    words, clusters, weights, breaks, negated = context
    yield f"aspect: {' '.join(words[start:end])}", 0.7
    yield f"aspect ends: {words[end - 1]}", 0.7
    yield from ((f"aspect like: {cluster}", 0.7) for cluster in clusters[end - 1])
    yield from ((f"aspect has: {word}", 0.4) for word in words[start:end])
    yield "aspect's own weight", np.tanh(sum(weights[start:end]) / 2)
    sides = {
        "left": range(start - 1, max(start - WINDOW, 0) - 1, -1),
        "right": range(end, min(end + WINDOW, len(words))),
    }
    near = {side: [*(words[i] for i in places[:3]), "(edge)"] for side, places in sides.items()}
    yield f"between: {near['left'][0]} _ {near['right'][0]}", 0.6
    for side, places in sides.items():
        step = 1 if side == "right" else -1
        for n in range(1, min(len(near[side]), 3) + 1):
            yield f"just {side}: {' '.join(near[side][:n][::step])}", 0.6
        for n, i in enumerate(places[:3], 1):
            yield from ((f"{side} {n} like: {cluster}", 0.4) for cluster in clusters[i])
        distance, clause, sums = 0, 0, defaultdict[str, float](float)
        for i in places:
            nearness, word = DECAY**distance, f"NOT_{words[i]}" if negated[i] else words[i]
            yield f"{side}: {word}", 0.7 * nearness
            yield f"near: {word}", 0.7 * nearness
            yield from ((f"{side} like: {cluster}", 0.3 * nearness) for cluster in clusters[i])
            if distance and not clause:
                yield f"clause: {' '.join([words[i - step], words[i]][::step])}", 0.4 * nearness
            if weights[i]:
                sign = "positive" if weights[i] > 0 else "negative"
                sums[f"{sign} terms {side}, clause {min(clause, 2)}"] += abs(weights[i])
                sums[f"{sign} terms near"] += abs(weights[i]) * nearness
                sums[f"{sign} terms {side}, past {near[side][0]}"] += abs(weights[i]) * nearness / 2
            distance, clause = distance + 1 + BREAK_DISTANCE * breaks[i], clause + breaks[i]
        yield from ((name, 1.5 * np.tanh(total / 3)) for name, total in sums.items())
