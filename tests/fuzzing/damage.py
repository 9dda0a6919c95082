"""Ways to damage a model's state and a text file. FUZZ=50 makes a run try 50 times as many."""

import json
import os
import re
from functools import partial
from random import Random

import numpy as np

TRIES = int(20 * float(os.environ.get("FUZZ", "1")))
GONE = object()
MOST_KEYS = 32  # a larger dict is data, and its first entry stands for all


def places(value, path=()):
    """The path to each part of a state, with that part. A list's ends stand for its items."""
    yield from [(path, value)] if path else []
    if isinstance(value, dict):
        keys = list(value)[: 1 if len(value) > MOST_KEYS else None]
    elif isinstance(value, list):
        keys = (
            range(len(value)) if len(value) <= 5 and type(path[-1]) is int else {0, len(value) - 1}
        )
    else:
        return
    for key in keys if value else ():
        yield from places(value[key], (*path, key))


def replaced(value, path, new):
    """A copy with another part at this path, or without it."""
    copy = value.copy()
    if len(path) > 1:
        copy[path[0]] = replaced(value[path[0]], path[1:], new)
    elif new is GONE:
        del copy[path[0]]
    else:
        copy[path[0]] = new
    return copy


def damages(state):
    """Each is a name, and a function that makes the damaged state."""
    return [
        (f"{'/'.join(map(str, path))}: {name}", partial(replaced, state, path, new))
        for path, value in places(state)
        for name, new in [("gone", GONE), ("None", None), *_others(value)]
    ]


def some(cases):
    return Random(0).sample(cases, min(len(cases), TRIES))


def _others(value):
    if isinstance(value, np.ndarray):
        return [*_reshaped(value), *_refilled(value)]
    if isinstance(value, list | bytes):
        others = {"shorter": value[:-1], "empty": value[:0], "twice": value * 2}
        return (others | {"reversed": value[::-1], "a number": 7}).items()
    if isinstance(value, dict):
        return [("empty", {}), ("a list", [1]), ("another key", value | {"x": 1})]
    if isinstance(value, int | float):
        others = [0, -1, value + 1, 2**31 - 1, 2**63, 0.5, 1e11, 1e300, np.nan, -np.inf, "x"]
    else:
        others = ["", "x", "A=|=", 7, [1]]
    return [(repr(other), other) for other in others]


def _reshaped(array):
    yield from {
        "shorter": array[:-1],
        "one row": array[:1],
        "empty": array[:0],
        "twice": np.concatenate([array, array]),
        "reversed": array[::-1],
        "deeper": array[..., None],
        "a number": 7,
    }.items()
    if array.ndim > 1:
        yield from [("flat", array.ravel()), ("turned", array.T), ("narrower", array[:, :-1])]
        yield from [("no columns", array[:, :0]), ("wider", np.hstack([array, array]))]
    with np.errstate(invalid="ignore"):
        yield from ((kind, array.astype(kind)) for kind in ("int8", "int64", "float64"))


def _refilled(array):
    if not array.size:
        return
    if array.dtype.kind == "f":
        values = [0, -1, 1e11, -1e11, np.finfo(array.dtype).max, np.inf, -np.inf, np.nan]
    elif array.dtype.kind == "b":
        values = [False, True]
    else:
        limits, top = np.iinfo(array.dtype), int(array.max())
        values = {0, 1, -1, top, top + 1, limits.min, limits.max}
        values = sorted(value for value in values if limits.min <= value <= limits.max)
    spots = {"first": 0, "middle": array.size // 2, "last": -1, "all": slice(None)}
    for value in values:
        for name, spot in spots.items():
            other = array.copy()
            with np.errstate(over="ignore"):  # in float16, a large value is infinite
                other.flat[spot] = value
            yield f"{name} = {value}", other


PIECES = [
    *"()[]{}<>\"'\\|#_-=,;.:%?\t \n\r\0\x0b\x1c\x85\xa0\u2028\ufeff²٣İß0",
    *("", "\n\n", "\t\t", "-1", "1-2", "1.1", "99999999999", "9" * 5000, "1e999", "1e308", "nan"),
    *("-inf", "x" * 200_000, "(" * 2000, "[" * 2000, "\\ud800", "&#0;", "&a;", "|||", "->", "O"),
]
VALUES = [None, True, -1, 0, 10**30, 0.5, "", " ", "\ud800", [], [[]], [None], {}, {"start": 0}]
_PART = re.compile(r"\w+|.", re.DOTALL)


def damaged_text(text, random):
    """The bytes of a text after a few slips in its lines, words, JSON values or bytes."""
    for _ in range(random.choice([1, 1, 2, 4])):
        lines = text.split("\n")
        kind, at = random.random(), random.randrange(len(lines))
        if kind < 0.2:
            lines[at : at + 1] = _changed([lines[at]], lines, random)
        elif kind < 0.7 and (value := _record(lines[at])):
            path, _ = random.choice(list(places({"": value})))
            other = replaced({"": value}, path, random.choice([GONE, *VALUES]))
            lines[at] = json.dumps(other.get(""))
        elif parts := _PART.findall(lines[at]):
            i = random.randrange(len(parts))
            parts[i : i + 1] = _changed([parts[i]], random.choice([PIECES, PIECES, parts]), random)
            lines[at] = "".join(parts)
        text = "\n".join(lines)
    data, kind = text.encode(errors="replace"), random.random()
    at = random.randrange(len(data) + 1)
    return data[:at] if kind < 0.05 else data[:at] + b"\xff" + data[at:] if kind < 0.07 else data


def _changed(own, others, random):
    other = [random.choice(others)]
    return random.choice([[], own * 2, other, other, own + other, other + own])


def _record(line):
    try:
        return line.startswith("{") and json.loads(line)
    except (ValueError, RecursionError):
        return None
