from numpy import ndarray

from ..linear._learner import Gradient
from ._machine import Machine

class Search:
    loss: float
    def __init__(self, machine: Machine, width: int, spread: float) -> None: ...
    def parse(self, k: int) -> tuple[ndarray, ndarray, ndarray, ndarray]: ...
    def learn(
        self,
        order: ndarray,
        perceptron: bool,
        dropout: float,
        explore: float,
        seed: int,
        takes_steps: bool = True,
    ) -> Gradient: ...
    def walk(self, explore: float, seed: int) -> tuple[ndarray, ndarray, ndarray]: ...
