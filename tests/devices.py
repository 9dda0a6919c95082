"""A stand-in for a GPU: ops whose arrays refuse to mix with numpy's, as cupy's do."""

from contextlib import contextmanager

import numpy as np
import pytest
import spacy
from thinc.api import NumpyOps, get_current_ops, require_cpu, set_current_ops


def _plain(value, strict):
    if isinstance(value, DeviceArray):
        return value.view(np.ndarray)
    if isinstance(value, list | tuple):
        return type(value)(_plain(item, strict) for item in value)
    if strict and isinstance(value, np.ndarray):
        raise TypeError("a host array met the device")
    return value


def _on_device(function, *args, **kwargs):
    result = function(*_plain(args, True), **{k: _plain(v, True) for k, v in kwargs.items()})
    if isinstance(result, list):
        return [item.view(DeviceArray) for item in result]
    return result.view(DeviceArray) if isinstance(result, np.ndarray) else result


class DeviceArray(np.ndarray):
    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return _on_device(getattr(ufunc, method), *args, **kwargs)

    def __array_function__(self, function, types, args, kwargs):
        return _on_device(function, *args, **kwargs)

    def __setitem__(self, key, value):
        super().__setitem__(key, _plain(value, True))


class Library:
    def __getattr__(self, name):
        value = getattr(np, name)
        if callable(value) and not isinstance(value, type):
            return lambda *args, **kwargs: _on_device(value, *args, **kwargs)
        return value


class DeviceOps(NumpyOps):
    xp = Library()

    def __init__(self):
        super().__init__()
        self.device_type = "gpu"

    def asarray(self, data, dtype=None):
        return np.array(_plain(data, False), dtype).view(DeviceArray)

    def alloc(self, shape, *, dtype="float32", zeros=True):
        return self.xp.zeros(shape, dtype)

    def as_contig(self, data, dtype=None):
        return self.xp.ascontiguousarray(data, dtype)

    def to_numpy(self, data, *, byte_order=None):
        return np.array(_plain(data, False))

    def scatter_add(self, table, indices, values):
        np.add.at(*_plain((table, indices, values), True))

    def reduce_max(self, X, lengths):
        return list(map(self.asarray, NumpyOps().reduce_max(*_plain((X, lengths), True))))

    def backprop_reduce_max(self, *arrays):
        return self.asarray(NumpyOps().backprop_reduce_max(*_plain(arrays, True)))

    def get_dropout_mask(self, shape, drop):
        return self.asarray(NumpyOps().get_dropout_mask(shape, drop))


@contextmanager
def on(device):
    try:
        if device == "gpu":
            pytest.importorskip("cupy")
            if not spacy.prefer_gpu():
                pytest.skip("there is no GPU")
        else:
            set_current_ops(DeviceOps())
        yield get_current_ops()
    finally:
        require_cpu()
