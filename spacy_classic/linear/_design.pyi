from numpy import ndarray

LANES: int

def product(starts: ndarray, columns: ndarray, values: ndarray, dense: ndarray) -> ndarray: ...
