from numpy import ndarray

from ._machine import Machine

class Search:
    def __init__(self, machine: Machine, width: int, spread: float) -> None: ...
    def parse(self, k: int) -> tuple[ndarray, ndarray, ndarray, ndarray]: ...
    def learn(
        self, order: ndarray, perceptron: bool, dropout: float, explore: float, seed: int
    ) -> None: ...
