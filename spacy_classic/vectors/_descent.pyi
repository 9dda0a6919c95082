from numpy import ndarray

BATCH_SIZE: int
MAX_NEGATIVES: int

def negative_sampling(
    words: ndarray,
    documents: ndarray,
    outputs: ndarray,
    examples: ndarray,
    starts: ndarray | None,
    rows: ndarray | None,
    negatives: ndarray,
    first_rate: float,
    last_rate: float,
    learn: bool,
) -> float: ...
def glove(
    vectors: ndarray, scalars: ndarray, cells: ndarray, values: ndarray, rate: float
) -> float: ...
