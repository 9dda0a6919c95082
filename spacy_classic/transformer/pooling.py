"""One vector for a text, made as a sentence encoder's own files say (Reimers and Gurevych 2019).

Its modules.json lists a pooling, perhaps dense layers, and perhaps a scaling to length 1. A model
without that file gets the mean of its pieces.
"""

from collections.abc import Mapping
from typing import Literal, TypedDict

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..native._matrices import Matrix
from .files import ModelFiles
from .weights import read_tensors

Mode = Literal["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
_FLAGS: dict[Mode, str] = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}


class Projection(TypedDict):
    """A dense layer after the pooling."""

    W: ndarray
    b: ndarray
    tanh: bool


class Pooling(TypedDict):
    """The vectors of the `modes` are put side by side."""

    modes: list[Mode]
    projections: dict[str, Projection]  # in order, by their folders
    normalize: bool


def read_pooling(files: ModelFiles) -> Pooling:
    """Return a model's pooling, or refuse a module that we do not have."""
    pooling = Pooling(modes=["mean"], projections={}, normalize=False)
    with files.reading("modules.json"):
        for module in files.read_json("modules.json", []):
            kind, folder = module["type"].rpartition(".")[2], module["path"]
            if kind == "Normalize":
                pooling["normalize"] = True
            elif kind in ("Pooling", "Dense"):
                files.require(file := f"{folder}/config.json")
                if kind == "Pooling":
                    pooling["modes"] = _modes(files.read_json(file, {}))
                else:
                    pooling["projections"][folder] = _projection(files, folder)
            elif kind != "Transformer":
                raise ClassicError(f"{files.name} has a {kind} module, which is not supported.")
    return pooling


def _modes(settings: Mapping) -> list[Mode]:
    named = settings.get("pooling_mode") or [
        mode for mode, flag in _FLAGS.items() if settings.get(f"pooling_mode_{flag}")
    ]
    modes = [named] if isinstance(named, str) else named
    if not (modes and set(modes) <= _FLAGS.keys()):
        raise ValueError("its pooling is of no known kind")
    return modes  # type: ignore[return-value]


def _projection(files: ModelFiles, folder: str) -> Projection:
    settings = files.read_json(f"{folder}/config.json", {})
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ("Tanh", "Identity"):
        raise ClassicError(f"{files.name} has a {activation} layer, which is not supported.")
    tensors = {name: read() for name, read in read_tensors(files, f"{folder}/").items()}
    W = tensors["linear.weight"].T
    b = tensors.get("linear.bias", np.zeros(W.shape[1], np.float32))
    return Projection(W=W, b=b, tanh=activation == "Tanh")


def pool_windows(pooling: Pooling, X: ndarray, offsets: ndarray) -> ndarray:
    """Return a row for each window, from its pieces' vectors X[offsets[w]:offsets[w + 1]]."""
    bounds = zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True)
    windows = [X[start:end] for start, end in bounds]
    return np.hstack([[_pooled(mode, rows) for rows in windows] for mode in pooling["modes"]])


def _pooled(mode: Mode, rows: ndarray) -> ndarray:
    if mode in ("cls", "lasttoken"):
        return rows[0 if mode == "cls" else -1]
    if mode == "max":
        return rows.max(axis=0)
    if mode == "weightedmean":
        return np.average(rows, axis=0, weights=np.arange(1, len(rows) + 1, dtype=np.float32))
    return rows.sum(axis=0) / (len(rows) if mode == "mean" else len(rows) ** 0.5)


def finish_vectors(pooling: Pooling, vectors: ndarray) -> ndarray:
    """Apply what follows the pooling to a row for each text."""
    for layer in pooling["projections"].values():
        vectors = Matrix(layer["W"]).multiply(vectors, layer["b"])
        vectors = np.tanh(vectors) if layer["tanh"] else vectors
    if pooling["normalize"]:
        vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors
