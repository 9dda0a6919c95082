"""A column of numbers as values, which are negative for a negative term and 0 for a neutral one.

Numbers with both signs are values already. The published scales that are neutral in their middle
are mapped to -4 to 4, which the rules suit. Any other numbers without a negative one may be
counts, ratings or the strengths of positive terms, and are refused where they look like the first
two.
"""

import re
from collections.abc import Sequence
from statistics import fmean

from ..errors import ClassicError, line_error
from . import lexicon_columns as columns
from .lexicon import MAX_VALUE, vader
from .lexicon_table import LexiconTable

MAX_STRENGTH = 5  # in a list of positive terms, as in AFINN. More is taken for a count
CLEAR = 1.5  # how far from 0 VADER has a term whose polarity is beyond doubt

_RANGE = re.compile(r".* (\d+) (?:to )?(\d+)")  # the end of a name such as "rating (1-5)"


def stated_range(name: str) -> tuple[int, int] | None:
    """Return the worst and the best rating, if a column's name gives them."""
    match = _RANGE.fullmatch(name)
    return (int(match[1]), int(match[2])) if match and int(match[1]) < int(match[2]) else None


def to_values(
    numbers: list[float], name: str, terms: Sequence[str], table: LexiconTable, polarity: float
) -> list[float]:
    """Return a column's numbers as values, or refuse them if their scale is unclear.

    `name` is the column's, or empty without a header. `polarity` is that of the file's name.
    """
    if scale := _scale(numbers, name, table):
        low, high = scale
        for (line, _), number in zip(table.rows, numbers, strict=True):
            if not low <= number <= high:
                raise line_error(table.path, line, f"{number:g} is not from {low} to {high}.")
        return [round(8 * (number - low) / (high - low) - 4, 10) for number in numbers]
    if min(numbers) < 0 or not any(numbers) or max(numbers) > MAX_VALUE:  # refused by its line
        return numbers
    if polarity and name in columns.STRENGTHS:
        return [number if polarity > 0 else -number for number in numbers]
    if polarity < 0 or (polarity and name != columns.AS_GIVEN and max(numbers) > MAX_STRENGTH):
        raise ClassicError(
            f"{table.path} is named as a list of {'positive' if polarity > 0 else 'negative'} "
            f"terms, but has numbers from {min(numbers):g} to {max(numbers):g}, which may be "
            "counts or strengths. Give it a header that names their column count or strength."
        )
    if name == columns.AS_GIVEN or polarity:
        return numbers
    if (name and name not in columns.SIGNED) or _looks_unsigned(numbers, terms):
        raise ClassicError(
            f"{table.path} has numbers from {min(numbers):g} to {max(numbers):g}, so every term "
            "would be positive or neutral. If they are ratings, give their scale in the header, "
            'as in "term,rating 1 to 5". To use them as they are, name their column value.'
        )
    return numbers


def _scale(numbers: list[float], name: str, table: LexiconTable) -> tuple[int, int] | None:
    """NRC-VAD runs from 0 to 1 in its first version, and from -1 to 1 in its second."""
    low, high = min(numbers), max(numbers)
    if (stated := stated_range(name)) and (low >= 0 or stated[0] == 0):
        return stated
    if name in columns.NINE_POINTS and low >= 0:
        return 1, 9
    if name != columns.VALENCE:
        return None
    affect = [table.column(i) for i, other in enumerate(table.names) if other in columns.AFFECT]
    is_signed = low < 0 or any(cell.startswith(("-", "−")) for cells in affect for cell in cells)
    if is_signed:
        is_vad = affect or "vad" in re.findall("[a-z]+", table.path.name.lower())
        return (-1, 1) if is_vad and low >= -1 and high <= 1 else None
    if high <= 1:
        return 0, 1
    return (1, 9) if affect and low >= 1 and 7 < high <= 9 else None


def _looks_unsigned(numbers: list[float], terms: Sequence[str]) -> bool:
    """Say whether numbers are like counts, class numbers, stars or probabilities.

    They also are if they rank bad English words below good ones.
    """
    found, top = set(numbers), max(numbers)
    is_classes = found in ({0, 1}, {0, 1, 2}, {0, 4}, {0, 2, 4})
    is_stars = top == MAX_STRENGTH and min(numbers) <= 1 and all(n % 1 == 0 for n in found)
    if top > MAX_STRENGTH or is_classes or is_stars or 0 < min(found - {0}) < 0.5 < top <= 1:
        return True
    rated = [(vader().values.get(t.lower(), 0), n) for t, n in zip(terms, numbers, strict=True)]
    bad = [number for value, number in rated if value <= -CLEAR and number]
    good = [number for value, number in rated if value >= CLEAR]
    return bool(bad and good and fmean(bad) < fmean(good))
