from numpy import ndarray

def inside_outside(
    forest: ndarray,
    blocks: ndarray,
    weights: ndarray,
    ratios: ndarray,
    leaves: ndarray,
    contexts: ndarray,
    log_probs: ndarray,
    n_nodes: int,
    n_roots: int,
    negligible: float,
    gradient: ndarray | None = None,
) -> tuple[ndarray, ndarray, ndarray, ndarray]: ...
