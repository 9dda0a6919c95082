from enum import IntEnum

from numpy import ndarray

class Rule(IntEnum):
    PERCEPTRON = 0
    ADAGRAD = 1
    ACCUMULATE = 2

class Weights:
    parts: ndarray
    n_outputs: int
    n_labels: int
    def __init__(self, parts: ndarray) -> None: ...
    def totals(self, keys: ndarray) -> ndarray: ...
    def scores(self, keys: ndarray, totals: ndarray | None = None) -> ndarray: ...
    def fill(self, keys: ndarray, sizes: ndarray, outputs: ndarray, values: ndarray) -> None: ...

class Learner(Weights):
    rule: int
    rate: float
    l1: float
    l2: float
    def update(self, keys: ndarray, gradient: ndarray) -> None: ...
    def cells(self, averaged: bool) -> tuple[ndarray, ndarray, ndarray]: ...
    def vector(self) -> ndarray: ...
    def accumulate(self, vector: ndarray, gradient: ndarray) -> None: ...
