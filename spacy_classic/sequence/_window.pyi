from numpy import ndarray

from ..features._features import Templates
from ..linear._weights import Weights

class Window:
    def __init__(
        self, weights: Weights, groups: dict[int, Templates], joining: Templates
    ) -> None: ...
    def contributions(self, values: ndarray) -> ndarray: ...
    def scores(
        self, table: ndarray, rows: ndarray, values: ndarray, offsets: ndarray, bags: ndarray | None
    ) -> ndarray: ...
