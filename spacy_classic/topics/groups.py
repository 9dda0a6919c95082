"""Grouping documents by the cells of a column, such as a rating, a date or a product."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..features.vocabulary import Vocabulary
from ..io.tables import to_number

MAX_GROUPS, BINS = 30, 10
EMPTY, OTHERS = "(empty)", "(others)"

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d\b.*|\d{4}-\d\d-\d\dT.*|\d{4}-\d\d")
_YEAR_LAST = re.compile(r"\d\d?[./-]\d\d?[./-](\d{4})\b.*")


def group(cells: Sequence[str]) -> tuple[list[str], ndarray]:
    """Return the groups' names in their order, and each cell's group.

    Past MAX_GROUPS, numbers are put in ranges, dates in months or years, and the rarest of other
    values together. Values that differ only in case or spacing are one.
    """
    cells = [" ".join(cell.split()) for cell in cells]
    counts = Counter(filter(None, cells))
    names = _of_numbers(counts) or _of_dates(counts) or _of_words(counts)
    names |= {"": EMPTY} if "" in cells else {}
    groups = Vocabulary(names.values())
    return list(groups), groups.find((names[cell] for cell in cells), 0)


def _of_numbers(counts: Counter[str]) -> dict[str, str] | None:
    try:
        values = {cell: to_number(cell) for cell in counts}
    except ValueError:
        return None
    cells = sorted(values, key=values.__getitem__)
    if len(set(values.values())) <= MAX_GROUPS:
        spelled = {values[cell]: cell for cell in sorted(cells, key=len, reverse=True)}
        return {cell: spelled[values[cell]] for cell in cells}
    numbers = np.array([values[cell] for cell in cells])
    before = np.cumsum([0, *(counts[cell] for cell in cells)])[numbers.searchsorted(numbers)]
    bins = before * BINS // counts.total()
    ends = zip(bins.searchsorted(bins), bins.searchsorted(bins, side="right") - 1, strict=True)
    return {
        cell: cells[a] if numbers[a] == numbers[b] else f"{cells[a]} to {cells[b]}"
        for cell, (a, b) in zip(cells, ends, strict=True)
    }


def _of_dates(counts: Counter[str]) -> dict[str, str] | None:
    """Where the year comes last, the day cannot be told from the month."""
    if all(map(_ISO_DATE.fullmatch, counts)):
        size = next((n for n in (10, 7) if len({c[:n] for c in counts}) <= MAX_GROUPS), 4)
        return {cell: cell[:size] for cell in sorted(counts)}
    years = {cell: match[1] for cell in counts if (match := _YEAR_LAST.fullmatch(cell))}
    if len(years) == len(counts) > MAX_GROUPS:
        return dict(sorted(years.items(), key=lambda pair: pair[1]))
    return None


def _of_words(counts: Counter[str]) -> dict[str, str]:
    spelled = {cell.casefold(): cell for cell, _ in reversed(counts.most_common())}
    totals: Counter[str] = Counter()
    for cell, n in counts.items():
        totals[cell.casefold()] += n
    kept = dict(totals.most_common(MAX_GROUPS - (len(totals) > MAX_GROUPS)))
    cells = sorted(counts, key=lambda cell: (cell.casefold() not in kept, cell.casefold()))
    return {c: spelled[c.casefold()] if c.casefold() in kept else OTHERS for c in cells}
