from numpy import ndarray

def hmm_posteriors(
    p: ndarray, starts: ndarray, direction: int, null: float, classes: ndarray, weights: ndarray
) -> tuple[ndarray, ndarray]: ...
