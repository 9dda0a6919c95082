from numpy import ndarray

def viterbi(
    emissions: ndarray,
    offsets: ndarray,
    transitions: ndarray,
    group: ndarray,
    successor: ndarray,
    margins: ndarray | None,
    beam: float,
    factors: ndarray | None,
    local: ndarray | None,
    kept: list[tuple[float, int, int]] | None = None,
) -> ndarray: ...
def dense_viterbi(
    emissions: ndarray, offsets: ndarray, out_of: ndarray, into: ndarray
) -> ndarray: ...
def constrained(emissions: ndarray, allowed: ndarray) -> ndarray: ...
def forward_backward(
    emissions: ndarray,
    offsets: ndarray,
    factors: ndarray,
    group: ndarray,
    successor: ndarray,
    margin: float,
    local: ndarray | None,
) -> tuple[ndarray, ndarray, ndarray]: ...
