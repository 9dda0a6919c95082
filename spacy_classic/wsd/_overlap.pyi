from numpy import ndarray

def overlaps(
    context_terms: ndarray,
    brought: ndarray,
    around: ndarray,
    target_terms: ndarray,
    nearness: ndarray,
    offsets: ndarray,
    signatures: ndarray,
    terms: ndarray,
    weights: ndarray,
    n_terms: int,
) -> ndarray: ...
