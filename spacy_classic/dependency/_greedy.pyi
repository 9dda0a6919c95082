from numpy import ndarray

from ..core._weights import Weights
from ..core.templates import Compiled

class Machine:
    def __init__(
        self,
        weights: Weights,
        actions: ndarray,
        places: ndarray,
        compiled: Compiled,
        values: ndarray,
        offsets: ndarray,
        heads: ndarray,
        relations: ndarray,
    ) -> None: ...
    def parse(self) -> tuple[ndarray, ndarray]: ...
    def learn(
        self, order: ndarray, perceptron: bool, dropout: float, explore: float, seed: int
    ) -> int: ...
