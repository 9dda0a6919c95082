"""The labels of a tagger: pairs of a fine tag and a universal part of speech.

One pass over the pairs sets both attributes, and they never contradict each other.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.sentences import Sentences, distinct_rows
from ..io import checks
from ..sequence.lattice import MAX_LABELS, Constraints


class Tag(NamedTuple):
    """Either half is "" where the training data does not have it."""

    tag: str
    pos: str


Dictionary = Mapping[str, Sequence[Tag]]  # the tags that each word can have


class Tagset:
    def __init__(self, labels: Iterable[Iterable[str]], size: int | None = None) -> None:
        """`size` is how many labels the model's weights are for."""
        self.labels = [Tag(*label) for label in labels]
        checks.types({"labels": self.labels}, labels=list[tuple[str, str]])
        checks.fits(
            size in (None, len(self.labels)) and len(self.labels) <= MAX_LABELS, "tags", "weights"
        )
        self._tags, self._pos = (np.array(half) for half in zip(*self.labels, strict=True))

    @classmethod
    def of(cls, sentences: Sentences, dictionary: Dictionary | None = None) -> "Tagset":
        """The pairs in the data. Half a pair is a label only if no whole one completes it."""
        seen = set(distinct_tags(sentences)[0]).union(*(dictionary or {}).values()) - {Tag("", "")}
        whole = [label for label in seen if all(label)]
        halves = {half for tag, pos in whole for half in (Tag(tag, ""), Tag("", pos))}
        labels = sorted(seen - halves)
        if len(labels) > MAX_LABELS:
            raise ClassicError(
                f"The examples have {len(labels):,} different tags; the limit is {MAX_LABELS:,}."
            )
        return cls(labels)

    def constraints(self, sentences: Sentences) -> Constraints:
        """The labels that agree with each word's TAG and POS, as far as any label does."""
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
    """Each word's label, or -1 where more than one is allowed."""
    return np.where(gold.allowed.sum(axis=1) == 1, gold.allowed.argmax(axis=1), -1)[gold.rows]


def count_labels(sentences: Sentences, labels: ndarray) -> list[tuple[str, int, int]]:
    """Return (word, label, count) for the words whose label is known."""
    words, labels = sentences.words[labels >= 0], labels[labels >= 0]
    firsts, _, counts = distinct_rows([words, labels.astype(np.uint64)])
    spelled = sentences.spell(words[firsts])
    return list(zip(spelled, labels[firsts].tolist(), counts.tolist(), strict=True))


def distinct_tags(sentences: Sentences) -> tuple[list[Tag], ndarray]:
    tags, pos = sentences.columns["TAG"], sentences.columns["POS"]
    firsts, rows, _ = distinct_rows([tags, pos])
    return list(map(Tag, sentences.spell(tags[firsts]), sentences.spell(pos[firsts]))), rows
