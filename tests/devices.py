"""Running on a GPU, or on a stand-in for one: thinc's own CupyOps over `fake_cupy`."""

from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import spacy
from srsly.msgpack import _msgpack_numpy
from thinc import types, util
from thinc.api import CupyOps, NumpyOps, Ops, get_current_ops, require_cpu, set_current_ops
from thinc.backends import cupy_ops

from fake_cupy import cupy, launch

DEVICES = ["stand-in", pytest.param("gpu", marks=pytest.mark.gpu)]


class Kernels:
    """thinc's CUDA kernels. They read an array's memory with no regard for its strides."""

    def __getattr__(self, name):
        def kernel(*args, **kwargs):
            if name == "gather_add":
                args = args[0], args[1].astype("int32")
            arrays = (arg for arg in (*args, *kwargs.values()) if isinstance(arg, cupy.ndarray))
            assert all(array.flags.c_contiguous for array in arrays), name
            return launch(getattr(NumpyOps(), name), *args, **kwargs)

        return kernel


def _adam(gradient, rate, rest1, rest2, eps, weights, mom1, mom2):
    assert gradient.dtype == weights.dtype == mom1.dtype == mom2.dtype
    Ops(np).adam(weights, gradient, mom1, mom2, 1 - rest1, 1 - rest2, eps, rate)


def _stand_in(patch):
    """Leave thinc and srsly as they are when they have found cupy and a GPU."""
    for module in (util, _msgpack_numpy, cupy_ops):
        patch.setattr(module, "cupy", cupy, raising=False)
        patch.setattr(module, "has_cupy", True, raising=False)
    patch.setattr(types, "get_array_module", cupy.get_array_module)
    patch.setattr(CupyOps, "xp", cupy)
    patch.setattr(CupyOps, "_xp2", SimpleNamespace(scatter_add=cupy.add.at))
    patch.setattr(cupy_ops, "_custom_kernels", Kernels())
    patch.setattr(cupy_ops, "adam_kernel", partial(launch, _adam))
    patch.setattr(cupy_ops, "cublas", SimpleNamespace(nrm2=partial(launch, np.linalg.norm)))
    patch.setattr("spacy.cli._util.require_gpu", lambda gpu_id: set_current_ops(CupyOps()))
    set_current_ops(CupyOps())


@contextmanager
def on(device):
    """`device` is "cpu", "stand-in" or "gpu"."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spacy.language, "mp", spacy.language.mp)  # a device changes it
        try:
            if device == "stand-in":
                _stand_in(patch)
            elif device == "gpu" and not (pytest.importorskip("cupy") and spacy.prefer_gpu()):
                pytest.skip("there is no GPU")
            yield get_current_ops()
        finally:
            require_cpu()
