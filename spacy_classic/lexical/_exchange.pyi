from numpy import ndarray

class Side:
    def __init__(
        self, starts: ndarray, neighbours: ndarray, counts: ndarray, pairs: ndarray
    ) -> None: ...

def exchange(after: Side, before: Side, classes: ndarray, first: int, last: int) -> int: ...
