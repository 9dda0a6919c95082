from numpy import ndarray

def gelu(bias: ndarray, Z: ndarray, Y: ndarray) -> None: ...
def softmax(X: ndarray) -> None: ...
def normalize(
    X: ndarray,
    residual: ndarray | None,
    gain: ndarray,
    bias: ndarray,
    epsilon: float,
    Y: ndarray,
    unit: ndarray,
    scales: ndarray,
) -> None: ...
def normalize_back(
    dY: ndarray,
    unit: ndarray,
    scales: ndarray,
    gain: ndarray,
    dX: ndarray,
    d_gain: ndarray,
    d_bias: ndarray,
) -> None: ...
def adam(
    scale: float,
    rest1: float,
    rest2: float,
    rate: float,
    epsilon: float,
    decay: float,
    w: ndarray,
    gradient: ndarray,
    mean: ndarray,
    square: ndarray,
) -> None: ...
