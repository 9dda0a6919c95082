from collections.abc import Sequence

from numpy import ndarray

from ..core._weights import Weights
from ..core.templates import Compiled

class Machine:
    def __init__(
        self,
        system: int,
        weights: Weights,
        actions: ndarray,
        places: ndarray,
        compiled: Compiled,
        values: ndarray,
        offsets: ndarray,
        heads: ndarray,
        relations: ndarray,
    ) -> None: ...
    def replay(
        self, actions: Sequence[int]
    ) -> list[tuple[list[int], int, tuple[int, int], dict[int, int]]]: ...
