from numpy import ndarray

def sweep(
    terms: ndarray,
    offsets: ndarray,
    topics: ndarray,
    starts: ndarray,
    sizes: ndarray,
    table: ndarray,
    totals: ndarray,
    alpha: ndarray,
    beta: float,
    seed: int,
) -> None: ...
def expected_counts(
    offsets: ndarray,
    terms: ndarray,
    counts: ndarray,
    phi: ndarray,
    alpha: ndarray,
    rounds: int,
    tolerance: float,
) -> ndarray: ...
