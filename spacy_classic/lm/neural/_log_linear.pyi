from numpy import ndarray

CACHE_SHAPE: tuple[int, ...]

class Scorer:
    def __init__(
        self,
        weights: ndarray,
        cache_weights: ndarray,
        classes: ndarray,
        places: ndarray,
        sizes: ndarray,
        cache: int,
    ) -> None: ...
    def run(
        self,
        words: ndarray,
        positions: ndarray,
        at: ndarray,
        contexts: ndarray,
        rate: float = 0,
        cache_rate: float = 0,
        decay: float = 0,
    ) -> ndarray: ...
    def probabilities(self, line: ndarray, contexts: ndarray, of_class: int) -> ndarray: ...
