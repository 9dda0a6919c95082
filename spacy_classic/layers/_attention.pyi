from numpy import ndarray

class Heads:
    def __init__(
        self,
        Q: ndarray,
        K: ndarray,
        V: ndarray,
        offsets: ndarray,
        starts: ndarray,
        ends: ndarray,
        heads: int,
        causal: bool,
    ) -> None: ...
    def attend(self, outputs: ndarray) -> None: ...
    def add_gradients(
        self, d_outputs: ndarray, d_queries: ndarray, d_keys: ndarray, d_values: ndarray
    ) -> None: ...
