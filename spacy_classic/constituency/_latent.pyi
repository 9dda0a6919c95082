from numpy import ndarray

def inside_outside(
    forest: ndarray,
    blocks: ndarray,
    weights: ndarray,
    inside: ndarray,
    scales: ndarray,
    n_roots: int,
    negligible: float,
    gradient: ndarray | None = None,
) -> tuple[ndarray, ndarray]: ...
