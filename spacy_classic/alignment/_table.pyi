from collections.abc import Iterable

from numpy import ndarray

class PairTable:
    def __init__(
        self, firsts: ndarray, targets: ndarray, counts: ndarray | None, n_targets: int
    ) -> None: ...
    def refine(
        self,
        sources: ndarray,
        targets: ndarray,
        starts: ndarray,
        source_terms: ndarray,
        target_terms: ndarray,
        p: ndarray,
    ) -> ndarray: ...
    def add(self, slots: ndarray, counts: ndarray) -> None: ...
    def sums(self, parts: Iterable[tuple[ndarray, ndarray]]) -> tuple[ndarray, ndarray]: ...
    def totals(self) -> tuple[ndarray, ndarray]: ...
    def estimate(self, by_source: ndarray, by_target: ndarray, sparsity: float) -> None: ...
    def above(
        self, source_floors: ndarray, target_floors: ndarray
    ) -> tuple[ndarray, ndarray, ndarray]: ...
    def has(self, sources: ndarray, targets: ndarray) -> ndarray: ...

def exp_digamma(x: ndarray) -> ndarray: ...
def cooccurring(
    sources: ndarray, targets: ndarray, starts: ndarray, n_sources: int, n_targets: int
) -> tuple[ndarray, ndarray]: ...
def likeness(
    sources: ndarray,
    targets: ndarray,
    starts: ndarray,
    source_priors: ndarray,
    target_priors: ndarray,
    bonus: ndarray,
) -> ndarray: ...
