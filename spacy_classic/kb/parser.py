"""A log-linear model of the chain of steps that a question means, and the search for the best.

A step is a form with a hole, such as `capital(_)`. A chain starts from a kind of name, or from a
constant. A step scores by the words that it takes, by those of the whole question, by the step
inside it, and by how those words fit its names. Steps share the weights of the parts that they
share.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule
from .chart import Weights, outside, stretches
from .execution import Execution
from .forms import INNER, OTHER, OTHERS, OWN, Form, hole, parse_form
from .linking import NAME, NUMBER, Linker, Question
from .matching import NameMatcher, name_words

ANCHOR = "@"  # before a kind's name, for the state that starts from a name of that kind
SPECIAL = TAKES_LEFT, TAKES_RIGHT, IS_USED, IS_LAST, FITS = range(5)  # the first features
EMPTY = 0.01  # the factor of a chain once it has come to nothing
MOST_TRIED, LEAST = 150, 1e-7
LIMIT = 10  # of any word's score, so that no sum of them overflows
ANYWHERE = 0.3  # the value of a word of the whole question, beside 1 for one that a step takes


def _n_parts(state: "ParserState") -> int:
    return len(step_parts(state["steps"])[0])


class ParserState(TypedDict):
    """The first of the `steps` are the starts. W is [features, parts], and V [parts, parts]."""

    steps: list[str]
    n_starts: Annotated[int, Rule(lambda state: 0 < state["n_starts"] <= len(state["steps"]))]
    depth: Annotated[int, Rule(lambda state: 0 < state["depth"] <= 50)]
    features: Annotated[list[str], Rule(lambda state: len(state["features"]) >= len(SPECIAL))]
    W: Annotated[ndarray, Array(np.float32, "features", _n_parts, low=-100, below=100)]
    V: Annotated[ndarray, Array(np.float32, _n_parts, _n_parts, low=-100, below=100)]


class Features(NamedTuple):
    """The features that a question has, and how often: in all, and by side and word."""

    rows: ndarray
    whole: ndarray  # [rows]
    sides: ndarray  # [2, words, rows]
    fits: ndarray  # [words, steps]
    starts: ndarray  # [steps, words + 1, words + 1], with 1 where a chain may start


def step_parts(steps: list[str]) -> ndarray:
    """Return [steps, parts]. A step's parts are itself, what all steps share, and its symbols."""
    parts, rows = Vocabulary([""]), []
    for step in steps:
        symbols = () if step.startswith(ANCHOR) else parse_form(step, holes=True).walk()
        names = {f"{part.kind} {part.name}" for part in symbols if part != hole(INNER)}
        rows.append([0, *parts.add([step, *sorted(names)])])
    table = np.zeros((len(steps), len(parts)))
    for row, columns in zip(table, rows, strict=True):
        row[columns[1]], row[columns[2:]], row[0] = 1, 0.7 / max(len(columns) - 2, 1) ** 0.5, 0.5
    return table


def word_features(stems: list[str], i: int, side: int) -> list[str]:
    """Return those of a word that a step takes on the left (0) or on the right (1)."""
    before, word, after = ["<start>", *stems, "<end>"][i : i + 3]
    return [word, f"{'LR'[side]}: {word}", f"{before} [{word}]", f"[{word}] {after}"]


def question_features(stems: list[str]) -> list[str]:
    """Return those that any step of a question has."""
    return [f"anywhere: {word}" for word in dict.fromkeys(stems)]


class ChainParser(Model):
    """Gives the likeliest forms of a question."""

    state: ParserState

    def __init__(self, state: ParserState, linker: Linker, matcher: NameMatcher) -> None:
        super().__init__(state)
        self._linker, self._matcher, steps = linker, matcher, state["steps"]
        self.parts, self._features = step_parts(steps), Vocabulary(state["features"])
        self._forms = [None if s.startswith(ANCHOR) else parse_form(s, holes=True) for s in steps]
        self.words = [name_words(form) if form else [] for form in self._forms]
        self._anchors = {s[1:]: i for i, s in enumerate(steps) if s.startswith(ANCHOR)}
        self._fits: dict[str, list[float]] = {}

    def knows(self, stem: str) -> bool:
        """Say whether a word was in its questions, and not as a name."""
        return stem in self._features

    def features(self, question: Question) -> Features:
        """Return what the model reads of a question."""
        stems, n, known = question.stems, len(question.stems), self._features
        rows = Vocabulary[int](SPECIAL)
        whole = [rows[known[name]] for name in question_features(stems) if name in known]
        cells = [
            (side, i, rows[known[name]])
            for side in (0, 1)
            for i in range(n)
            for name in word_features(stems, i, side)
            if name in known
        ]
        sides = np.zeros((2, n, len(rows)))
        sides[tuple(np.array(cells, int).reshape(-1, 3).T)] = 1
        starts = np.zeros((len(self.parts), n + 1, n + 1))
        for state in range(self.state["n_starts"]):
            starts[state] = np.eye(n + 1) * (self._forms[state] is not None)
        for mention, place in zip(question.mentions, question.places, strict=True):
            for state, _ in self._anchored(self._linker.readings(mention)):
                starts[state, place, place + 1] = 1
        fits = np.array(list(map(self._fit, question.words))).reshape(n, len(self.parts))
        counts = np.bincount(np.array(whole, int), minlength=len(rows)) * ANYWHERE
        return Features(np.array(list(rows)), counts, sides, fits, starts)

    def weights(self, features: Features) -> Weights:
        """Return the chart's weights."""
        W = self.state["W"][features.rows] @ self.parts.T
        words = (features.sides @ W + features.fits * W[FITS]).clip(-LIMIT, LIMIT)
        left, right = (stretches(words[side].T, W[side].clip(-LIMIT, LIMIT)) for side in (0, 1))
        uses = W[IS_USED] + features.whole @ W
        moves = np.exp((self.parts @ self.state["V"] @ self.parts.T + uses).clip(-50, LIMIT))
        moves[:, : self.state["n_starts"]] = 0
        starts = features.starts * np.exp(uses.clip(-50, LIMIT))[:, None, None]
        return Weights(left, right, starts, moves, np.exp(W[IS_LAST].clip(-50, LIMIT)))

    def parses(self, question: Question, execution: Execution) -> Iterator[tuple[Form, float]]:
        """Yield forms with their probabilities, by a best-first search that runs them as it goes.

        A form that comes to nothing, or to nothing before it is counted, is put off.
        """
        weights = self.weights(self.features(question))
        left, right, starts, moves, ends = weights
        rests, order, heap = outside(weights, self.state["depth"]), count(), list[tuple]()
        total = float((left @ starts @ right * rests[0]).sum())
        for state, place, form in self._starts(question) if 0 < total < np.inf else ():
            first = starts[state] * (
                np.arange(len(starts[state]))[:, None] == place if place >= 0 else 1
            )
            table = left[state] @ first @ right[state] / total
            holes = {hole(OWN): form} | self._other(question, place)
            heappush(
                heap,
                (-(table * rests[0][state]).sum(), next(order), state, 0, table, form, holes, 1),
            )
        for _ in range(MOST_TRIED):
            if not heap:
                return
            priority, _, state, depth, table, form, holes, factor = heappop(heap)
            if table is None:
                yield form, -priority / factor
                continue
            if factor == 1:
                try:
                    value = execution.value(form)
                except ClassicError:  # it is too large, or lacks a name or a fact
                    continue
                if self._forms[state] == OTHERS and np.array_equal(
                    value, execution.value(form.arguments[0])
                ):
                    form = form.arguments[0]  # since it changes nothing
                if not isinstance(value, float) and not len(value):
                    heappush(
                        heap,
                        (priority * EMPTY, next(order), state, depth, table, form, holes, EMPTY),
                    )
                    continue
            if depth:
                whole = table[0, -1] * ends[state] * factor
                heappush(heap, (-whole, next(order), state, depth, None, form, holes, factor))
            if depth + 1 < len(rests):
                tables = left @ table @ right * moves[state, :, None, None]
                shares = np.einsum("sij,sij->s", tables, rests[depth + 1]) * factor
                for new in np.flatnonzero(shares > max(LEAST, shares.max() / 1000)).tolist():
                    if (step := self._forms[new]) and (
                        hole(OTHER) in holes or OTHER not in self.state["steps"][new]
                    ):
                        outer = step.replaced(holes | {hole(INNER): form})
                        heappush(
                            heap,
                            (
                                -shares[new],
                                next(order),
                                new,
                                depth + 1,
                                tables[new],
                                outer,
                                holes,
                                factor,
                            ),
                        )

    def _anchored(self, readings: dict[str, Form]) -> list[tuple[int, Form]]:
        return [
            (self._anchors[kind], form) for kind, form in readings.items() if kind in self._anchors
        ]

    def _starts(self, question: Question) -> Iterator[tuple[int, int, Form]]:
        """Each first state, with the place of its name or -1, and its form."""
        for state, form in enumerate(self._forms[: self.state["n_starts"]]):
            if form:
                yield state, -1, form
        for mention, place in zip(question.mentions, question.places, strict=True):
            for state, form in self._anchored(self._linker.readings(mention)):
                yield state, place, form

    def _other(self, question: Question, place: int) -> dict[Form, Form]:
        pairs = zip(question.mentions, question.places, strict=True)
        for mention in (mention for mention, own in pairs if own != place):
            number = self._linker.readings(mention).get(NUMBER)
            if number or mention.nodes:
                return {hole(OTHER): number or self._linker.form(mention.nodes)}
        return {}

    def _fit(self, word: str) -> list[float]:
        if word not in self._fits:
            fit, self._fits = self._matcher.fit, self._fits if len(self._fits) < 20_000 else {}
            words = self.words if word not in (NAME, NUMBER) else [[]] * len(self.words)
            self._fits[word] = [
                max((fit(word, named) for named in own), default=0) for own in words
            ]
        return self._fits[word]
