"""The greatest few of many values."""

import numpy as np
from numpy import ndarray


def top_indices(values: ndarray, k: int) -> ndarray:
    """Return the places of the k greatest values, the greatest first. The earlier wins a tie."""
    if not 0 < k < len(values):
        return np.argsort(-values, kind="stable")[: max(k, 0)]
    places = np.flatnonzero(values >= np.partition(values, -k)[-k])
    return places[np.argsort(-values[places], kind="stable")[:k]]
