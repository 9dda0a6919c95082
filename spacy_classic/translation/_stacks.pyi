import numpy as np
from numpy import ndarray

ARC: np.dtype

class StackDecoder:
    def __init__(
        self,
        ngrams: ndarray,
        nodes: ndarray,
        spans: ndarray,
        scores: ndarray,
        turns: ndarray | None,
        firsts: ndarray,
        targets: ndarray,
    ) -> None: ...
    def search(
        self, beam: int, limit: int, jump_weight: float, opens: bool, closes: bool, whole: bool
    ) -> ndarray: ...
