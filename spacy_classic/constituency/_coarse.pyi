from numpy import ndarray

class CoarseGrammar:
    def __init__(self, rules: ndarray, weights: ndarray, n_tags: int) -> None: ...

class CoarseChart:
    def __init__(
        self,
        grammar: CoarseGrammar,
        emissions: ndarray,
        begins: ndarray,
        ends: ndarray,
        floor: float,
        masks: ndarray | None,
        allowed: ndarray | None,
    ) -> None: ...
    def forest(
        self, offsets: ndarray, longest: int, threshold: float
    ) -> tuple[ndarray, ndarray]: ...
