from numpy import ndarray

from ...dependency import LinearMachine, StateFeatures
from ...linear._weights import Weights

class PhraseMachine(LinearMachine):
    def __init__(
        self,
        actions: ndarray,
        offsets: ndarray,
        longest: ndarray,
        features: StateFeatures,
        values: ndarray,
        weights: Weights,
        derivations: ndarray | None = None,
    ) -> None: ...

def spans(taken: ndarray, offsets: ndarray, actions: ndarray) -> ndarray: ...
