from numpy import ndarray

def window_pairs(
    words: ndarray, widths: ndarray, parts: ndarray, P: int
) -> tuple[ndarray, ndarray]: ...
def window_bags(
    words: ndarray, widths: ndarray, documents: ndarray | None
) -> tuple[ndarray, ndarray, ndarray]: ...
