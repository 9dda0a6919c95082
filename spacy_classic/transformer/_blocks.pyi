from collections.abc import Sequence

from numpy import ndarray

from ..native._matrices import Matrix

class Block:
    def __init__(
        self,
        dense: Sequence[tuple[Matrix, ndarray]],
        norms: Sequence[tuple[ndarray, ndarray]],
        activation: str,
        epsilon: float,
    ) -> None: ...

def run_blocks(blocks: list[Block], X: ndarray, offsets: ndarray, heads: int) -> None: ...
