"""Checks on a model's state, which may come from a file and which kernels take on trust.

Each raises a ValueError, which `storage.reading` reports as damage. None loops over an array or a
long list in Python, so they add little to the time of loading.
"""

from collections.abc import Collection, Sequence
from itertools import chain
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike

from .storage import State

LARGEST = 1e12  # of any weight or count, so that their sums and products stay finite in float32

_SEQUENCE = (list, tuple)  # a file has a list for either
_CLASSES: dict[Any, Any] = {float: (int, float), **dict.fromkeys((*_SEQUENCE, Sequence), _SEQUENCE)}


def fits(holds: Any, parts: str, others: str) -> None:
    if not holds:
        raise ValueError(f"its {parts} do not fit its {others}")


def types(state: State, /, **kinds: Any) -> None:
    """Each part has a type such as `list[tuple[str, int]] | None`. Numbers are within LARGEST."""
    for name, kind in kinds.items():
        if not _all_are([state[name]], kind):
            raise ValueError(f"its part {name!r} holds the wrong kind of value")


def array(
    state: State,
    name: str,
    dtype: DTypeLike,
    *shape: int | None,
    low: float | None = None,
    below: float | None = None,
) -> ndarray:
    """Return an array that has this type and shape, where None is any length.

    Without limits, whole numbers may be any, and real ones are within LARGEST.
    """
    own = state[name]
    if not (isinstance(own, ndarray) and own.dtype == dtype and own.ndim == len(shape)):
        raise ValueError(f"its part {name!r} is the wrong kind of array")
    if any(size not in (None, found) for size, found in zip(shape, own.shape, strict=True)):
        raise ValueError(f"its part {name!r} has the wrong shape")
    if own.dtype.kind == "f":
        within(own, name, -LARGEST if low is None else low, LARGEST if below is None else below)
    elif low is not None or below is not None:
        within(own, name, low or 0, LARGEST if below is None else below)
    return own


def within(values: ndarray, name: str, low: float, below: float) -> None:
    if values.size and not (low <= values.min().item() and values.max().item() < below):
        raise ValueError(f"its part {name!r} has a value out of range")


def offsets(state: State, name: str, n_rows: int, n_items: int) -> ndarray:
    """Return int64[n_rows + 1], which cuts so many items into rows."""
    own = array(state, name, np.int64, n_rows + 1)
    if not (own[0] == 0 and own[-1] == n_items and (own[:-1] <= own[1:]).all()):
        raise ValueError(f"its part {name!r} is out of order")
    return own


def _all_are(values: Collection, kind: Any) -> bool:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if kind is Any:
        return True
    if origin is UnionType:
        return all(any(_all_are([value], own) for own in inner) for value in values)
    if not all(issubclass(own, _CLASSES.get(origin, origin)) for own in set(map(type, values))):
        return False
    if origin in (int, float):
        return bool((np.abs(np.fromiter(values, float)) < LARGEST).all())
    if origin is tuple:
        is_even = set(map(len, values)) <= {len(inner)}
        return is_even and all(map(_all_are, zip(*values, strict=True), inner))
    parts = (values, map(dict.values, values)) if origin is dict else (values,)
    return not inner or all(map(_all_are, (list(chain.from_iterable(own)) for own in parts), inner))
