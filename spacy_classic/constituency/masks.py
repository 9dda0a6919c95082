"""Required phrases and likely ones, as limits on the cells of a chart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .analysis import Phrase


class Masks(NamedTuple):
    """Each cell has its row of `allowed`, or -1 if it must stay empty. _edges.pxd orders cells."""

    cells: ndarray
    allowed: ndarray


def open_masks(n_words: int, n_choices: int) -> Masks:
    """Return masks that allow every choice in every cell."""
    return Masks(np.zeros(n_words * (n_words + 1) // 2, np.int32), np.ones((1, n_choices), bool))


def masks_for(required: Sequence[Phrase], n_words: int, chains: Sequence[Sequence[str]]) -> Masks:
    """Return the masks that require these phrases. Each choice stands for a chain of labels.

    Where no chain has the labels that are asked for, any phrase will do.
    """
    cells, allowed = open_masks(n_words, len(chains))
    if not required:
        return Masks(cells, allowed)
    wanted: dict[tuple[int, int], list[str]] = defaultdict(list)
    for start, end, label in required:
        wanted[start, end] += [label] if label else []
    close_crossing(cells, required, n_words)
    rows: dict[tuple[str, ...], int] = {}
    for (start, end), labels in wanted.items():
        cells[end * (end + 1) // 2 - 1 - start] = rows.setdefault(tuple(labels), len(rows) + 1)
    return Masks(cells, np.array([allowed[0], *(_having(labels, chains) for labels in rows)]))


def likely_masks(begins: ndarray, ends: ndarray, floor: float, kinds: ndarray) -> Masks:
    """Return masks that allow a kind where the product of its begins and ends is above the floor.

    Each choice has one of the `kinds`, or -1 if it is for single words, which allow everything.
    """
    last, back = np.tril_indices(len(begins))
    likely = (begins[last - back] * ends[last] > floor) | (back == 0)[:, None]
    packed = np.packbits(likely, axis=1)
    _, firsts, cells = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    allowed = likely[firsts].take(kinds, axis=1)
    return Masks(np.where(likely.any(axis=1), cells, -1).astype(np.int32), allowed)


def close_crossing(cells: ndarray, phrases: Sequence[Phrase], n_words: int) -> None:
    """Mark the cells that would cross one of these phrases as empty, in place."""
    if phrases:
        last, back = np.tril_indices(n_words)
        starts, ends = last - back, last + 1
    for start, end, _ in phrases:
        cells[(starts < start) & (start < ends) & (ends < end)] = -1
        cells[(start < starts) & (starts < end) & (end < ends)] = -1


def _having(labels: Sequence[str], chains: Sequence[Sequence[str]]) -> list[bool]:
    for wanted in (Counter(labels), *({label: 1} for label in labels), {}):
        fits = [any(c) and all(c.count(k) >= n for k, n in wanted.items()) for c in chains]
        if any(fits):
            break
    return fits
