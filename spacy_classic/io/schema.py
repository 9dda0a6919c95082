"""Declaring a model's state, so that it is checked as it is loaded. Kernels take it on trust.

A state is declared as a TypedDict. Its parts may be plain data of any nested type, such as
`list[tuple[str, int]] | None`, other TypedDicts, and arrays. `Annotated` says more about a part:

    class TaggerState(TypedDict):
        tags: list[str]
        words: list[str]
        counts: Annotated[ndarray, Array(np.float32, "words", "tags", low=0)]
        order: Annotated[int, Rule(lambda state: state["order"] in (2, 3), "is not 2 or 3")]

Parts are checked in the order of their declaration, so one may rely on those before it. A fault is
a ValueError, which `storage.reading` reports as damage. No check loops over an array or a long
list in Python, so they add little to the time of loading.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import numpy as np
from numpy import ndarray
from numpy.typing import DTypeLike

LARGEST = 1e12  # of any weight or count, so that their sums and products stay finite in float32

# A number; the name of a part, for its length; a function of the state; or None for any
Size = float | str | Callable[[Any], float] | None

_SEQUENCE = (list, tuple)  # a file has a list for either
_CLASSES: dict[Any, Any] = {float: (int, float), **dict.fromkeys((*_SEQUENCE, Sequence), _SEQUENCE)}


class Array:
    """An array of this dtype and shape, whose values are at least `low` and under `below`.

    Without limits, whole numbers may be any, and real ones are within LARGEST.
    """

    def __init__(self, dtype: DTypeLike, *shape: Size, low: Size = None, below: Size = None):
        self.dtype, self.shape, self.low, self.below = dtype, shape, low, below

    def fault(self, array: ndarray, state: Mapping[str, Any]) -> str | None:
        if array.dtype != self.dtype or array.ndim != len(self.shape):
            return "is the wrong kind of array"
        *shape, low, below = (_size(size, state) for size in (*self.shape, self.low, self.below))
        if any(size not in (None, found) for size, found in zip(shape, array.shape, strict=True)):
            return "has the wrong shape"
        is_real = array.dtype.kind == "f"
        if array.size and (is_real or low is not None or below is not None):
            low = (-LARGEST if is_real else 0) if low is None else low
            below = LARGEST if below is None else below
            if not (low <= array.min().item() and array.max().item() < below):
                return "has a value out of range"
        return None


class Offsets(NamedTuple):
    """An int64[rows + 1] array that cuts so many items into so many rows."""

    rows: Size
    items: Size

    def fault(self, offsets: ndarray, state: Mapping[str, Any]) -> str | None:
        rows, items = _size(self.rows, state), _size(self.items, state)
        if fault := Array(np.int64, None if rows is None else rows + 1).fault(offsets, state):
            return fault
        is_whole = len(offsets) and offsets[0] == 0 and items in (None, offsets[-1])
        return None if is_whole and (offsets[:-1] <= offsets[1:]).all() else "is out of order"


class Rule(NamedTuple):
    """Anything else that must hold of the state. `complaint` says what is wrong with the part."""

    holds: Callable[[Any], Any]
    complaint: str = "does not fit the others"

    def fault(self, value: Any, state: Mapping[str, Any]) -> str | None:
        return None if self.holds(state) else self.complaint


def check_state(state: Any, declaration: type) -> None:
    """Hold a state to a TypedDict. It may have further parts."""
    optional = getattr(declaration, "__optional_keys__", ())
    for name, (kind, conditions) in _parts(declaration).items():
        if name in state or name not in optional:
            check_part(name, state[name], kind, *conditions, state=state)


def check_part(
    name: str,
    value: Any,
    kind: Any,
    *conditions: Array | Offsets | Rule,
    state: Mapping[str, Any] | None = None,
) -> None:
    """Hold one value to its type and conditions. An array's conditions do not apply to None."""
    if not _all_are([value], kind):
        raise ValueError(f"its part {name!r} holds the wrong kind of value")
    for condition in conditions:
        applies = isinstance(value, ndarray) or isinstance(condition, Rule)
        if applies and (fault := condition.fault(value, state or {})):
            raise ValueError(f"its part {name!r} {fault}")


@cache
def _parts(declaration: type) -> dict[str, tuple[Any, tuple]]:
    """For each part, its type without NotRequired, and its conditions."""
    annotated = get_type_hints(declaration, include_extras=True)
    return {
        name: (kind, _conditions(annotated[name]))
        for name, kind in get_type_hints(declaration).items()
    }


def _conditions(hint: Any) -> tuple:
    if get_origin(hint) is Annotated:
        return hint.__metadata__
    return tuple(chain.from_iterable(map(_conditions, get_args(hint))))


def _size(size: Size, state: Mapping[str, Any]) -> float | None:
    return len(state[size]) if isinstance(size, str) else size(state) if callable(size) else size


def _all_are(values: Collection, kind: Any) -> bool:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if kind is Any:
        return True
    if origin is Literal:
        return all(value in inner for value in values)
    if origin in (Union, UnionType):
        return all(any(_all_are([value], option) for option in inner) for value in values)
    classes = dict if is_typeddict(kind) else _CLASSES.get(origin, origin)
    if not all(issubclass(found, classes) for found in set(map(type, values))):
        return False
    if is_typeddict(kind):
        for value in values:
            check_state(value, kind)
        return True
    if origin in (int, float):
        return bool((np.abs(np.fromiter(values, float)) < LARGEST).all())
    if origin is tuple:
        is_even = set(map(len, values)) <= {len(inner)}
        return is_even and all(map(_all_are, zip(*values, strict=True), inner))
    parts = (values, map(dict.values, values)) if origin is dict else (values,)
    return not inner or all(map(_all_are, (list(chain.from_iterable(p)) for p in parts), inner))
