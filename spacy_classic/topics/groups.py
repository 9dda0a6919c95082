"""Grouping documents by the cells of a column, such as a rating, a date or a product."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

import numpy as np
from numpy import ndarray

from ..features.vocabulary import Vocabulary
from ..io.tables import to_number

MAX_GROUPS, BINS = 30, 10
EMPTY, OTHERS = "(empty)", "(others)"
MOST = 0.8  # of a column's cells, that make it one of numbers or of dates
TRIED = 500  # distinct cells, on which the layout of dates is chosen
# Their fields have spaces between, and a month's name is cut to three letters.
LAYOUTS = ["%Y %m %d", "%m %d %Y", "%d %m %Y", "%m %d %y", "%d %m %y", "%Y %m", "%m %Y"]
LAYOUTS += ["%d %b %Y", "%b %d %Y", "%d %b %y", "%b %Y", "%b"]

T = TypeVar("T")

_TIME = re.compile(r"[T ,]+\d\d?:\d\d.*")
_FIELD = re.compile(r"\d+|(?<![a-zA-Z])[a-zA-Z]{3}")


def group(cells: Sequence[str]) -> tuple[list[str], ndarray]:
    """Return the groups' names in their order, and each cell's group.

    Past MAX_GROUPS, numbers are put in ranges, dates in months or years, and the rarest of other
    values together. Values that differ only in case or spacing are one.
    """
    cells = [" ".join(cell.split()) for cell in cells]
    counts = Counter(filter(None, cells))
    names = _of_numbers(counts) or _of_dates(counts) or _of_words(counts)
    odd = Counter({cell: n for cell, n in counts.items() if cell not in names})  # such as "n/a"
    names |= _of_words(odd) if len(odd) <= BINS else dict.fromkeys(odd, OTHERS)
    names |= {"": EMPTY} if "" in cells else {}
    groups = Vocabulary(names.values())
    return list(groups), groups.find((names[cell] for cell in cells), 0)


def _read(cells: Iterable[str], parse: Callable[[str], T]) -> dict[str, T]:
    values = {}
    for cell in cells:
        with suppress(ValueError):
            values[cell] = parse(cell)
    return values


def _is_most(cells: Iterable[str], counts: Counter[str]) -> bool:
    return sum(counts[cell] for cell in cells) >= MOST * counts.total() > 0


def _of_numbers(counts: Counter[str]) -> dict[str, str] | None:
    if not _is_most(values := _read(counts, to_number), counts):
        return None
    cells = sorted(values, key=values.__getitem__)
    if len(set(values.values())) <= MAX_GROUPS:
        spelled = {values[cell]: cell for cell in sorted(cells, key=len, reverse=True)}
        return {cell: spelled[values[cell]] for cell in cells}
    numbers = np.array([values[cell] for cell in cells])
    running = np.cumsum([0, *(counts[cell] for cell in cells)])
    bins = running[numbers.searchsorted(numbers)] * BINS // running[-1]
    ends = zip(bins.searchsorted(bins), bins.searchsorted(bins, side="right") - 1, strict=True)
    return {
        cell: cells[a] if numbers[a] == numbers[b] else f"{cells[a]} to {cells[b]}"
        for cell, (a, b) in zip(cells, ends, strict=True)
    }


def _of_dates(counts: Counter[str]) -> dict[str, str] | None:
    """Where the day cannot be told from the month, many dates are grouped only by their year."""
    days = {cell: _TIME.sub("", cell) for cell in counts}
    distinct = list(dict.fromkeys(days.values()))

    def read(some: list[str], layout: str) -> dict[str, datetime]:
        return _read(some, lambda day: datetime.strptime(" ".join(_FIELD.findall(day)), layout))

    fits = Counter({x: len(read(distinct[:: len(distinct) // TRIED + 1], x)) for x in LAYOUTS})
    (layout, n), (_, n_second) = fits.most_common(2)
    dates = read(distinct, layout) if n else {}
    cells = sorted((cell for cell in days if days[cell] in dates), key=lambda c: dates[days[c]])
    if not _is_most(cells, counts):
        return None
    if len(dates) <= MAX_GROUPS:
        return {cell: days[cell] for cell in cells}
    by_month = n > n_second and len({(d.year, d.month) for d in dates.values()}) <= MAX_GROUPS
    return {cell: dates[days[cell]].isoformat()[: 7 if by_month else 4] for cell in cells}


def _of_words(counts: Counter[str]) -> dict[str, str]:
    spelled = {cell.casefold(): cell for cell, _ in reversed(counts.most_common())}
    totals: Counter[str] = Counter()
    for cell, n in counts.items():
        totals[cell.casefold()] += n
    kept = dict(totals.most_common(MAX_GROUPS - (len(totals) > MAX_GROUPS)))
    cells = sorted(counts, key=lambda cell: (cell.casefold() not in kept, cell.casefold()))
    return {c: spelled[c.casefold()] if c.casefold() in kept else OTHERS for c in cells}
