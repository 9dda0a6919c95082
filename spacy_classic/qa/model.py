"""The linear stages of question answering as one model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..errors import check_range
from ..features.ranking import top_indices
from ..features.sentences import Sentences
from ..io.schema import Array
from ..lexical import BUNDLED, WordReader, restore_knowledge
from .answer_types import QuestionClassifier
from .candidates import Passage
from .matching import prepare
from .passages import FEATURES
from .questions import read_question
from .ranker import Choice, Typed, WeightState, softmax, typed, unpacked

READERS = ("ranker", "entity")
PIECE_WORDS, MOST_PIECES = 300, 8  # a long text is read in the pieces that best match the question


@dataclass(frozen=True)
class RankerSettings(Settings):
    """How the ranker is trained. A share of questions, `unanswered`, also meets a wrong text."""

    epochs: int = 2
    rate: float = 0.05
    unanswered: float = 0.2
    max_weights: int = 380_000
    knowledge: str | None = BUNDLED

    def check(self) -> None:
        check_range("epochs", self.epochs, 1)
        check_range("rate", self.rate, 1e-6, 1)
        check_range("unanswered", self.unanswered, 0, 1)
        check_range("max_weights", self.max_weights, 1)


class Found(NamedTuple):
    """An answer's first word, its end, and its probability."""

    first: int
    end: int
    probability: float


class ReaderState(TypedDict):
    """`types` is a TypeState, and `relations` are the labels of the parses that it has seen."""

    lang: str
    stop_words: list[str]
    knowledge: Any
    relations: list[str]
    types: Any
    ranker: WeightState
    entity: WeightState
    passages: Annotated[ndarray, Array(np.float32, len(FEATURES))]


class ReaderModel(Model):
    """The classifier of questions, and the weights of the two readers and of the passages."""

    state: ReaderState

    def __init__(self, state: ReaderState) -> None:
        super().__init__(state)
        self.knowledge = knowledge = restore_knowledge(state["knowledge"], state["lang"])
        self.reader = WordReader(state["lang"], frozenset(state["stop_words"]), knowledge)
        self.classifier = QuestionClassifier(state["types"], knowledge)

    def weights(self, reader: str) -> ndarray:
        """Return those of one of the READERS."""
        return self._ranker if reader == "ranker" else self._entity

    def question(self, words: Sequence[str]) -> Typed:
        """Return a question as the readers take it."""
        return typed(prepare(read_question(words, self.reader.lang), self.reader), self.classifier)

    def choices(self, text: Sentences, question: Typed, reader: str) -> list[tuple[int, Choice]]:
        """Return the choice in each piece of a text that is read, with the piece's first word."""
        found = list(pieces(text))
        if len(found) > MOST_PIECES:
            asked, stems = question.asked.described, self.reader.of(text).stem
            starts = [start for start, _ in found]
            has = np.array([np.logical_or.reduceat(stems == stem, starts) for stem in asked.stem])
            scores = asked.weight * np.log1p(len(found) / has.sum(axis=1).clip(min=1)) @ has
            found = [found[i] for i in sorted(top_indices(scores, MOST_PIECES))]
        passages = ((start, Passage(piece, self.reader)) for start, piece in found)
        return [(i, Choice(p, question, entities=reader == "entity")) for i, p in passages]

    def answers(self, choices: Sequence[tuple[int, Choice]], reader: str, k: int) -> list[Found]:
        """Return the k likeliest spans. The rest of the probability is partly that of none."""
        if not choices:
            return []
        odds = [s[:-1] - s[-1] for s in (c.scores(self.weights(reader)) for _, c in choices)]
        p = softmax(np.concatenate([*odds, [0]]))[:-1]
        firsts = np.concatenate([start + choice.firsts for start, choice in choices])
        lasts = np.concatenate([start + choice.lasts for start, choice in choices])
        return [Found(int(firsts[i]), int(lasts[i]) + 1, float(p[i])) for i in top_indices(p, k)]

    @cached_property
    def _ranker(self) -> ndarray:
        return unpacked(self.state["ranker"])

    @cached_property
    def _entity(self) -> ndarray:
        return unpacked(self.state["entity"])


def pieces(text: Sentences) -> Iterator[tuple[int, Sentences]]:
    """Yield runs of sentences, each with its first word. An overlong sentence is cut too."""
    offsets, n = text.offsets, len(text.words)
    start = 0
    while start < n:
        end = n
        if n - start > 1.5 * PIECE_WORDS:
            end = int(offsets[offsets.searchsorted(start + PIECE_WORDS, side="right") - 1])
            end = end if end > start else start + PIECE_WORDS
        inner = offsets[offsets.searchsorted(start, side="right") : offsets.searchsorted(end)]
        columns = {name: column[start:end] for name, column in text.columns.items()}
        cuts = np.concatenate([[start], inner, [end]]) - start
        yield start, Sentences(text.words[start:end], cuts, text.strings, columns)
        start = end
