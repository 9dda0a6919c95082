"""Learned weights in the compact form that is saved: pruned, sorted and rounded."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Annotated, Any, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io import storage
from ..io.schema import Array, Rule, check_part, check_state
from ._frozen import FrozenWeights
from ._learner import Learner
from ._weights import Weights

MAX_OUTPUTS = 30_000
LEVELS = 1000  # a weight is a whole multiple of the largest one divided by this
FEW_LEVELS = 127  # or by this, where size counts
STIFFNESS = 3000  # how many times slower the commonest features move in fine-tuning
NEW_INERTIA = 0.001  # the share of that which holds for the weights of a new label


class PackedWeights(TypedDict):
    """Sparse weights, by key. Each key has `sizes` of the outputs, and a level for each of those.

    They are checked as they are unpacked, so a model declares them as a plain mapping.
    """

    key_gaps: Annotated[  # the keys' differences: small numbers compress well
        ndarray,
        Array(np.uint32, None, low=1),
        Rule(lambda state: state["key_gaps"].sum(dtype=np.uint64) < 2**32, "sums to too much"),
    ]
    sizes: Annotated[ndarray, Array(np.uint16, "key_gaps")]
    outputs: Annotated[ndarray, Array(np.uint16, lambda state: state["sizes"].sum())]
    levels: Annotated[ndarray, Array(np.int16, "outputs")]
    unit: float  # the weight of level 1
    compress: NotRequired[bool]  # they are never used where they lie, so mapping gains nothing


def label_parts(labels: Sequence[Sequence[Hashable]]) -> ndarray:
    """Number the parts of labels that all have P of them, as int32[P, labels]."""
    outputs: dict[tuple[int, Hashable], int] = {}
    table = [[outputs.setdefault(part, len(outputs)) for part in enumerate(y)] for y in labels]
    if len(outputs) > MAX_OUTPUTS:
        raise ClassicError(f"There are {len(outputs):,} labels; the limit is {MAX_OUTPUTS:,}.")
    return np.array(table, np.int32).T.copy()


def pack(learner: Learner, *, averaged: bool, scale: float = 1, prune: float = 0) -> PackedWeights:
    """Take a learner's weights times `scale`, without those smaller than `prune`."""
    keys, outputs, values, _ = learner.cells(averaged)
    return pack_cells(keys, outputs, values * np.float32(scale), prune=prune)


def pack_within(
    learner: Learner, megabytes: float, *, averaged: bool, scale: float, prune: float
) -> PackedWeights:
    """Pack as many weights as fit in a file of this size: those whose loss would cost the most.

    That cost grows with a weight's size, and with the curvature of the loss, for which the squared
    gradients stand in (LeCun, Denker and Solla 1990). The weights are also rounded more coarsely.
    """
    keys, outputs, values, uses = learner.cells(averaged, prune / scale)
    order = np.argsort(-np.abs(values) * np.sqrt(1 + uses), kind="stable")
    room = megabytes * 1e6
    n = min(len(order), int(room))  # a weight takes more than a byte
    while True:
        kept = order[:n]
        cells = keys[kept], outputs[kept], values[kept] * np.float32(scale)
        packed = pack_cells(*cells, n_levels=FEW_LEVELS)
        if (size := len(storage.dumps("", packed))) <= room or not n:
            return packed
        n = int(n * min(room / size, 0.99))


def pack_cells(
    keys: ndarray, outputs: ndarray, values: ndarray, *, prune: float = 0, n_levels: int = LEVELS
) -> PackedWeights:
    """Pack weights that are given by key, output and value, without those under `prune`."""
    unit = float(np.abs(values).max(initial=0)) / n_levels or 1.0
    levels = np.rint(values / unit).astype(np.int16)
    kept = np.flatnonzero((levels != 0) & (np.abs(values) >= prune))
    kept = kept[np.lexsort((outputs[kept], keys[kept]))]
    distinct, sizes = np.unique(keys[kept], return_counts=True)
    return {
        "key_gaps": np.diff(distinct, prepend=np.uint32(0)),
        "sizes": sizes.astype(np.uint16),
        "outputs": outputs[kept],
        "levels": levels[kept],
        "unit": unit,
        "compress": True,
    }


def unpack(state: Mapping[str, Any], parts: ndarray) -> Weights:
    """Check packed weights, and return them as a table that scores labels with these parts."""
    numbers = Array(np.int32, None, None, below=min(parts.size, MAX_OUTPUTS))
    check_part("parts", parts, ndarray, numbers)
    weights = FrozenWeights(parts)
    keys = _checked_keys(state, weights)
    weights.fill(keys, state["sizes"], state["outputs"], state["levels"], state["unit"])
    return weights


def resume(
    state: Mapping[str, Any],
    parts: ndarray,
    rate: float,
    n_old: int | None = None,
    old_inertia: float = 1,
) -> Learner:
    """Return a learner that starts from these weights, and forgets little of what they know.

    A model forgets through its common features, which every new example shares with all that it
    knew. So those get the small steps that AdaGrad would have come to give them, and rare ones do
    the learning. A saved model has no counts, but a common feature has weights for many outputs.

    The labels from `n_old` on are new. What only they score has nothing to forget, and moves
    faster. What the others score moves `old_inertia` times slower.
    """
    learner = Learner(parts)
    keys, values = _checked_keys(state, learner), state["levels"] * float(state["unit"])
    learner.fill(keys, state["sizes"], state["outputs"], values.astype(np.float32))
    shares = state["sizes"] / np.float32(state["sizes"].max(initial=1))
    inertia = np.full(learner.n_outputs, NEW_INERTIA, np.float32)
    inertia[parts[:, :n_old]] = old_inertia
    learner.resume(rate, keys, STIFFNESS * shares**1.5, inertia)
    return learner


def unpack_cells(state: Mapping[str, Any]) -> tuple[ndarray, ndarray, ndarray]:
    """Return the key, the output and the value of each weight."""
    keys = np.cumsum(state["key_gaps"], dtype=np.uint32).repeat(state["sizes"])
    return keys, state["outputs"], state["levels"] * np.float32(state["unit"])


def relabel(state: Mapping[str, Any], old_parts: ndarray, new_parts: ndarray) -> PackedWeights:
    """Move the weights of some labels from the outputs that they had to those that they have."""
    moved = np.zeros(old_parts.max() + 1, np.uint16)
    moved[old_parts] = new_parts
    keys, outputs, values = unpack_cells(state)
    return pack_cells(keys, moved[outputs], values)


def _checked_keys(state: Mapping[str, Any], weights: Weights) -> ndarray:
    check_state(state, PackedWeights)
    outputs = state["outputs"]
    check_part("outputs", outputs, ndarray, Array(np.uint16, None, below=weights.n_outputs))
    return np.cumsum(state["key_gaps"], dtype=np.uint32)


def strongest_keys(state: Mapping[str, Any], parts: ndarray, n: int) -> ndarray:
    """Return the keys that are among the n of the highest positive weight for some label."""
    weights, keys = unpack(state, parts), np.cumsum(state["key_gaps"], dtype=np.uint32)
    best = np.zeros((parts.shape[1], n), np.float32)
    best_keys = np.zeros(best.shape, np.uint32)
    for block in np.array_split(keys, len(keys) // 4096 + 1):
        scores = weights.scores(block[:, None]).T
        strong = (scores > best.min(axis=1, keepdims=True)).any(axis=0)
        scores = np.hstack([best, scores[:, strong]])
        candidates = np.hstack([best_keys, np.tile(block[strong], (len(best), 1))])
        kept = np.argsort(-scores, axis=1, kind="stable")[:, :n]
        best, best_keys = (np.take_along_axis(a, kept, axis=1) for a in (scores, candidates))
    return np.unique(best_keys[best > 0])
