"""Copying a source's unknown units into a hypothesis, by its attention (Jean et al. 2015)."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from .batches import UNKNOWN


def diagonal(n_targets: int, n_sources: int) -> ndarray:
    """Return weights that favour the same place in the source, for a network with no attention."""
    rows, columns = ((np.arange(n) + 0.5) / n for n in (n_targets, n_sources))
    return 1 - np.abs(rows[:, None] - columns)


def with_unknown_units(
    units: list[str], ids: ndarray, weights: ndarray, unknown: dict[int, str], *, keep_all: bool
) -> tuple[list[str], Sequence[int]]:
    """Return the units with copies of the `unknown` ones of the source, and the step of each.

    An UNKNOWN becomes the one that it attends to most. With `keep_all`, one that is still missing
    goes where it is most attended to: in the place of a unit that attends mainly to it, or before.
    """
    units, left, steps = list(units), dict(unknown), list(range(len(units)))
    is_copy = np.isin(units, list(unknown.values())) | (ids == UNKNOWN)
    for step in np.flatnonzero(ids == UNKNOWN).tolist():
        place = max(left or unknown, key=weights[step].__getitem__)
        units[step] = unknown[place]
        left.pop(place, None)
    inserted = []
    for place, unit in left.items() if keep_all else ():
        if units.count(unit) < sum(other == unit for other in unknown.values()):
            step = int(weights[:, place].argmax())
            if weights[step].argmax() == place and not is_copy[step]:
                units[step], is_copy[step] = unit, True
            else:
                inserted.append((step + (weights[step].argmax() < place), place, step, unit))
    for before, _, step, unit in sorted(inserted, reverse=True):
        units.insert(before, unit)
        steps.insert(before, step)
    return units, steps
