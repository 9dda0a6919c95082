from collections.abc import Sequence

from numpy import ndarray

NEAREST: int
EMPTY: int

class Templates:
    n_atoms: int
    n_templates: int
    def __init__(self, atoms: ndarray, terms: ndarray, seeds: ndarray) -> None: ...
    def window_keys(
        self, values: ndarray, offsets: ndarray, wanted: ndarray | None = None
    ) -> ndarray: ...

def row_hashes(columns: Sequence[ndarray]) -> ndarray: ...

class Index:
    size: int
    def __init__(self, expected: int = 0) -> None: ...
    def find(self, ids: ndarray) -> ndarray: ...
    def extend(self, ids: ndarray) -> tuple[ndarray, list[int]]: ...
