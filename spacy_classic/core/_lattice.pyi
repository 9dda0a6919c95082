from numpy import ndarray

def viterbi(
    emissions: ndarray,
    offsets: ndarray,
    transitions: ndarray,
    group: ndarray,
    successor: ndarray,
    margins: ndarray | None,
    beam: float,
) -> ndarray: ...
def forward_backward(
    emissions: ndarray,
    offsets: ndarray,
    factors: ndarray,
    group: ndarray,
    successor: ndarray,
    margin: float,
) -> tuple[ndarray, ndarray, ndarray]: ...
