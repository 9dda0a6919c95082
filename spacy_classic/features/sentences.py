"""Sentences as flat arrays: what a model sees of a batch of Docs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ._features import Index
from ._features import row_hashes as row_hashes


class Strings(Protocol):
    """Anything that spells the id of a string, as spaCy's StringStore does."""

    def __getitem__(self, key: int, /) -> str: ...


@dataclass(frozen=True)
class Sentences:
    """Words end to end, without whitespace tokens. Sentence s is offsets[s]:offsets[s + 1].

    words holds uint64 ids, which `strings` spells. An id depends on the spelling alone. Each of
    the columns holds another token attribute, such as "TAG", as uint64 with 0 for unset. In
    training, the last `n_silver` sentences are those that a model has labelled.
    """

    words: ndarray
    offsets: ndarray
    strings: Strings
    columns: dict[str, ndarray] = field(default_factory=dict)
    n_silver: int = 0

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def spell(self, ids: ndarray) -> list[str]:
        """Return the string of each id."""
        return [self.strings[id] for id in ids.tolist()]

    def with_columns(self, **columns: ndarray) -> "Sentences":
        """Return the same sentences with these columns added or replaced."""
        columns = self.columns | columns
        return Sentences(self.words, self.offsets, self.strings, columns, self.n_silver)

    def select(self, chosen: ndarray) -> tuple["Sentences", ndarray]:
        """Return the sentences with these indices, gold first, and their words' positions here."""
        positions, offsets = self.places(chosen)
        n_silver = int((chosen >= len(self) - self.n_silver).sum())
        return replace(self._take(positions, offsets), n_silver=n_silver), positions

    def places(self, chosen: ndarray) -> tuple[ndarray, ndarray]:
        """Return the positions of some sentences' words, and the offsets that those would have."""
        lengths = self.offsets[chosen + 1] - self.offsets[chosen]
        return ranges(self.offsets[chosen], lengths), np.concatenate([[0], np.cumsum(lengths)])

    def gold_and_silver(self) -> list[ndarray]:
        """Return the indices of the gold sentences, and those of the silver ones."""
        return np.split(np.arange(len(self)), [len(self) - self.n_silver])

    def runs(self, n_words: int) -> Iterator[tuple["Sentences", slice]]:
        """Cut into runs of whole sentences of about n_words, each with its place here."""
        if 0 < len(self.words) <= n_words and not self.n_silver:
            yield self, slice(0, len(self.words))
            return
        first = 0
        while first < len(self):
            last = min(len(self), int(self.offsets.searchsorted(self.offsets[first] + n_words)))
            place = slice(self.offsets[first], self.offsets[last])
            yield self._take(place, self.offsets[first : last + 1] - place.start), place
            first = last

    def folds(self, n: int) -> Iterator[tuple[ndarray, ndarray]]:
        """Yield the indices of all other sentences, and of each nth in turn.

        A fold is one stretch, so that its rare words are as new as those of another document. It
        has another of the silver.
        """
        n = min(n, max(self.n_silver, len(self) - self.n_silver))
        stretches = (np.array_split(kind, n) for kind in self.gold_and_silver())
        for fold in map(np.concatenate, zip(*stretches, strict=True)):
            yield np.delete(np.arange(len(self)), fold), fold

    def _take(self, positions: ndarray | slice, offsets: ndarray) -> "Sentences":
        columns = {name: column[positions] for name, column in self.columns.items()}
        return Sentences(self.words[positions], offsets, self.strings, columns)


def ranges(starts: ndarray, sizes: ndarray) -> ndarray:
    """Return the runs of numbers with these starts and sizes, end to end."""
    return np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)


def distinct_rows(columns: Sequence[ndarray]) -> tuple[ndarray, ndarray, ndarray]:
    """Group the words that agree in all of these uint64 columns, in order of appearance.

    Returns each group's first word, each word's group, and each group's size.
    """
    groups, firsts = Index().extend(row_hashes(columns))
    return np.array(firsts, np.int64), groups.astype(np.int64), np.bincount(groups)


def concatenate(parts: Sequence[Sentences]) -> Sentences:
    """Join several batches of sentences, which must share their strings and columns."""
    if any(part.strings is not parts[0].strings for part in parts):
        raise ClassicError("The training examples must all be made with one Vocab.")
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    columns = {k: np.concatenate([part.columns[k] for part in parts]) for k in parts[0].columns}
    words = np.concatenate([part.words for part in parts])
    n_silver = sum(part.n_silver for part in parts)
    return Sentences(words, np.cumsum(lengths), parts[0].strings, columns, n_silver)
