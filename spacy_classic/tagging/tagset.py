"""The labels of a tagger: pairs of a fine tag and a universal part of speech.

One pass over the pairs sets both attributes, and they never contradict each other.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.sentences import Sentences, distinct_rows
from ..io.schema import Rule
from ..linear.weights import label_parts
from ..sequence.lattice import MAX_LABELS, Constraints

FEW_TAGS = 80  # with no more fine tags, each is common enough to be learned by itself
MAX_PARTS = 20
POS_REPEATS = 4

_BETWEEN, _FIELD = re.compile(r"\w[|+:;,._]\w"), re.compile(r"[^|+:;,._]+")


class Tag(NamedTuple):
    """A fine tag and a universal part of speech. Either is "" if the training data lacks it."""

    tag: str
    pos: str


Dictionary = Mapping[str, Sequence[Tag]]  # the tags that each word can have


class TaggerState(TypedDict):
    """What every tagger's model saves: its pairs of tags, and its morphology."""

    labels: Annotated[
        list[list[str]], Rule(lambda state: len(state["labels"]) <= MAX_LABELS, "is too long")
    ]
    morphology: NotRequired[Mapping[str, Any] | None]


class Tagset:
    """The labels of a tagger, in the order in which its model numbers them."""

    def __init__(self, labels: Iterable[Iterable[str]]) -> None:
        self.labels = [Tag(*label) for label in labels]
        self._tags, self._pos = (np.array(half) for half in zip(*self.labels, strict=True))

    @classmethod
    def of(cls, sentences: Sentences, dictionary: Dictionary | None = None) -> "Tagset":
        """Return the pairs in the data. Half a pair is a label only if no whole one has it."""
        seen = set(distinct_tags(sentences)[0]).union(*(dictionary or {}).values()) - {Tag("", "")}
        whole = [label for label in seen if all(label)]
        halves = {half for tag, pos in whole for half in (Tag(tag, ""), Tag("", pos))}
        labels = sorted(seen - halves)
        if len(labels) > MAX_LABELS:
            raise ClassicError(
                f"The examples have {len(labels):,} different tags; the limit is {MAX_LABELS:,}."
            )
        return cls(labels)

    def to_state(self) -> list[list[str]]:
        """Return the labels as a state has them."""
        return [list(label) for label in self.labels]

    def parts(self, n_parts: int | None = None) -> ndarray:
        """Return the parts through which labels share weights, as `label_parts` does.

        They are the two halves. If there are many fine tags, they are also those tags' fields, as
        in "n-s---fn-" or "N|Sg|Nom", and the part of speech again so that the fields do not drown
        it. `n_parts` is for labels that are added to a model.
        """
        fields = [_FIELD.findall(y.tag) if _BETWEEN.search(y.tag) else y.tag for y in self.labels]
        if n_parts is None:
            is_many = len(set(self._tags)) > FEW_TAGS
            n_parts = min(2 + POS_REPEATS + max(map(len, fields)), MAX_PARTS) if is_many else 2
        rows = (
            [*label, *[label.pos] * POS_REPEATS, *its_fields, *[""] * n_parts][:n_parts]
            for label, its_fields in zip(self.labels, fields, strict=True)
        )
        parts = label_parts(list(rows))
        parts[2 : 2 + POS_REPEATS] = parts[1]
        return parts

    def constraints(self, sentences: Sentences) -> Constraints:
        """Return the labels that agree with each word's TAG and POS, as far as any does."""
        given, rows = distinct_tags(sentences)
        return Constraints(rows, self.agreeing(given))

    def agreeing(self, given: Sequence[Tag]) -> ndarray:
        """Return bool[given, labels]."""
        allowed = np.ones((len(given), len(self.labels)), bool)
        for row, label in zip(allowed, given, strict=True):
            for value, halves in zip(label, (self._tags, self._pos), strict=True):
                if value and (agreeing := row & (halves == value)).any():
                    row[:] = agreeing
        return allowed


def known_labels(gold: Constraints) -> ndarray:
    """Return each word's label, or -1 where more than one is allowed."""
    return np.where(gold.allowed.sum(axis=1) == 1, gold.allowed.argmax(axis=1), -1)[gold.rows]


def count_labels(sentences: Sentences, labels: ndarray) -> list[tuple[str, int, int]]:
    """Return (word, label, count) for the words whose label is known."""
    words, labels = sentences.words[labels >= 0], labels[labels >= 0]
    firsts, _, counts = distinct_rows([words, labels.astype(np.uint64)])
    spelled = sentences.spell(words[firsts])
    return list(zip(spelled, labels[firsts].tolist(), counts.tolist(), strict=True))


def distinct_tags(sentences: Sentences) -> tuple[list[Tag], ndarray]:
    """Return the different pairs of TAG and POS, and each word's number among them."""
    tags, pos = sentences.columns["TAG"], sentences.columns["POS"]
    firsts, rows, _ = distinct_rows([tags, pos])
    return list(map(Tag, sentences.spell(tags[firsts]), sentences.spell(pos[firsts]))), rows
