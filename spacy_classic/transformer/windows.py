"""Texts of any length, cut into the windows that an encoder can read.

A text that fits is one window. A longer one gets as few windows of equal length as will overlap
enough, and each of its pieces takes its vector from the window where it has the most context.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .bert import Inputs
from .pieces import Pieces


class Windows(NamedTuple):
    """The windows of some texts, shortest first, so that those of a run need little padding."""

    ids: ndarray  # of all their pieces, with the special ones
    offsets: ndarray  # window w has ids[offsets[w]:offsets[w + 1]]
    cases: ndarray
    texts: ndarray  # the number of each window's text
    shares: ndarray  # how much of its text each window stands for
    rows: ndarray  # for each piece of the texts in turn, its place among the ids
    segments: ndarray | None = None  # in windows of two texts, 1 for the second's pieces

    def runs(self, n_pieces: int) -> Iterator[tuple[slice, Inputs]]:
        """Yield the place and the inputs of runs of windows, of at most n_pieces when padded."""
        offsets, first = self.offsets.tolist(), 0
        for last in range(1, n := len(offsets)):
            if last + 1 == n or (last + 1 - first) * (offsets[last + 1] - offsets[last]) > n_pieces:
                place = slice(offsets[first], offsets[last])
                within = self.offsets[first : last + 1] - place.start
                segments = None if self.segments is None else self.segments[place]
                yield place, Inputs(self.ids[place], within, segments, self.cases[place])
                first = last

    def text_means(self, values: ndarray, n_texts: int) -> ndarray:
        """Return a row for each text, from a row for each window."""
        means = np.zeros((n_texts, values.shape[1]), np.float32)
        np.add.at(means, self.texts, values * self.shares[:, None])
        return means


def cut_windows(
    texts: Sequence[Pieces], before: list[int], after: list[int], size: int, overlap: int
) -> Windows:
    """Return windows of at most `size` pieces, with the special ones `before` and `after`."""
    found, n_pieces = [], 0
    for number, text in enumerate(texts):
        for start, end, kept in extents(len(text.ids), size - len(before) - len(after), overlap):
            found.append((end - start, number, start, kept, n_pieces))
        n_pieces += len(text.ids)
    found.sort(key=lambda window: window[0])
    offsets = np.cumsum([0, *(len(before) + length + len(after) for length, *_ in found)])
    (ids, cases), rows = np.zeros((2, offsets[-1]), np.int64), np.empty(n_pieces, np.int64)
    for at, (length, number, start, kept, first) in zip(offsets.tolist(), found, strict=False):
        body, text = slice(at + len(before), at + len(before) + length), texts[number]
        ids[at : body.start], ids[body.stop : body.stop + len(after)] = before, after
        ids[body], cases[body] = (a[start : start + length] for a in (text.ids, text.cases))
        places = np.arange(kept.start, kept.stop)
        rows[first + places] = places + (body.start - start)
    shares = [len(kept) / len(texts[number].ids) if kept else 1 for _, number, _, kept, _ in found]
    numbers = np.array([number for _, number, *_ in found], np.int64)
    return Windows(ids, offsets, cases, numbers, np.array(shares, np.float32), rows)


def extents(n: int, room: int, overlap: int) -> list[tuple[int, int, range]]:
    """Return each window's start and end among n pieces, and those whose vectors it gives."""
    if n <= room:
        return [(0, n, range(n))]
    count = -((n - overlap) // -(room - overlap))
    length = -((n + (count - 1) * overlap) // -count)
    starts = [(n - length) * i // (count - 1) for i in range(count)]
    cuts = [0, *((a + length + b) // 2 for a, b in pairwise(starts)), n]
    return [(at, at + length, range(cuts[i], cuts[i + 1])) for i, at in enumerate(starts)]
