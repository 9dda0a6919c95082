from numpy import ndarray

class Table:
    def __init__(self, symbols: ndarray, weights: ndarray, n_symbols: int) -> None: ...

class Chart:
    root: int
    value: float
    def __init__(
        self,
        rules: Table,
        binary: Table,
        unary: Table,
        total: bool,
        empty: ndarray,
        tags: ndarray,
        emissions: ndarray,
        masks: ndarray,
        allowed: ndarray,
    ) -> None: ...
    def describe(self, items: ndarray) -> ndarray: ...
    def item_values(self) -> ndarray: ...
    def edges(self, item: int) -> tuple[ndarray, ndarray]: ...
    def forest(self, beam: float) -> ndarray: ...
    def expectations(self) -> ndarray: ...
