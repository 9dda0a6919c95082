"""Weights in safetensors files, under their published names. No pickle is ever opened."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .bert import body_sizes, head_sizes
from .extra import library
from .families import FAMILIES, Shape, their_names
from .files import ModelFiles

FILE = "model.safetensors"
_PARAMS = {"W": "weight", "E": "weight", "G": "weight", "b": "bias"}


def read_tensors(files: ModelFiles, folder: str = "") -> dict[str, Callable[[], ndarray]]:
    """Return for each tensor's name a function that reads it as float32."""
    names = [folder + FILE]
    if not files.find(names[0]):
        with files.reading(index := f"{folder}{FILE}.index.json"):
            shards = files.read_json(index, {}).get("weight_map", {}).values()
            names = [folder + name for name in sorted(set(shards))]
    if not names:
        files.require_online()
        raise ClassicError(
            f"{files.name} has no {folder}{FILE}. Weights that are only in a pickle, such as "
            "pytorch_model.bin, are not opened, since that could run any code. Convert them with "
            "`save_pretrained` in transformers, or choose another model."
        )
    tensors: dict[str, Callable[[], ndarray]] = {}
    for name in names:
        with files.reading(name):
            file = library("safetensors").safe_open(files.require(name), "np")
            tensors |= {key: partial(_read, files, name, file, key) for key in file.keys()}  # noqa: SIM118
    return tensors


def _read(files: ModelFiles, name: str, file: Any, key: str) -> ndarray:
    with files.reading(name):
        if (kind := file.get_slice(key).get_dtype()) == "BF16":
            library("ml_dtypes")  # which teaches numpy that type
        elif kind not in ("F16", "F32", "F64"):
            raise ClassicError(f"{files.name} has {kind} weights. Choose a model that has floats.")
        tensor = file.get_tensor(key).astype(np.float32, copy=False)
        if not np.isfinite(tensor.reshape(-1) @ tensor.reshape(-1)):
            raise ValueError(f"{key} is not finite")
    return tensor


def read_weights(files: ModelFiles, shape: Shape, *, is_tied: bool) -> dict[str, ndarray]:
    """Return the encoder's weights by our names, with those of any heads that it has."""
    prefix, names = FAMILIES[shape.family].prefix, their_names(shape)
    tensors = {
        key.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): read
        for key, read in read_tensors(files).items()
    }
    for head in ("cls.predictions", "lm_head"):  # two names for one bias, of which either is kept
        if twin := tensors.get(f"{head}.decoder.bias"):
            tensors[f"{head}.bias"] = twin
    body, weights = body_sizes(shape), {}
    for part, params in (body | head_sizes(shape)).items():
        keys = {
            param: [f"{name.removeprefix(prefix)}.{_PARAMS[param]}" for name in names.get(part, ())]
            for param in params
        }
        missing = [key for group in keys.values() for key in group if key not in tensors]
        if missing and part in body:
            raise ValueError(f"it has no {missing[0]}")
        if part in names and not missing and not (is_tied and part == "masked_words"):
            for param, group in keys.items():
                arrays = [tensors[key]() for key in group]
                array = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
                weights[f"{part}.{param}"] = array.T if param == "W" else array
    return weights


def write_weights(weights: Mapping[str, ndarray], shape: Shape, folder: Path) -> None:
    """Save weights under the family's names."""
    names, tensors = their_names(shape), {}
    for key, array in weights.items():
        part, _, param = key.rpartition(".")
        arrays = np.split(array.T if param == "W" else array, len(names[part]))
        for name, piece in zip(names[part], arrays, strict=True):
            tensors[f"{name}.{_PARAMS[param]}"] = np.ascontiguousarray(piece)
    (folder / FILE).write_bytes(library("safetensors.numpy").save(tensors, {"format": "pt"}))
