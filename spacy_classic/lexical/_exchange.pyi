from numpy import ndarray

class Neighbours:
    def __init__(
        self, starts: ndarray, neighbours: ndarray, counts: ndarray, pairs: ndarray
    ) -> None: ...

def exchange(
    after: Neighbours, before: Neighbours, classes: ndarray, first: int, last: int
) -> int: ...
