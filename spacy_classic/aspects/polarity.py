"""The polarity of an aspect, learned from labelled ones: a logistic regression on its context.

A word counts by its side and for less the further it is, where a clause break is as far as
several words. So two aspects of one sentence see the same words differently.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..core.model import Model
from ..io import checks
from ..io.storage import State
from ..linear.classifiers import ClassifierSettings, fit_classifier, linear_weights, probabilities
from ..linear.reasons import Explanation, explain_scores

REACH = 20
FADING = 0.85  # with each word
BREAK = 3  # words
MIN_COUNT = 2

Features = dict[str, float]


class Context(NamedTuple):
    """For each word of a sentence. `weights` are those of the lexicon and its rules."""

    words: Sequence[str]
    clusters: Sequence[Sequence[str]]  # a coarse one and a fine one, or none
    weights: Sequence[float]
    breaks: Sequence[bool]
    negated: Sequence[bool]


def features(context: Context, start: int, end: int) -> Features:
    result: Features = defaultdict(float)
    for name, value in _features(context, start, end):
        result[name] += value
    return result


class PolarityModel(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.labels: list[str] = state["labels"]
        self._columns = {name: i for i, name in enumerate(state["names"])}
        checks.fits(len(self._columns) == len(state["names"]), "features", "names")
        self._W, self._b = linear_weights(state, len(state["names"]))

    def predict(self, rows: Iterable[Features]) -> ndarray:
        return probabilities(_matrix(rows, self._columns) @ self._W + self._b)

    def explain(self, row: Features) -> Explanation:
        names = [name for name in row if name in self._columns]
        scores = (
            self._W[[self._columns[n] for n in names]] * np.array([row[n] for n in names])[:, None]
        )
        return explain_scores(names, scores, self._b, self.labels)


def fit_polarity(rows: Sequence[Features], gold: Sequence[str], l2: float) -> State:
    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name, n in counts.items() if n >= MIN_COUNT or len(rows) < 1000)
    labels, X = sorted(set(gold)), _matrix(rows, {name: i for i, name in enumerate(names)})
    Y = (np.array(gold)[:, None] == labels).astype(float)
    W, b = fit_classifier(X, Y, ClassifierSettings(l2=l2))
    return {"labels": labels, "names": names, "W": W.astype(np.float32), "b": b}


def _matrix(rows: Iterable[Features], columns: dict[str, int]) -> sparse.csr_array:
    indices, values, starts = [], [], [0]
    for row in rows:
        for name, value in row.items():
            if name in columns:
                indices.append(columns[name])
                values.append(value)
        starts.append(len(indices))
    parts = (np.array(values, float), np.array(indices, int), starts)
    return sparse.csr_array(parts, (len(starts) - 1, len(columns)))


def _features(context: Context, start: int, end: int) -> Iterator[tuple[str, float]]:
    words, clusters, weights, breaks, negated = context
    yield f"aspect: {' '.join(words[start:end])}", 0.7
    yield f"aspect ends: {words[end - 1]}", 0.7
    yield from ((f"aspect like: {cluster}", 0.7) for cluster in clusters[end - 1])
    yield from ((f"aspect has: {word}", 0.4) for word in words[start:end])
    yield "aspect's own weight", np.tanh(sum(weights[start:end]) / 2)
    sides = {
        "left": range(start - 1, max(start - REACH, 0) - 1, -1),
        "right": range(end, min(end + REACH, len(words))),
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
            nearness, word = FADING**distance, "NOT_" * negated[i] + words[i]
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
            distance, clause = distance + 1 + BREAK * breaks[i], clause + breaks[i]
        yield from ((name, 1.5 * np.tanh(total / 3)) for name, total in sums.items())
