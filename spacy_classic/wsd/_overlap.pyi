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
def extend_glosses(
    concepts: ndarray,
    bag_starts: ndarray,
    bag_terms: ndarray,
    link_starts: ndarray,
    links: ndarray,
    link_weights: ndarray,
    idf: ndarray,
    related: float,
    counts: ndarray,
) -> tuple[ndarray, ndarray, ndarray]: ...
