"""The month or the year of each date in a table's column."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from enum import StrEnum

from ..errors import ClassicError

# After its time is cut off, a date's parts are joined by spaces.
_ORDERS = ("{Y} {m} %d", "%d {m} {Y}", "{m} %d {Y}", "{Y} {m}", "{m} {Y}")
LAYOUTS = [
    order.format(Y=year, m=month)
    for order in _ORDERS
    for month in ("%m", "%b", "%B")
    for year in (("%Y", "%y") if order.endswith("{Y}") and "%d" in order else ("%Y",))
]
_TIME = re.compile(r"[T ,]+\d\d?:\d\d.*")
_SEPARATOR = re.compile(r"(?:(?<=\d)(?:st|nd|rd|th))?[-/., ]+")


class Period(StrEnum):
    """The stretches of time into which dates can be gathered."""

    month = "month"
    year = "year"


def periods(cells: Collection[str], period: Period) -> dict[str, str]:
    """Return the period of each cell, as in 2024-07. The whole column shows the day's place."""
    dates = {cell: _SEPARATOR.sub(" ", _TIME.sub("", cell)).strip() for cell in cells if cell}
    readings = {date: _readings(date, period) for date in set(dates.values())}
    for cell, date in dates.items():
        if not readings[date]:
            raise ClassicError(f"{cell!r} is no date. Write dates as in 2024-07-31.")
    doubtful = {date for date, found in readings.items() if len(set(found.values())) > 1}
    numeric = [found for found in readings.values() if found.keys() & {"%d %m", "%m %d"}]
    orders = set.intersection(*map(set, numeric)) if doubtful else set()
    if doubtful and len(orders) != 1:
        cell = min(cell for cell, date in dates.items() if date in doubtful)
        raise ClassicError(
            f"The dates do not show whether the day or the month comes first in {cell!r}. Write "
            "them as in 2024-07-31."
        )
    chosen = {
        date: found[min(orders if date in doubtful else found)] for date, found in readings.items()
    }
    return {cell: chosen[dates[cell]] if cell else "" for cell in cells}


def _readings(date: str, period: Period) -> dict[str, str]:
    """The periods that a date may be in, by the first two parts of the layout that gives each."""
    found = {}
    for layout in LAYOUTS:
        with suppress(ValueError):
            day = datetime.strptime(date, layout)
            found[layout[:5]] = f"{day:%Y-%m}" if period == Period.month else f"{day:%Y}"
    return found
