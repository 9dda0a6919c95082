from collections.abc import Sequence

from numpy import ndarray

from ..features._features import Templates
from ..linear._weights import Weights

class Machine:
    def __init__(
        self, system: int, actions: ndarray, offsets: ndarray, heads: ndarray, relations: ndarray
    ) -> None: ...
    def replay(
        self, actions: Sequence[int]
    ) -> list[tuple[list[int], int, tuple[int, int], dict[int, int]]]: ...

class LinearMachine(Machine):
    def __init__(
        self,
        arguments: tuple,
        places: ndarray,
        templates: Templates,
        values: ndarray,
        weights: Weights,
        guides: ndarray | None = None,
        column: int = -1,
    ) -> None: ...
    def features_after(self, actions: Sequence[int]) -> tuple[ndarray, ndarray, ndarray]: ...

class NetworkMachine(Machine):
    def __init__(
        self,
        arguments: tuple,
        places: ndarray,
        inputs: ndarray,
        n_values: int,
        table: ndarray,
        W: ndarray,
        b: ndarray,
    ) -> None: ...
