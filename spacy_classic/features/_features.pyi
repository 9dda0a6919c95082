from numpy import ndarray

NEAREST: int
EMPTY: int

def window_keys(
    values: ndarray, offsets: ndarray, atoms: ndarray, terms: ndarray, seeds: ndarray
) -> ndarray: ...
def sum_window(
    table: ndarray, outside: ndarray, distances: ndarray, rows: ndarray, offsets: ndarray
) -> ndarray: ...

class Index:
    size: int
    capacity: int
    def __init__(self, capacity: int) -> None: ...
    def find(self, ids: ndarray) -> ndarray: ...
    def extend(self, ids: ndarray) -> None: ...
