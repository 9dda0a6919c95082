"""The word pairs that an aligner has learned."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..io.files import replacing_text
from ..io.storage import State
from .settings import DIRECTIONS, AlignerSettings
from .vocabulary import Vocabulary

MIN_PROBABILITY = 0.01


class Entry(NamedTuple):
    """expected_count is how often the two are linked in the training text."""

    source: str
    target: str
    p_target_given_source: float
    p_source_given_target: float
    expected_count: float


class Dictionary:
    """Its probabilities are the shares of a word's links, without smoothing or the null word."""

    def __init__(
        self, pairs: State, words: Sequence[Vocabulary], settings: AlignerSettings
    ) -> None:
        self._pairs, self._vocabularies = pairs, words
        self._n_directions = len(DIRECTIONS[settings.direction])

    def translations(
        self, word: str, n: int = 5, *, reverse: bool = False
    ) -> list[tuple[str, float]]:
        """The likeliest translations of a source word, or with `reverse` of a target word."""
        sides, _, shares = self._table
        given, made = int(reverse), int(not reverse)
        number = self._vocabularies[given].encode([word]).levels[-1, 0]
        order = self._orders[given]
        first, last = self._firsts[given][[number, number + 1]]
        words = self._vocabularies[made].words
        return [(words[sides[made][k]], float(shares[given][k])) for k in order[first:last][:n]]

    def entries(self, min_probability: float = MIN_PROBABILITY) -> Iterator[Entry]:
        """The pairs that are this likely in either direction. Each word's best comes first."""
        (sources, targets), counts, shares = self._table
        chosen = self._orders[0][np.maximum(*shares)[self._orders[0]] >= min_probability]
        source_words, target_words = (own.words for own in self._vocabularies)
        columns = (own[chosen].tolist() for own in (sources, targets, *shares, counts))
        for e, f, *numbers in zip(*columns, strict=True):
            yield Entry(source_words[e], target_words[f], *numbers)

    def to_tsv(self, path: str | Path, min_probability: float = MIN_PROBABILITY) -> None:
        with replacing_text(Path(path)) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            writer.writerow(Entry._fields)
            for source, target, *numbers in self.entries(min_probability):
                writer.writerow(
                    [_as_text(source), _as_text(target), *(f"{x:.6f}" for x in numbers)]
                )
            text.detach()

    @cached_property
    def _table(self) -> tuple[list[ndarray], ndarray, list[ndarray]]:
        firsts, targets, counts = (self._pairs[key] for key in ("firsts", "targets", "counts"))
        sources = np.arange(len(firsts) - 1).repeat(np.diff(firsts))
        counts = counts.sum(axis=1, dtype=float) / self._n_directions
        real = (sources > 0) & (targets > 0)
        sides, counts = [sources[real], targets[real]], counts[real]
        return sides, counts, [counts / np.bincount(side, counts)[side] for side in sides]

    @cached_property
    def _orders(self) -> list[ndarray]:
        sides, counts, _ = self._table
        return [np.lexsort((-counts, side)) for side in sides]

    @cached_property
    def _firsts(self) -> list[ndarray]:
        sizes = (own.sizes[-1] + 1 for own in self._vocabularies)
        pairs = zip(self._table[0], sizes, strict=True)
        return [np.bincount(side + 1, minlength=size).cumsum() for side, size in pairs]


def _as_text(word: str) -> str:
    """An apostrophe stops a spreadsheet from running a word as a formula."""
    return f"'{word}" if word.lstrip().startswith(tuple("=+-@'")) else word
