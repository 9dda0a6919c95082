"""The trees of many sentences at once, as flat arrays."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .analysis import Analysis, Phrase


class Trees(NamedTuple):
    """The trees of some sentences, whose words are counted end to end.

    phrases: a row (start, end, label) for each, in pre-order. The label is a place in `labels`.
    tags: for each word a place in `labels`, or -1 to leave its tag as it is.
    found: whether each sentence has a tree.
    """

    phrases: ndarray
    tags: ndarray
    labels: Sequence[str]
    found: ndarray

    @classmethod
    def none(cls, offsets: ndarray) -> "Trees":
        """Return no tree for any of these sentences."""
        tags, found = np.full(offsets[-1], -1), np.zeros(len(offsets) - 1, bool)
        return cls(np.zeros((0, 3), np.int64), tags, (), found)

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        """Return the trees of several runs of sentences, whose labels are the same."""
        if len(parts) == 1:
            return parts[0]
        firsts = accumulate((len(part.tags) for part in parts), initial=0)
        shifted = [
            part.phrases + np.array([at, at, 0]) for part, at in zip(parts, firsts, strict=False)
        ]
        _, tags, labels, found = zip(*parts, strict=True)
        return cls(np.concatenate(shifted), np.concatenate(tags), labels[0], np.concatenate(found))

    def analysis(self) -> Analysis:
        """Return the tree, where there is only one sentence."""
        labels = self.labels
        return Analysis(
            [labels[tag] if tag >= 0 else "" for tag in self.tags.tolist()],
            [Phrase(start, end, labels[y]) for start, end, y in self.phrases.tolist()],
        )

    def completed(self, offsets: ndarray, analyses: dict[int, Analysis]) -> "Trees":
        """Return these trees with those of the sentences that have none, by their numbers."""
        labels, tags, rows = list(self.labels), self.tags.copy(), []
        numbers = {label: i for i, label in enumerate(labels)}

        def number(label: str) -> int:
            if label not in numbers:
                labels.append(label)
            return numbers.setdefault(label, len(labels) - 1)

        for s, analysis in analyses.items():
            first = int(offsets[s])
            tags[first : offsets[s + 1]] = list(map(number, analysis.tags))
            rows += [(first + i, first + j, number(label)) for i, j, label in analysis.phrases]
        phrases = np.concatenate([self.phrases, np.array(rows, np.int64).reshape(-1, 3)])
        order = np.argsort(phrases[:, 0], kind="stable")
        return Trees(phrases[order], tags, labels, np.ones_like(self.found))


class Chains:
    """The labels of the phrases that each rule or action makes, outermost first."""

    def __init__(self, chains: Sequence[Sequence[str]], tags: Sequence[str] = ()) -> None:
        """The `labels` begin with the tags."""
        names = sorted({label for chain in chains for label in chain})
        self.labels, numbers = [*tags, *names], {y: i for i, y in enumerate(names, len(tags))}
        self._table = np.full((len(chains), max(map(len, chains), default=0)), -1)
        for row, chain in zip(self._table, chains, strict=True):
            row[: len(chain)] = [numbers[label] for label in chain]

    def phrases(self, starts: ndarray, ends: ndarray, chains: ndarray) -> ndarray:
        """Return rows of (start, end, label) in pre-order, for spans that have these chains."""
        order = np.argsort((starts.astype(np.int64) << 32) - ends, kind="stable")
        labels = self._table.take(chains[order], axis=0)
        spans, depths = (labels >= 0).nonzero()
        phrases = np.empty((len(spans), 3), np.int64)
        phrases[:, 0], phrases[:, 1] = starts[order[spans]], ends[order[spans]]
        phrases[:, 2] = labels[spans, depths]
        return phrases
