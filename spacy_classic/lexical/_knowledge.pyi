from collections.abc import Sequence

from numpy import ndarray

class WordTable:
    def __init__(
        self, words: Sequence[str], lang: str, clusters: ndarray, casing: ndarray, levels: ndarray
    ) -> None: ...
    def rows(self, words: Sequence[str]) -> ndarray: ...
    def values(self, words: Sequence[str], columns: list[int]) -> ndarray: ...
