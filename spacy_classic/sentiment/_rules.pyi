from typing import Any

from numpy import ndarray

class Weigher:
    def __init__(
        self, constants: dict[str, Any], values: ndarray, roles: ndarray, factors: ndarray
    ) -> None: ...
    def weigh(
        self, entries: ndarray, sizes: ndarray, marks: ndarray, offsets: ndarray
    ) -> tuple[ndarray, ndarray, ndarray]: ...
