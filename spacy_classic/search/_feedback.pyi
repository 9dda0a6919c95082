from ._ranking import Ranker

DEPTH: int

def rerank(
    ranker: Ranker, best: list[tuple[int, float]]
) -> tuple[dict[int, float], list[tuple[int, float, float, float]]]: ...
