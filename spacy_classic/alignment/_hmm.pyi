from numpy import ndarray

def hmm(
    p: ndarray, starts: ndarray, direction: int, null: float, classes: ndarray, weights: ndarray
) -> tuple[ndarray, ndarray]: ...
