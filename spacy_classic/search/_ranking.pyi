from collections.abc import Sequence
from typing import Any

from numpy import ndarray

class Ranker:
    def __init__(
        self, segments: Sequence[Any], norms: ndarray, idf: ndarray, is_bm25: bool
    ) -> None: ...
    def best(self, weights: dict[int, float], k: int) -> list[tuple[int, float]]: ...
