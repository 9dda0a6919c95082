"""The word pairs that an aligner has learned."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..io.display import counted, summary
from ..io.files import replacing_text
from .prefixes import PrefixClasses
from .settings import DIRECTIONS, AlignerSettings
from .translation_table import PairCounts

MIN_PROBABILITY = 0.01


class DictionaryEntry(NamedTuple):
    """A pair of words. `expected_count` is how often they are linked in the training text."""

    source: str
    target: str
    p_target_given_source: float
    p_source_given_target: float
    expected_count: float


class Dictionary:
    """Each word's translations, with their shares of its links, unsmoothed and without the null."""

    def __init__(
        self, pairs: PairCounts, languages: Sequence[PrefixClasses], settings: AlignerSettings
    ) -> None:
        self._pairs, self._languages = pairs, languages
        self._n_directions = len(DIRECTIONS[settings.direction])

    def __repr__(self) -> str:
        source, target = (len(language.words) - 1 for language in self._languages)
        return summary("Dictionary", counted(source, "source word"), counted(target, "target word"))

    def translations(
        self, word: str, n: int = 5, *, reverse: bool = False
    ) -> list[tuple[str, float]]:
        """Return the likeliest translations of a source word, or with `reverse` of a target one."""
        sides, _, shares = self._table
        given, other = int(reverse), int(not reverse)
        number = self._languages[given].encode([word]).levels[-1, 0]
        order = self._orders[given]
        first, last = self._firsts[given][[number, number + 1]]
        words = self._languages[other].words
        return [(words[sides[other][k]], float(shares[given][k])) for k in order[first:last][:n]]

    def entries(self, min_probability: float = MIN_PROBABILITY) -> Iterator[DictionaryEntry]:
        """Yield the pairs that are this likely in either direction, each word's best first."""
        (sources, targets), counts, shares = self._table
        chosen = self._orders[0][np.maximum(*shares)[self._orders[0]] >= min_probability]
        source_words, target_words = (language.words for language in self._languages)
        columns = (column[chosen].tolist() for column in (sources, targets, *shares, counts))
        for e, f, *numbers in zip(*columns, strict=True):
            yield DictionaryEntry(source_words[e], target_words[f], *numbers)

    def to_tsv(self, path: str | Path, min_probability: float = MIN_PROBABILITY) -> None:
        """Write the `entries` as a table with a header."""
        with replacing_text(Path(path)) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            writer.writerow(DictionaryEntry._fields)
            for source, target, *numbers in self.entries(min_probability):
                writer.writerow(
                    [_as_text(source), _as_text(target), *(f"{x:.6f}" for x in numbers)]
                )
            text.detach()

    @cached_property
    def _table(self) -> tuple[list[ndarray], ndarray, list[ndarray]]:
        firsts, targets, counts = (
            self._pairs["firsts"],
            self._pairs["targets"],
            self._pairs["counts"],
        )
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
        sizes = (language.sizes[-1] + 1 for language in self._languages)
        pairs = zip(self._table[0], sizes, strict=True)
        return [np.bincount(side + 1, minlength=size).cumsum() for side, size in pairs]


def _as_text(word: str) -> str:
    """An apostrophe stops a spreadsheet from running a word as a formula."""
    return f"'{word}" if word.lstrip().startswith(tuple("=+-@'")) else word
