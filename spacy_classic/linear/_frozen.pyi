from numpy import ndarray

from ._weights import Weights

class FrozenWeights(Weights):
    def fill(
        self, keys: ndarray, sizes: ndarray, outputs: ndarray, levels: ndarray, unit: float
    ) -> None: ...
