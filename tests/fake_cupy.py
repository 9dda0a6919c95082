"""As much of cupy as the networks need, over numpy, for machines with no GPU.

As in cupy, an array is no numpy array, neither turns into the other unasked, and a sum is an array
too. A name or keyword works only if it is listed here, so look it up in cupy before you add it.
What cupy lets pass with an undefined result is an error: an index out of range, or two values
assigned to one place.
"""

import operator
import re
from collections import Counter
from functools import partial
from textwrap import dedent
from types import SimpleNamespace

import numpy as np
from scipy.special import erf

# Each name, with the keywords that it takes
FUNCTIONS = {
    **dict.fromkeys(["zeros", "ones", "zeros_like", "ascontiguousarray", "arange"], "dtype"),
    **dict.fromkeys(["hstack", "vstack", "where"], ""),
    **dict.fromkeys(["concatenate", "stack"], "axis"),
    **dict.fromkeys(["matmul", "dot"], "out"),
    "sum": "axis keepdims",
}
UFUNCS = "add subtract multiply divide maximum minimum exp log tanh sqrt sign"
METHODS = {
    **dict.fromkeys(["sum", "max", "min", "mean", "var", "any", "all"], "axis keepdims out"),
    **dict.fromkeys(["copy", "fill", "clip"], ""),
    **dict.fromkeys(["argmax", "argsort", "cumsum", "take"], "axis"),
    "searchsorted": "side",
    "astype": "dtype copy",
}
VIEWS = "reshape ravel transpose swapaxes"
PROPERTIES = "shape dtype ndim size flags"
ARITHMETIC = "add sub mul truediv mod pow matmul and or xor rshift"
OTHER_OPERATORS = "lt le gt ge eq ne neg invert abs"

# "kernels" are launched, and "uploads" queued, without waiting. "downloads" wait for the device.
calls = Counter()


class ndarray:
    __hash__ = None

    def __init__(self, data):
        self._data = np.asarray(data)
        if self._data.dtype.kind not in "biuf":
            raise TypeError(f"a device has no {self._data.dtype}")

    def __array__(self, *args, **kwargs):
        raise TypeError("a device array met the host")

    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        if method != "__call__" or kwargs or ufunc.__name__ not in UFUNCS.split():
            return NotImplemented
        return launch(ufunc, *args)

    def __len__(self):
        return len(self._data)

    def __iter__(self):
        return (self[i] for i in range(len(self)))

    def __getitem__(self, key):
        return ndarray(self._data[_index(key)])

    def __setitem__(self, key, value):
        key, value = _index(key), on_host(value)
        target = self._data[key]
        if np.ndim(value) and value.__array_interface__ == target.__array_interface__:
            return  # the end of `a[key] += b`
        calls["kernels"] += np.may_share_memory(target, self._data)
        self._data[key] = value
        if not np.may_share_memory(target, self._data) and np.ndim(value):
            np.testing.assert_array_equal(
                self._data[key], np.broadcast_to(value, target.shape).astype(self.dtype)
            )

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    @property
    def T(self):
        return ndarray(self._data.T)

    def get(self):
        calls["downloads"] += 1
        return self._data.copy()

    def item(self):
        return self.get().item()


def on_host(value):
    """The numpy arrays behind some arguments."""
    if isinstance(value, np.ndarray):
        raise TypeError("a host array met the device")
    if isinstance(value, list | tuple):
        return type(value)(map(on_host, value))
    return value._data if isinstance(value, ndarray) else value


def launch(function, *args, **kwargs):
    calls["kernels"] += 1
    with np.errstate(all="ignore"):
        result = function(*on_host(args), **{k: on_host(v) for k, v in kwargs.items()})
    if isinstance(result, tuple):
        return tuple(map(ndarray, result))
    return None if result is None else ndarray(result)


def _index(key):
    """cupy copies an index from the host by itself. An array as an index takes a kernel."""
    parts = key if isinstance(key, tuple) else (key,)
    parts = [array(part) if isinstance(part, np.ndarray | list) else part for part in parts]
    arrays = [part for part in parts if isinstance(part, ndarray)]
    calls["kernels"] += bool(arrays)
    calls["downloads"] += sum(part.dtype == bool for part in arrays)  # to learn the result's size
    return (*on_host(parts), *[...] * (not any(part is ... for part in parts)))


def _listed(function, keywords):
    def call(*args, **kwargs):
        if unknown := set(kwargs) - set(keywords.split()):
            raise TypeError(f"{function.__name__} has no keyword {unknown} on a device")
        return launch(function, *args, **kwargs)

    return call


def _operator(function, *, reflected=False):
    def call(*args):
        if any(isinstance(arg, list | tuple) for arg in args):
            raise TypeError("a list met the device")
        return launch(function, *args[:: -1 if reflected else 1])

    return call


def _view(name):
    return lambda self, *args: ndarray(getattr(self._data, name)(*args))


for name, keywords in METHODS.items():
    setattr(ndarray, name, _listed(getattr(np.ndarray, name), keywords))
for name in VIEWS.split():
    setattr(ndarray, name, _view(name))
for name in PROPERTIES.split():
    setattr(ndarray, name, property(operator.attrgetter(f"_data.{name}")))
for name in (*ARITHMETIC.split(), *OTHER_OPERATORS.split()):
    setattr(ndarray, f"__{name}__", _operator(getattr(operator, f"__{name}__")))
for name in ARITHMETIC.split():
    setattr(ndarray, f"__i{name}__", _operator(getattr(operator, f"__i{name}__")))
    setattr(ndarray, f"__r{name}__", _operator(getattr(operator, f"__{name}__"), reflected=True))


class ElementwiseKernel:
    """Runs statements that are both C and Python. What it reads is broadcast to what it changes."""

    def __init__(self, reads, changes, statements, name):
        self._reads, self._changes = (
            re.findall(r"([TH]) (\w+)", text) for text in (reads, changes)
        )
        lines, changed = statements.split("\n")[1:-1], "|".join(name for _, name in self._changes)
        assert all(re.fullmatch(rf" +({changed}) = [^;]+;", line) for line in lines)
        assert not re.search(r"[TH] [in]\b", f"{reads} {changes}"), "cupy keeps these names"
        self._code = compile(dedent(statements).replace(" = ", "[...] = "), name, "exec")

    def __call__(self, *arrays):
        (shape,) = {data.shape for data in arrays[len(self._reads) :]}
        assert np.broadcast_shapes(*(data.shape for data in arrays)) == shape
        launch(self._run, *arrays)

    def _run(self, *arrays):
        given = dict(zip((*self._reads, *self._changes), arrays, strict=True))
        (dtype,) = {data.dtype for (kind, _), data in given.items() if kind == "T"}
        functions = {"tanh": np.tanh, "exp": np.exp, "sqrt": np.sqrt, "erf": erf, "T": dtype.type}
        exec(self._code, functions, {name: data for (_, name), data in given.items()})


def array(data, dtype=None):
    calls["kernels" if isinstance(data, ndarray) else "uploads"] += 1
    return ndarray(np.array(data._data if isinstance(data, ndarray) else data, dtype))


def asarray(data, dtype=None):
    return data if isinstance(data, ndarray) and dtype in (None, data.dtype) else array(data, dtype)


def empty(shape, dtype=float):
    """A device's memory is used again and again, so it is seldom zeros."""
    return ndarray(np.full(shape, np.nan if np.dtype(dtype).kind == "f" else 99, dtype))


def split(data, places):
    if isinstance(places, ndarray):
        raise TypeError("the places to split at must be on the host")
    return list(map(ndarray, np.split(on_host(data), places)))


def get_array_module(*arrays):
    return cupy if any(isinstance(data, ndarray) for data in arrays) else np


cupy = SimpleNamespace(
    **{name: _listed(getattr(np, name), keywords) for name, keywords in FUNCTIONS.items()},
    **{name: _listed(getattr(np, name), "out dtype") for name in UFUNCS.split()},
    **{item.__name__: item for item in (ndarray, array, asarray, empty, split, get_array_module)},
    ElementwiseKernel=ElementwiseKernel,
    empty_like=lambda data: empty(data.shape, data.dtype),
    load=lambda path: array(np.load(path)),
    save=lambda file, data: np.save(file, data.get() if isinstance(data, ndarray) else data),
    random=SimpleNamespace(uniform=partial(launch, np.random.uniform)),
)
cupy.add.at = partial(launch, np.add.at)
