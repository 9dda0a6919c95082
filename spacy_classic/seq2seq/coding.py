"""From words to the ids that a network reads and writes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.vocabulary import Vocabulary
from .batches import END, MARKS, UNKNOWN, Source
from .units import Units

MAX_SCORED = 5000  # units on each side of a pair that is scored


class Coding:
    """Each side's units and their ids."""

    def __init__(
        self, settings: Any, subwords: str | None, sources: Sequence[str], targets: Sequence[str]
    ) -> None:
        self.settings, self.sources, self.targets = (
            settings,
            Vocabulary(sources),
            Vocabulary(targets),
        )
        self.source_units = Units(settings.source_units, subwords)
        self.target_units = Units(settings.target_units, subwords)
        known = "".join(sources[len(MARKS) :])
        self._cased = str.lower if known.islower() else str.upper if known.isupper() else str
        if (len(self.sources), len(self.targets)) != (len(sources), len(targets)):
            raise ValueError("a unit is listed twice")

    def pieces(self, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Yield a source's units, up to `max_length` at a time. A summary reads only the first."""
        units, start, most = self.source_units(words), 0, self.settings.max_length
        while start < len(units):
            end = min(len(units), start + most)
            if end < len(units) and not self.settings.summary:
                cuts = range(start + most // 2, end + 1)
                end = max(cuts, key=lambda i: (units[i][0] == " ", units[i - 1][-1] in ",;:.!?", i))
            yield tuple(units[start:end])
            start = len(units) if self.settings.summary else end + (units[end : end + 1] == [" "])

    def source(self, units: Sequence[str]) -> Source:
        """Return the ids of a source's units."""
        return self._source(units, {})

    def pair(self, source: Sequence[str], target: Sequence[str]) -> tuple[Source, ndarray]:
        """Return the ids of a source's words and of its target's."""
        most = self.settings.max_length if self.settings.summary else None
        units, wanted = self.source_units(source)[:most], self.target_units(target)
        if max(len(units), len(wanted)) > MAX_SCORED:
            raise ClassicError(
                f"A source or a target that is scored has up to {MAX_SCORED:,} units."
            )
        extra: dict[str, int] = {}
        coded = self._source(units, extra)
        ids = [self.targets.get(unit) or extra.get(unit, UNKNOWN) for unit in wanted]
        return coded, np.array([*ids, END], np.int32)

    def _source(self, units: Sequence[str], extra: dict[str, int]) -> Source:
        """A unit that the targets lack gets an `extra` id, by its first place in the source."""
        known, first = self.targets.get, len(self.targets)
        copies = [known(unit) or extra.setdefault(unit, i) for i, unit in enumerate(units, first)]
        ids = [self.sources.get(self._cased(unit), UNKNOWN) for unit in units]
        return Source(np.array([*ids, END], np.int32), np.array([*copies, END], np.int32))
