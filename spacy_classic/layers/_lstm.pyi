from numpy import ndarray

from ..native._matrices import Matrix

def recur(sizes: ndarray, U: Matrix, sums: ndarray, h: ndarray) -> None: ...
