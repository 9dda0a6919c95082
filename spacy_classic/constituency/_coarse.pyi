from numpy import ndarray

class CoarseGrammar:
    def __init__(self, rules: ndarray, weights: ndarray, n_tags: int) -> None: ...

class CoarseChart:
    def __init__(
        self, grammar: CoarseGrammar, emissions: ndarray, masks: ndarray, allowed: ndarray
    ) -> None: ...
    def forest(self, threshold: float) -> tuple[ndarray, ndarray]: ...
