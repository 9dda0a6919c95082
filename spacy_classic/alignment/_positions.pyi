from numpy import ndarray

def model1_posteriors(
    p: ndarray, starts: ndarray, direction: int, has_null: bool = True
) -> ndarray: ...
def model2_posteriors(
    p: ndarray,
    starts: ndarray,
    direction: int,
    null: float,
    tension: float,
    places: ndarray,
    table: ndarray,
) -> tuple[ndarray, ndarray]: ...
def agree(p: ndarray, starts: ndarray) -> None: ...
