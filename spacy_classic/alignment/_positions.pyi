from numpy import ndarray

def independent(
    p: ndarray,
    starts: ndarray,
    direction: int,
    null: float,
    tension: float,
    places: ndarray,
    table: ndarray,
) -> tuple[ndarray, ndarray]: ...
def agree(p: ndarray, starts: ndarray) -> None: ...
